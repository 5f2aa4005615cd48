package acp_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

type step = map[string]any

// drive runs steps in an editor made from the official TypeScript SDK, and returns what that saw.
func drive(t *testing.T, bed *testbed.Bed, steps ...step) string { return launch(t, bed, steps...)() }

// launch starts what drive runs, and returns a function that waits for its end.
func launch(t *testing.T, bed *testbed.Bed, steps ...step) (seen func() string) {
	sdk := filepath.Join(testbed.Tools(), "agents/node_modules/@agentclientprotocol/sdk")
	if _, err := os.Stat(sdk); err != nil {
		testbed.Missing(t, "the ACP TypeScript SDK")
	}
	script, err := json.Marshal(steps)
	require.NoError(t, err)
	editor := bed.Command(filepath.Join(testbed.Repo(), "clients/acp/testdata/editor.mjs"), sdk, testbed.Binary(t), string(script))
	editor.Path = testbed.Need(t, "node")
	wait := bed.Start(editor)
	return func() string {
		result := wait()
		require.Empty(t, result.Stderr)
		return result.Stdout
	}
}

func assertInOrder(t *testing.T, seen string, events ...string) {
	t.Helper()
	rest := seen
	for _, event := range events {
		var found bool
		_, rest, found = strings.Cut(rest, event)
		require.True(t, found, "no %q in its place in:\n%s", event, seen)
	}
}

func TestAnEditorChatsApprovesAndCancels(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.txt", "one\n")
	model := bed.Model(scripted.List(
		scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "one", "new": "two"}),
		scripted.Use("shell", scripted.Args{"command": "touch denied"}),
		scripted.Say("Done."),
	))
	seen := drive(t, bed,
		step{"new": true, "prompt": "/mode"},
		step{"prompt": "/web"},
		step{"prompt": "/nope"},
		step{"mode": "edit"},
		step{"prompt": "change it", "answer": "reject_once", "blocks": []step{
			{"type": "resource", "resource": step{"uri": "file://" + bed.Path("b.txt"), "text": "unsaved words"}},
		}})

	assertInOrder(t, seen, "/mode auto", "stop end_turn", "in a terminal. A link is not shown here", "stop end_turn",
		"error there is no command /nope", `current_mode_update "edit"`,
		`tool_call_update "completed"`, "permission Run touch denied allow_once,allow_always,allow_always,reject_once",
		`tool_call_update "failed"`, `agent_message_chunk "Done.`, "stop end_turn")
	assert.Contains(t, seen, `available_commands_update "help"`)
	assert.NotContains(t, seen, "user_message_chunk")
	assert.Equal(t, "two\n", bed.Read("a.txt"))
	assert.NoFileExists(t, bed.Path("denied"))
	assert.Contains(t, model.Requests()[0].Last().Text, "unsaved words")
}

func TestTheEditorsPickersFollowTheSession(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Say("Done.")))
	seen := drive(t, bed,
		step{"new": true, "servers": []step{{"name": "theirs", "command": "true", "args": []string{}, "env": []step{}}}},
		step{"option": "mode", "value": "plan"},
		step{"option": "mode", "value": "reckless"},
		step{"option": "colour", "value": "red"},
		step{"option": "model", "value": "openai/gpt-4o"},
		step{"prompt": "go"},
		step{"prompt": "/mode edit", "until": "mode=edit"})

	assertInOrder(t, seen, "opened mode=ask,model=", "agent=native", "set mode=plan", "error", "reckless", `error there is no option "colour"`,
		"set mode=plan,model=openai/gpt-4o", "MCP servers are not used", "stop end_turn", "told mode=edit,model=openai/gpt-4o")
	assert.Equal(t, 1, strings.Count(seen, "MCP servers are not used"))
	assert.Equal(t, "gpt-4o", model.Requests()[0].Model)
}

func TestCancelAndFailureEndAPrompt(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Model(func(request scripted.Request) scripted.Reply {
		if prompt, _ := request.Prompt(); strings.Contains(prompt, "fail") {
			return scripted.Fail(400, "no such thing")
		}
		return scripted.Use("shell", scripted.Args{"command": "touch cancelled"})
	})
	seen := drive(t, bed, step{"new": true, "prompt": "go", "answer": "cancel"}, step{"prompt": "fail"})
	assertInOrder(t, seen, "permission", "stop cancelled", "error", "no such thing")
	assert.NoFileExists(t, bed.Path("cancelled"))
}

func TestATurnOutlivesTheEditor(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.txt", "one\n")
	bed.Model(scripted.List(scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "one", "new": "two"}), scripted.Say("Done.")))
	assertInOrder(t, drive(t, bed, step{"new": true, "prompt": "change it", "answer": "quit"}), "permission Edit a.txt", `"oldText":"one\n"`)

	other := bed.Editor()
	session := other.Attach(testbed.Call(other, api.SessionList, api.ListParams{}).Sessions[0].ID)
	session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(session.State().Items[0].ID)
	assert.Equal(t, "two\n", bed.Read("a.txt"))

	assertInOrder(t, drive(t, bed, step{"list": true, "call": "load"}),
		`user_message_chunk "change it"`, `tool_call_update "completed"`, `agent_message_chunk "Done."`)
}

func TestResumeCloseAndDelete(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	question := scripted.Use("request_user_input", scripted.Args{"question": "Which?", "choices": []string{"tea", "coffee"}})
	model := bed.Model(scripted.List(scripted.Say("First."), question, scripted.Say("Second.")))
	require.Zero(t, bed.Run("run", "one").Code)
	seen := drive(t, bed,
		step{"list": true, "call": "resume"},
		step{"prompt": "two", "answer": "allow_once", "blocks": []step{{"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs="}}},
		step{"call": "close", "prompt": "three"},
		step{"call": "delete"},
		step{"list": true})
	assertInOrder(t, seen, "listed 1", "permission Which?", `"Second."`, "stop end_turn", "is not open", "listed 0")
	assert.NotContains(t, seen, "First.", "a resume replays nothing")
	assert.Equal(t, 1, model.Requests()[1].Last().Images)
	assert.Equal(t, "tea", model.Requests()[2].Last().Text)
}

func TestAnEditorThatAllowsAllWaitsAtALimit(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	limit := scripted.Reply{Status: 429, Text: "Rate limit reached", Header: http.Header{"Retry-After": {"0"}}}
	model := bed.Model(scripted.List(append(slices.Repeat([]scripted.Reply{limit}, 14), scripted.Say("Done."))...))
	seen := drive(t, bed, step{"new": true, "prompt": "go", "answer": "reject_once"}, step{"prompt": "/retry", "answer": "allow_once"})
	assertInOrder(t, seen, "is at its limit. What now? allow_once,allow_once", "error", "/retry goes on",
		"is at its limit", `agent_message_chunk "Done.`, "stop end_turn")
	assert.Equal(t, scripted.Model, model.Requests()[14].Model)
}
