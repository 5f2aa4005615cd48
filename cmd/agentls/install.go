package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentls/clients/nvim"
)

func installCommand() *cobra.Command {
	return group("install", "Install an editor's plugin", &cobra.Command{
		Use:   "nvim",
		Short: "Put this version's plugin on Neovim's package path",
		Args:  cobra.NoArgs,
		RunE: func(_ *cobra.Command, _ []string) error {
			dir := nvim.Dir(os.Environ())
			if err := nvim.Install(dir); err != nil {
				return fmt.Errorf("cannot install the plugin: %w", err)
			}
			_, err := fmt.Printf("Installed in %s\nStart Neovim and run :Agentls, or see :help agentls\n", dir)
			return err
		},
	})
}
