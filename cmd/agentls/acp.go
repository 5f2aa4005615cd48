package main

import (
	"os"

	"github.com/spf13/cobra"

	"agentls/clients/acp"
)

func acpCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "acp",
		Short: "Be an ACP agent on stdio, for Zed, JetBrains and the like",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return acp.Serve(f.Options, version(), os.Stdin, os.Stdout) },
	}
}
