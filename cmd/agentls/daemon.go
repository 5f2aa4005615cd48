package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"agentls/internal/base/environ"
	"agentls/server/daemon"
)

// idleExit is how long the daemon stays with no client, no turn, no job and no web page.
const idleExit = 5 * time.Minute

func daemonCommand(f *flags) *cobra.Command {
	status := f.localCommand("status", "Tell whether the daemon runs", cobra.NoArgs, printStatus)
	status.Flags().Bool("json", false, "print JSON")
	stop := f.localCommand("stop", "Stop the daemon, its turns and their commands", cobra.NoArgs, stopDaemon)
	run := f.localCommand("run", "Be the daemon; serve starts this", cobra.NoArgs, runDaemon)
	run.Hidden = true
	return group("daemon", "Inspect or stop the background server", status, stop, run)
}

func printStatus(cmd *cobra.Command, _ []string) error {
	status, err := daemon.StatusOf(os.Environ())
	if err != nil {
		return err
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(os.Stdout).Encode(status)
	}
	if !status.Running {
		fmt.Println("No daemon runs. The next client starts one.")
		return nil
	}
	work := "idle"
	if status.Busy {
		work = "a turn or a job runs; see `agentls tasks`"
	}
	fmt.Printf("pid      %d\nversion  %s\nstarted  %s\nclients  %d\nstate    %s\nsocket   %s\nlogs     %s\n",
		status.PID, status.Version, status.StartedAt.Local().Format(time.DateTime), status.Clients,
		work, status.Socket, environ.Env(os.Environ()).StateDir())
	if status.Page != "" {
		fmt.Printf("web      on at %s; the daemon stays until `agentls web stop`\n", status.Page)
	}
	return nil
}

func stopDaemon(*cobra.Command, []string) error {
	status, err := daemon.Stop(os.Environ())
	switch {
	case err != nil:
		return err
	case !status.Running:
		fmt.Println("No daemon runs.")
	case status.Busy:
		fmt.Println("Stopped the daemon, and interrupted its work.")
	default:
		fmt.Println("Stopped the daemon.")
	}
	if status.Page != "" {
		fmt.Println("The web page is off; `agentls web` turns it on again.")
	}
	if status.Clients > 0 {
		fmt.Println("A client that is still open starts another. To keep it stopped, close them all first.")
	}
	return nil
}

func runDaemon(*cobra.Command, []string) error {
	env := environ.Env(os.Environ())
	return asServer(env, "daemon", func(ctx context.Context) error {
		return daemon.Run(ctx, daemon.Config{
			Env: env, Build: daemon.ThisBuild(version()), IdleExit: idleExit,
			Open:  func() (daemon.Backend, error) { return openBackend(env) },
			Ready: func() { fmt.Println(daemon.ReadyLine) },
		})
	})
}
