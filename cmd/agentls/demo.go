package main

import (
	"github.com/spf13/cobra"

	"agentls/clients/tui"
	"agentls/cmd/agentls/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Take a short tour with a scripted model; no key is needed",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			config := chatConfig()
			stage, err := demo.Start(config.Env)
			if err != nil {
				return err
			}
			defer stage.Close()
			config.Conn.Cwd, config.Conn.Env, config.Conn.Standalone = stage.Dir, stage.Env, true
			config.Banner, config.Prompt = demo.Banner, demo.Prompt
			return tui.Run(config)
		},
	}
}
