package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentls/cmd/agentls/doctor"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/internal/base/settings"
	"agentls/session/config"
)

func doctorCommand(f *flags) *cobra.Command {
	const short = "Check the set-up, and tell how to mend it"
	marks := map[doctor.Health]string{doctor.Fine: "✓", doctor.Absent: "-", doctor.Doubtful: "!", doctor.Broken: "✗"}
	return f.siteCommand("doctor", short, func(site doctor.Site, asJSON bool) error {
		var findings []doctor.Finding
		var verdict error
		site.Examine(func(found doctor.Finding) {
			findings = append(findings, found)
			if !asJSON {
				fmt.Printf("%s %-8s  %s\n", marks[found.Health], found.Topic, safetext.Line(found.Text))
			}
			if found.Health == doctor.Broken && verdict == nil {
				verdict = problem.Failed.Errorf("something is broken; start with what is said under %q", found.Topic)
			}
		})
		if asJSON {
			fmt.Println(oneLineJSON(findings))
		}
		return verdict
	})
}

func configCommand(f *flags) *cobra.Command {
	const short = "Show each setting in force, and where it comes from"
	return f.siteCommand("config", short, func(site doctor.Site, asJSON bool) error {
		values, ignored, err := site.Values()
		if err != nil {
			return err
		}
		for _, problem := range ignored {
			fmt.Fprintln(os.Stderr, "agentls:", safetext.Line(problem.Message))
		}
		if asJSON {
			_, err := fmt.Println(oneLineJSON(values))
			return err
		}
		for _, v := range values {
			fmt.Printf("%-44s  # %s\n", safetext.Line(v.Key)+" = "+oneLineJSON(v.Value), safetext.Line(v.Source))
		}
		return nil
	})
}

// siteCommand returns a command that looks at this folder and environment.
// It uses no server, which may be what is broken.
func (f *flags) siteCommand(name, short string, run func(site doctor.Site, asJSON bool) error) *cobra.Command {
	cmd := f.localCommand(name, short, cobra.NoArgs, nil)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		cwd, err := f.folder()
		if err == nil {
			cwd, err = filepath.EvalSymlinks(cwd)
		}
		if err != nil {
			return err
		}
		return run(doctor.Site{
			Env: os.Environ(), Cwd: cwd, Flags: config.Chosen{Agent: f.Agent, Model: f.Model, Mode: f.Mode},
			PolicyDir: settings.PolicyDir(), Version: version(),
		}, *asJSON)
	}
	return cmd
}

func oneLineJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Texts, numbers, lists and tables always encode.
	return string(safetext.JSON(bytes.TrimSpace(text.Bytes())))
}
