package settings

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentls/internal/base/environ"
)

func TestAnAgentIsConfinedUnlessItsTableSaysOtherwise(t *testing.T) {
	dir := t.TempDir()
	env := environ.Env{"HOME=" + dir, "XDG_CONFIG_HOME=" + dir}
	if err := os.MkdirAll(env.ConfigDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	text := "[agents.codex]\nsandbox = false\n[agents.claude]\nmodel = 'x'\n"
	if err := os.WriteFile(filepath.Join(env.ConfigDir(), "config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Load(env, Folder{})
	if err != nil || s.Agents["codex"].Confined() || !s.Agents["claude"].Confined() || !s.Agents["gemini"].Confined() {
		t.Fatalf("got %+v, %v", s.Agents, err)
	}
	values, err := Explain(env, Folder{}, nil, dir)
	if !slices.ContainsFunc(values, func(v Value) bool { return v.Key == "agents.codex.sandbox" && v.Value == false }) {
		t.Fatalf("got %+v, %v", values, err)
	}
}
