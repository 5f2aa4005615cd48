// Package cli has the commands without a screen: run, send, trust and sessions.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"agentls/clients/conn"
	"agentls/internal/base/rpc"
	"agentls/internal/base/safetext"
	"agentls/server/api"
)

// CLI is what every command works with.
type CLI struct {
	Client        *conn.Client
	Stdin, Stdout *os.File
	Stderr        io.Writer
	// JSON prints results for programs.
	JSON bool
}

// Trust trusts the working folder's settings.
func (c *CLI) Trust(ctx context.Context) error {
	result, err := conn.Call(ctx, c.Client, api.FolderTrust, api.TrustParams{Cwd: c.Client.Cwd()})
	if err != nil {
		return err
	}
	for _, line := range result.Broken {
		c.note("agentls: warning: broken: %s", line)
	}
	if len(result.Files) == 0 {
		return c.print("Trusted this folder. No file here starts a program or allows anything.\n")
	}
	for _, file := range result.Files {
		if err := c.print("Trusted " + safetext.Line(file) + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// print makes text safe even for a pipe, which so often ends in a terminal.
func (c *CLI) print(text string) error {
	_, err := io.WriteString(c.Stdout, safetext.Text(text))
	return err
}

func (c *CLI) printJSON(value any) error {
	line, err := rpc.Marshal(value)
	if err != nil {
		return err
	}
	_, err = c.Stdout.Write(append(safetext.JSON(line), '\n'))
	return err
}

// note writes one line of progress. A broken stderr is no reason to stop.
func (c *CLI) note(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Stderr, safetext.Line(fmt.Sprintf(format, args...)))
}
