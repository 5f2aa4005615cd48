package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/server/api"
)

func webCommand(f *flags) *cobra.Command {
	// Each needs the daemon: a page of its own would end with the command, and could not cut a device off.
	action := func(cmd *cobra.Command, run func(*cli.CLI, context.Context) error) *cobra.Command {
		cmd.PreRunE = f.refuseStandalone
		cmd.RunE = headless(f, func(c *cli.CLI, cmd *cobra.Command, _ []string) error { return run(c, cmd.Context()) })
		return cmd
	}
	stop := &cobra.Command{Use: "stop", Short: "Turn the page off, and void its open links", Args: cobra.NoArgs}
	devices := group("devices", "List the browsers that may use the page", revokeCommand(f))
	web := group("web", "Open the sessions in a browser or on a phone",
		action(stop, (*cli.CLI).WebStop), action(devices, (*cli.CLI).WebDevices))
	web.Long = `Turn the web page on, and print a link to it with its QR code.
The link lets one browser in, within five minutes. That browser can then do all that you can do here.`
	web.PersistentFlags().Bool("json", false, "print JSON")
	return action(web, (*cli.CLI).WebLink)
}

func revokeCommand(f *flags) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "revoke ID...|--all",
		Short: "Cut devices off, at once and for good",
		Args: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return errors.New("give either the ids that `agentls web devices` shows, or --all")
			}
			return nil
		},
		ValidArgsFunction: f.completeDevices,
		PreRunE:           f.refuseStandalone,
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, ids []string) error {
			return c.WebRevoke(cmd.Context(), ids)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "revoke every device")
	return cmd
}

func (f *flags) refuseStandalone(cmd *cobra.Command, _ []string) error {
	if f.Standalone {
		return problem.InvalidParams.Errorf("`%s` takes no --standalone: the daemon serves the page", cmd.CommandPath())
	}
	return nil
}

// completeDevices offers the devices that are not named yet.
func (f *flags) completeDevices(cmd *cobra.Command, named []string, _ string) ([]string, cobra.ShellCompDirective) {
	return f.completeFromServer(cmd, func(ctx context.Context, client *conn.Client) (ids []string, _ error) {
		web, err := conn.Call(ctx, client, api.WebStatus, struct{}{})
		for _, device := range web.Devices {
			if !slices.Contains(named, device.ID) {
				ids = append(ids, cobra.CompletionWithDesc(device.ID, safetext.Line(device.Name)))
			}
		}
		return ids, err
	})
}
