package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/internal/base/problem"
	"agentls/providers/catalogue"
	"agentls/server/api"
)

func modelsCommand(f *flags) *cobra.Command {
	list := headless(f, func(c *cli.CLI, cmd *cobra.Command, words []string) error {
		return c.Models(cmd.Context(), api.NewParams{Agent: f.Agent, Model: f.Model}, words)
	})
	var update bool
	cmd := &cobra.Command{
		Use:   "models [WORD...]",
		Short: "List the models that you can use, or those that hold the words",
		RunE: func(cmd *cobra.Command, words []string) error {
			if update {
				return updateCatalogue(f, cmd, words)
			}
			return list(cmd, words)
		},
	}
	cmd.Flags().Bool("json", false, "print JSON")
	cmd.Flags().BoolVar(&update, "update", false, "download the newest catalogue of models and prices")
	return cmd
}

func updateCatalogue(f *flags, cmd *cobra.Command, words []string) error {
	if f.Server != "" || len(words) > 0 {
		return problem.InvalidParams.Errorf(
			"`agentls models --update` takes no words and no --server; run it alone, on the server's host")
	}
	models, err := catalogue.Update(cmd.Context(), os.Environ())
	if err != nil {
		return err
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(os.Stdout).Encode(map[string]int{"models": models})
	}
	fmt.Printf("Downloaded a catalogue of %d models. Sessions use it from their next prompt.\n", models)
	return nil
}
