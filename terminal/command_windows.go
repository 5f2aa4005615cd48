package terminal

import (
	"errors"
	"os"
	"path/filepath"
)

// findShell finds the bash of Git for Windows. The one in System32 belongs to WSL, where paths differ.
func findShell(path []string) (string, error) {
	var files []string
	for _, dir := range path {
		if _, ok := firstProgram([]string{filepath.Join(dir, "git.exe")}); ok {
			files = append(files, filepath.Join(dir, `..\bin\bash.exe`), filepath.Join(dir, `..\..\bin\bash.exe`))
		}
	}
	if shell, ok := firstProgram(files); ok {
		return shell, nil
	}
	return "", errors.New("found no bash to run commands; install Git for Windows and put git on the PATH")
}

// ExitCode returns how a process ended, as a shell would report it.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }
