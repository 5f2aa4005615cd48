package lsp

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/language"
)

func rustAnalyzer() kind {
	return kind{
		name: "rust-analyzer", command: []string{"rust-analyzer"}, files: []string{"*.rs"},
		markers:   []string{"Cargo.toml", "rust-project.json"},
		manifests: []string{"Cargo.{toml,lock}", "rust-project.json"},
		missing:   onlyRustupsProxy,
		env: func(env environ.Env) []string {
			target := filepath.Join(env.CacheHome(), "agentls-cargo") // The project's own is not writable.
			return []string{"CARGO_NET_OFFLINE=true", "RUSTUP_AUTO_INSTALL=0", "CARGO_TARGET_DIR=" + target}
		},
		// Its own diagnostics miss most errors, so checkRust has it run cargo check.
		options: object{"checkOnSave": false, "cachePriming": object{"enable": false}},
		check:   checkRust,
		whole:   true,
		loaded: func(ctx context.Context, s *server) error {
			return s.inbox.await(ctx, func(h *heard) bool { return h.status.Quiescent })
		},
	}
}

// cargoRun is what is known of the last cargo check that we asked for.
type cargoRun struct {
	ended bool
	// disturbed tells that rust-analyzer has been at other work since.
	disturbed bool
}

func (run *cargoRun) take(token string, w work) {
	if strings.Contains(token, "flycheck") {
		run.ended = w.Kind == "end"
	} else {
		run.disturbed = true
	}
}

func checkRust(ctx context.Context, s *server, paths []string, found *findings) error {
	// Loading the workspace again cuts a run short, or clears what it has found.
	for !s.settled || guarded.Get(&s.inbox.heard, func(h *heard) bool { return h.cargo.disturbed }) {
		s.settled = false
		if err := runCargoCheck(ctx, s); err != nil {
			return err
		}
		s.settled = true
	}
	if _, cause, failed := strings.Cut(s.inbox.status().Message, "cargo check failed"); failed {
		s.settled = false
		return partial("cargo check failed " + cut.Head(strings.Join(strings.Fields(cause), " "), 300))
	}
	unlinked := func(d language.Diagnostic) bool { return strings.HasPrefix(d.Message, "This file is not included") }
	for _, path := range paths {
		switch own, err := pull(ctx, s, path); {
		case err != nil:
			return err
		case slices.ContainsFunc(own, unlinked):
			found.skip(path, "no crate has it as a module")
		case slices.Contains(s.unsaved, path):
			found.skip(path, "cargo check does not see its unsaved text")
		default:
			found.add([]string{path}, nil)
		}
	}
	found.add(nil, s.inbox.diagnostics(s.unsaved))
	return nil
}

func runCargoCheck(ctx context.Context, s *server) error {
	idle := func(h *heard) bool {
		h.cargo = cargoRun{}
		return len(h.working) == 0 && h.status.Quiescent
	}
	if err := s.inbox.await(ctx, idle); err != nil {
		return err
	}
	if err := s.conn.Notify(ctx, "rust-analyzer/runFlycheck", object{"textDocument": nil}); err != nil {
		return err
	}
	over := func(h *heard) bool { return (h.cargo.ended || h.cargo.disturbed) && len(h.working) == 0 }
	if err := s.inbox.await(ctx, over); err != nil {
		return err
	}
	return s.barrier(ctx) // It publishes after the end of its progress.
}

// onlyRustupsProxy finds the program that rustup puts on the PATH although no toolchain has the component.
func onlyRustupsProxy(env environ.Env, program string) error {
	proxy, _ := os.Stat(program)
	rustup, _ := os.Stat(filepath.Join(filepath.Dir(program), "rustup"+filepath.Ext(program)))
	home := env.Folder("RUSTUP_HOME", filepath.Join(env.Home(), ".rustup"))
	installed, _ := fs.Glob(os.DirFS(home), "toolchains/*/bin/rust-analyzer*") // The pattern is well-formed.
	if os.SameFile(proxy, rustup) && len(installed) == 0 {
		return fmt.Errorf("rust-analyzer %w, only rustup's proxy for it; run `rustup component add rust-analyzer`",
			errNotInstalled)
	}
	return nil
}
