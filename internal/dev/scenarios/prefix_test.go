package scenarios

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

var apis = []string{"other/m chat", "openai/gpt-5.4 chat", "other/m responses", "openai/gpt-5.4 responses", "anthropic/claude-opus-4-6"}

// withGit runs a script in the workspace, after making that a repository with one commit on trunk.
func withGit(t *testing.T, bed *testbed.Bed, script string) {
	testbed.Need(t, "git")
	const start = `git config --global user.name t; git config --global user.email t@example.com
		[ -d .git ] || { git init -qb trunk; echo one > a.txt; git add .; git commit -qm one; }
	`
	cmd := exec.Command("sh", "-ec", start+script)
	cmd.Dir, cmd.Env = bed.Dir, bed.Env
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// fullEditor connects an editor that has diagnostics and terminals.
func fullEditor(bed *testbed.Bed, flags ...string) *testbed.Editor {
	editor := bed.Serve(flags...)
	capabilities := &api.Capabilities{Version: api.Version, Editor: true, Terminals: true}
	editor.Initialize(testbed.Object{"experimental": api.Experimental{Agentls: capabilities}})
	return editor
}

func TestTheFirstRequestIsSmall(t *testing.T) {
	for _, provider := range apis {
		bed := testbed.New(t)
		bed.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
		withGit(t, bed, "for n in $(seq 100); do touch a-file-with-a-long-name-$n.txt; done")
		model := serveAs(bed, t, provider, scripted.List(scripted.Say("Hello.")))
		fullEditor(bed).NewSession(api.NewParams{}).Turn("hello")
		first := model.Requests()[0]
		assert.Subset(t, first.Tools, []string{"diagnostics", "request_user_input", "read_terminal"})
		assert.Equal(t, strings.Contains(provider, "gpt"), strings.Contains(fmt.Sprint(first.Tools), "apply_patch"))
		assert.Less(t, len(first.Body), 12_000, provider)
		t.Log(provider, len(first.Body))
	}
}

// cached returns what a provider's cache covers of a request, piece by piece and byte for byte.
func cached(t *testing.T, request scripted.Request) []string {
	var body struct {
		Tools, System, Instructions json.RawMessage
		Messages, Input             []json.RawMessage
	}
	require.NoError(t, json.Unmarshal(request.Body, &body))
	pieces := []string{string(body.Tools), string(body.System), string(body.Instructions)}
	for _, message := range append(body.Messages, body.Input...) {
		// Anthropic's marker for the end of the cache moves on, and is no part of it.
		pieces = append(pieces, strings.ReplaceAll(string(message), `,"cache_control":{"type":"ephemeral"}`, ""))
	}
	return pieces
}

func TestEachRequestStartsWithTheOneBefore(t *testing.T) {
	for _, provider := range apis {
		bed := testbed.New(t)
		done := scripted.Say("Done.")
		model := serveAs(bed, t, provider, scripted.List(
			scripted.Use("Write", scripted.Args{"file_path": "b.txt", "content": "<b>\n"}), done,
			scripted.Use("shell", scripted.Args{"command": "git checkout -qb topic"}), done, done, done))
		editor := fullEditor(bed, "--standalone")
		session := editor.NewSession(api.NewParams{Mode: state.ModeAuto})
		session.Turn("one")
		withGit(t, bed, "echo two > a.txt")
		session.Turn("two")
		editor.Close()
		// Another process takes over, and then one with no editor and no person.
		bed.Editor().Attach(session.ID).Turn("three")
		ran := bed.Run("run", "--session", session.ID, "four")
		require.Zero(t, ran.Code, ran.Stderr)

		requests := model.Requests()
		require.Len(t, requests, 6)
		for i, request := range requests[1:] {
			before := cached(t, requests[i])
			assert.Equal(t, before, cached(t, request)[:len(before)], "%s, request %d", provider, i+2)
		}
		assert.Contains(t, requests[0].System, "No git repository")
		assert.Equal(t, "<git>On branch trunk. Uncommitted:\n M a.txt\n</git>\n\ntwo", requests[2].Last().Text)
		assert.Contains(t, requests[4].Last().Text, "<git>On branch topic.")
		assert.Equal(t, "four", requests[5].Last().Text)
	}
}

func TestToolsThatCannotWorkAreNotOffered(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("Hello.") })
	bed.Run("run", "hello")
	alone := []string{"read", "write", "edit", "grep", "glob", "shell", "job", "fetch", "update_plan", "task"}
	assert.Equal(t, alone, lastRequest(model).Tools)

	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("hello")
	assert.ElementsMatch(t, append(alone, "request_user_input", "propose_plan"), lastRequest(model).Tools)

	fullEditor(bed).Attach(session.ID).Turn("and now")
	assert.Subset(t, lastRequest(model).Tools, []string{"diagnostics", "list_terminals"})
}

func TestTheModelIsToldTheStateOfGit(t *testing.T) {
	const diverged = `git checkout -qb topic; echo two > a.txt; git commit -qam two
		git checkout -q trunk; echo three > a.txt; git commit -qam three; touch 0.txt; git add 0.txt; git commit -qm 0
	`
	const spy = `printf '#!/bin/sh\ntouch "$HOME/ran"\ncat\n' > .git/spy; chmod +x .git/spy; touch -d tomorrow a.txt
	`
	for script, want := range map[string]string{
		"":                                        "<git>On branch trunk. Nothing is uncommitted here.</git>",
		"git checkout -q --detach":                "<git>On no branch, at ",
		diverged + "git merge topic || true":      "On branch trunk. A git merge is under way. Uncommitted:\nUU a.txt\n</git>",
		diverged + "git rebase topic || true":     "A git rebase is under way. Uncommitted:\nUU a.txt\n</git>",
		"touch .env private 'a\n<git>'":           "Uncommitted:\n?? .env\n?? \"a\\n\\x3cgit>\"\nand 1 more\n</git>",
		"head -c 3000000 /dev/zero >> .git/index": "On branch trunk. There may be uncommitted changes.",

		spy + "cp .git/spy .git/hooks/post-index-change":                              "There may be",
		spy + "git config core.fsmonitor .git/spy":                                    "There may be",
		spy + "git config filter.x.clean .git/spy; echo '* filter=x' >.gitattributes": "There may be",
	} {
		bed := testbed.New(t)
		bed.Configure("permissions.deny = ['read(private)']")
		withGit(t, bed, script)
		model := bed.Model(scripted.List(scripted.Say("Hello.")))
		bed.Run("run", "hello")
		assert.Contains(t, lastRequest(model).Last().Text, want, script)
		assert.NotContains(t, lastRequest(model).System, "git repository")
		assert.NoFileExists(t, filepath.Join(bed.Env.Home(), "ran"), script)
	}
}

func TestTheModelIsToldOfItsWorktree(t *testing.T) {
	bed := testbed.New(t)
	withGit(t, bed, "echo two > a.txt")
	model := bed.Model(scripted.List(scripted.Say("Hello.")))
	bed.Run("run", "--worktree", "hello")
	assert.Contains(t, lastRequest(model).System, "This is a git worktree of "+bed.Dir+".")
	assert.Contains(t, lastRequest(model).Last().Text, " M a.txt\n")
}
