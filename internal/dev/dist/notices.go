package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentls/clients/web"
)

var noticeName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice)`)

// writeNotices gathers the licences of the modules in a platform's binary and of the libraries in its web page, which
// must travel with it.
func writeNotices(name string, p platform) error {
	const moduleAndFolder = `{{if .Standard}}Go {{.Root}}` +
		`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	listing, err := p.goTool("list", "-deps", "-f", moduleAndFolder, program).Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	folders := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		folders[module] = folder
	}
	notices := []byte("agentls contains the following software.\n")
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		text, err := noticesIn(folders[module])
		if err != nil {
			return err
		}
		notices = fmt.Appendf(notices, "\n==== %s ====\n%s", module, text)
	}
	page, err := fs.ReadFile(web.Files(), "licences.txt")
	if err != nil {
		return fmt.Errorf("the web page: %w", err)
	}
	return os.WriteFile(name, append(notices, page...), 0o644)
}

func noticesIn(folder string) (text []byte, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s", content)
	}
	if text == nil {
		return nil, fmt.Errorf("%s has no licence file; see whether it may be shipped", folder)
	}
	return text, nil
}
