package main

import (
	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/server/api"
)

func modelsCommand(f *flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models [WORD...]",
		Short: "List the models that you can use, or those that hold the words",
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, words []string) error {
			return c.Models(cmd.Context(), api.NewParams{Agent: f.Agent, Model: f.Model}, words)
		}),
	}
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}
