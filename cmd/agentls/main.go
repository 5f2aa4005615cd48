// Agentls is a language server for coding agents, and its terminal clients.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	root := rootCommand(new(flags))
	// Cobra's own errors, which are all about usage, come before any command starts.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) {
		started = true
		_ = logs.Start(os.Environ(), "client") // A server, and doctor, report a wrong AGENTLS_LOG.
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return
	}
	message := safetext.Line(err.Error())
	code := exitFailed
	if problem.Is(err, problem.InvalidParams) {
		code = exitUsage
	} else if !started {
		message += fmt.Sprintf("; see `%s --help`", cmd.CommandPath())
		code = exitUsage
	}
	fmt.Fprintln(os.Stderr, "agentls:", message)
	os.Exit(code)
}
