package main

import (
	"log/slog"

	page "agentls/clients/web"
	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/providers"
	"agentls/server"
	"agentls/server/daemon"
	"agentls/server/web"
	"agentls/session"
	"agentls/session/commands"
	"agentls/session/store"
	"agentls/session/worktree"
	"agentls/terminal"
)

// backend is the whole server, wired together.
type backend struct {
	*server.Server
	*session.Manager
	store     *store.Store
	providers *providers.Providers
	runner    *terminal.Runner
}

func openBackend(env environ.Env) (daemon.Backend, error) {
	db, err := store.Open(env.DataDir())
	if err != nil {
		return nil, err
	}
	runner := terminal.NewRunner(env.DataDir())
	b := &backend{store: db, providers: providers.New(runner, version()), runner: runner}
	b.Manager = session.NewManager(b.store, b.providers, b.runner)
	b.Env = env
	worktree.MoveAllRefs(env, db.WorktreesWithRefs)
	b.Tasks.Recover()
	input := commands.New(b.Manager)
	input.StopPage = func() error { return b.Page.Stop() }
	b.Server = server.New(b.Manager, input, version())
	b.OpenCompleter = b.providers.OpenCompleter
	b.Page = &web.Page{Files: page.Files, DataDir: env.DataDir(), PolicyDir: settings.PolicyDir(), Serve: b.Serve}
	return b, nil
}

func (b *backend) PageURL() string { return b.Page.URL() }

// Close closes each part before those that it uses.
func (b *backend) Close() {
	b.Page.Close()
	b.Manager.Close()
	b.providers.Close()
	b.runner.Close()
	if err := b.store.Close(); err != nil {
		slog.Error("cannot close the database", "error", err)
	}
}
