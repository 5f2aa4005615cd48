// Package integration makes shells mark their prompts and commands, and reads those marks.
package integration

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"agentls/terminal"
)

//go:embed init.* launch.*
var scripts embed.FS

// Script returns what a shell's profile evaluates.
func Script(shell string) (string, error) {
	script, err := scripts.ReadFile(scriptName(shell))
	if err != nil {
		return "", fmt.Errorf("there is no integration for %q; the shells are bash, zsh, fish and pwsh", shell)
	}
	return string(script), nil
}

// UserShell returns the shell to start for a person whose SHELL has this value.
func UserShell(variable string) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(variable, "powershell")
	}
	return cmp.Or(variable, "/bin/sh")
}

func scriptName(shell string) string {
	return "init." + strings.Replace(terminal.ShellName(shell), "pwsh", "ps1", 1)
}

// Launch starts a shell with the user's profile and then the integration.
type Launch struct {
	Argv []string `json:"argv"`
	// Env holds NAME=value entries to add.
	Env []string `json:"env"`
}

// Prepare returns how to launch a shell, whose scripts it keeps in dir. A shell without
// an integration is launched as it is. zdotdir is the user's ZDOTDIR.
func Prepare(shell, dir, zdotdir string) (Launch, error) {
	launch := Launch{Argv: []string{shell}}
	init := scriptName(shell)
	files := map[string]string{init: init}
	path := filepath.Join(dir, init)
	switch terminal.ShellName(shell) {
	case "bash":
		files["bashrc"] = "launch.bash"
		launch.Argv = append(launch.Argv, "--rcfile", filepath.Join(dir, "bashrc"))
	case "zsh":
		files[".zshenv"] = "launch.zsh"
		launch.Env = []string{"ZDOTDIR=" + dir, "AGENTLS_ZDOTDIR=" + zdotdir}
	case "fish":
		quoted := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(path)
		launch.Argv = append(launch.Argv, "--init-command", "source '"+quoted+"'")
	case "pwsh":
		// Not as a script file, which an execution policy may forbid.
		load := "Get-Content -Raw -LiteralPath '" + strings.ReplaceAll(path, "'", "''") + "' | Invoke-Expression"
		launch.Argv = append(launch.Argv, "-NoExit", "-Command", load)
	default:
		return launch, nil
	}
	for name, source := range files {
		if err := install(filepath.Join(dir, name), source); err != nil {
			return launch, fmt.Errorf("cannot write the shell integration: %w", err)
		}
	}
	return launch, nil
}

// install replaces a file whole, since another shell may be reading it.
func install(path, source string) error {
	script, err := scripts.ReadFile(source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	_, err = file.Write(script)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
