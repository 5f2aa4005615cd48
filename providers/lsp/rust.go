package lsp

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentls/internal/base/environ"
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
		options: object{"cachePriming": object{"enable": false}},
		loaded: func(ctx context.Context, s *server) error {
			return s.inbox.await(ctx, func(h *heard) bool { return h.status.Quiescent })
		},
	}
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
