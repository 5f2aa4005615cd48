package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentls/internal/base/environ"
	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
)

func logsCommand(f *flags) *cobra.Command {
	var count uint
	cmd := &cobra.Command{
		Use:   "logs [ROLE...]",
		Short: "Print the end of each log, or of those named",
		Long: `Print the end of each log, or of those named: daemon, client, standalone, crash, agent-NAME or mcp-NAME.
To log more, start a client with AGENTLS_LOG=debug, or with trace to include prompts and output.`,
		PreRunE: f.refuseServer, ValidArgsFunction: completeRoles,
		RunE: func(_ *cobra.Command, roles []string) error { return printLogs(roles, int(min(count, math.MaxInt32))) },
	}
	cmd.Flags().UintVarP(&count, "lines", "n", 20, "print this many lines of each")
	return cmd
}

func printLogs(roles []string, count int) error {
	dir := environ.Env(os.Environ()).StateDir()
	present := logs.Roles(dir)
	if len(present) == 0 {
		_, err := fmt.Println(safetext.Line("Nothing has been logged in " + dir + "."))
		return err
	}
	if len(roles) == 0 {
		roles = present
	}
	var blocks []string
	for _, role := range roles {
		role = strings.ToLower(role)
		if !slices.Contains(present, role) {
			return problem.Failed.Errorf("nothing has been logged as %q, only as %s", role, strings.Join(present, ", "))
		}
		path, lines, err := logs.Tail(dir, role, count)
		if err != nil {
			return err
		}
		blocks = append(blocks, "==> "+path+" <==\n"+strings.Join(lines, ""))
	}
	_, err := fmt.Print(safetext.Text(strings.Join(blocks, "\n")))
	return err
}
