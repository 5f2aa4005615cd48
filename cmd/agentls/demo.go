package main

import (
	"github.com/spf13/cobra"

	"agentls/clients/conn"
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
			tour, err := demo.Start(config.Env)
			if err != nil {
				return err
			}
			defer tour.Close()
			config.Conn = conn.Options{Cwd: tour.Dir, Env: tour.Env, Standalone: true}
			config.Banner = demo.Banner
			config.Prompt = demo.Prompt
			return tui.Run(config)
		},
	}
}
