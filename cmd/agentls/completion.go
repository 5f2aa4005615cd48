package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"agentls/clients/conn"
	"agentls/internal/base/environ"
	"agentls/internal/base/logs"
	"agentls/internal/base/safetext"
	"agentls/providers/registry"
	"agentls/server/api"
	"agentls/session/state"
)

// completionTimeout is the longest that a Tab holds the person's shell up.
const completionTimeout = 5 * time.Second

// completeFlag offers values for a flag in the scripts that `agentls completion` prints.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

func completeWords(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeSessions offers this folder's sessions, by their titles.
func (f *flags) completeSessions(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return f.completeIDs(cmd, func(ctx context.Context, client *conn.Client) ([]state.Session, error) {
		listed, err := conn.Call(ctx, client, api.SessionList, api.ListParams{Cwd: client.Cwd()})
		return listed.Sessions, err
	})
}

// completeIDs offers the sessions that list gets from the server.
func (f *flags) completeIDs(
	cmd *cobra.Command, list func(context.Context, *conn.Client) ([]state.Session, error),
) ([]cobra.Completion, cobra.ShellCompDirective) {
	return f.completeFromServer(cmd, func(ctx context.Context, client *conn.Client) (ids []cobra.Completion, _ error) {
		sessions, err := list(ctx, client)
		for _, session := range sessions {
			ids = append(ids, cobra.CompletionWithDesc(session.ID, safetext.Line(session.Title)))
		}
		return ids, err
	})
}

// completeFromServer offers what list gets from the server, in its order.
func (f *flags) completeFromServer(
	cmd *cobra.Command, list func(context.Context, *conn.Client) ([]cobra.Completion, error),
) ([]cobra.Completion, cobra.ShellCompDirective) {
	client, err := conn.Start(f.Options)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	offered, err := list(ctx, client)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return offered, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeProviders(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	config, _ := ownConfig() // Broken settings leave the built-in providers.
	for _, account := range registry.Accounts(config) {
		names = append(names, account.Provider)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeRoles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return logs.Roles(environ.Env(os.Environ()).StateDir()), cobra.ShellCompDirectiveNoFileComp
}
