package tools_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

type object = testbed.Object

// words is an editor whose language server knows no rules and no secrets. It takes each word for one symbol, which
// the first of its files that has the word declares. It is still indexing the word slow.
type words struct {
	bed   *testbed.Bed
	files []string
	texts map[string]string
}

// withWords takes names and texts in turn.
func withWords(bed *testbed.Bed, files ...string) *words {
	w := &words{bed: bed, texts: map[string]string{}}
	for i := 0; i < len(files); i += 2 {
		bed.Write(files[i], files[i+1])
		name := string(uri.File(bed.Path(files[i])))
		w.files, w.texts[name] = append(w.files, name), files[i+1]
	}
	return w
}

func (w *words) answer(raw json.RawMessage) any {
	var q api.LookupParams
	_ = json.Unmarshal(raw, &q)
	word := strings.Fields(strings.Split(w.texts[q.URI], "\n")[q.Position.Line][q.Position.Character:])[0]
	var places []object
	edits := map[string][]object{}
	for _, name := range w.files {
		for n, line := range strings.Split(w.texts[name], "\n") {
			if i := strings.Index(line, word); i >= 0 {
				at := api.Range{Start: api.Position{Line: n, Character: i}, End: api.Position{Line: n, Character: i + len(word)}}
				places = append(places, object{"uri": name, "range": at})
				edits[name] = append(edits[name], object{"range": at, "newText": q.Name})
			}
		}
	}
	result := map[string]any{
		"textDocument/definition": places[0], "textDocument/references": places,
		"textDocument/hover":  object{"contents": w.texts[places[0]["uri"].(string)]},
		"textDocument/rename": object{"changes": edits},
	}[q.Method]
	return object{"served": true, "result": result, "busy": word == "slow"}
}

// diagnose objects to the word total.
func (w *words) diagnose(json.RawMessage) any {
	result := api.DiagnosticsResult{Served: w.files, Checked: w.files}
	for _, name := range w.files {
		if content, _ := os.ReadFile(uri.URI(name).FsPath()); strings.Contains(string(content), "total") {
			result.Diagnostics = append(result.Diagnostics, api.Diagnostic{URI: name, Severity: 1, Message: "it is reserved"})
		}
	}
	return result
}

func (w *words) start(mode state.Mode, replies ...scripted.Reply) turn {
	model := w.bed.Model(scripted.List(append(replies, scripted.Say("done"))...))
	editor := w.bed.Serve("--standalone")
	editor.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Editor: true}}})
	editor.Handle(string(api.EditorDiagnostics), w.diagnose)
	editor.Handle(string(api.EditorLookup), w.answer)
	session := editor.NewSession(api.NewParams{Mode: mode})
	return turn{session, model, session.Send("go")}
}

func together(calls ...scripted.Call) scripted.Reply { return scripted.Reply{Calls: calls} }

func (w *words) expect(t *testing.T, mode state.Mode, answers ...answer) {
	check(t, w.start(mode, together(callsOf(answers)...)), answers)
}

func TestARenameHasOneApprovalAndOneUndo(t *testing.T) {
	bed := testbed.New(t)
	w := withWords(bed, "a", "sum = 1\n", "sub/b", "print sum\n")
	bed.Write("sub/AGENTS.md", "Mind the gap.")
	turn := w.start(state.ModeAsk, together(call("read", args{"path": "a"}), rename("sum", "total")),
		together(call("write", args{"path": "a", "content": "sum = 2\n"})))
	approval := turn.AwaitApproval()
	assert.Equal(t, "Rename sum to total in 2 files", approval.Title)
	assert.Len(t, approval.Diffs, 2)
	turn.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	told, _ := turn.finish()
	assert.Contains(t, told[1], "sub/b:1: error: it is reserved")
	assert.Contains(t, told[1], "Mind the gap.")
	assert.Contains(t, turn.model.Requests()[2].Last().Text, "it has changed since you saw it")
	assert.Equal(t, []string{"total = 1\n", "print total\n"}, []string{bed.Read("a"), bed.Read("sub/b")})

	turn.Send("/undo")
	turn.Await("the undo", func(now state.Snapshot) bool { return now.Draft.Text == "go" })
	assert.Equal(t, []string{"sum = 1\n", "print sum\n"}, []string{bed.Read("a"), bed.Read("sub/b")})
}

func TestARenameChangesNothingIfAFileChangesUnderItsApproval(t *testing.T) {
	bed := testbed.New(t)
	turn := withWords(bed, "a", "sum = 1\n", "b", "print sum\n").start(state.ModeAsk, together(rename("sum", "total")))
	approval := turn.AwaitApproval()
	bed.Write("b", "print sum + sum\n")
	turn.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	_, items := turn.finish()
	assert.Equal(t, state.ItemFailed, items[0].Status)
	assert.Equal(t, []string{"sum = 1\n", "print sum + sum\n"}, []string{bed.Read("a"), bed.Read("b")})
}

func TestLookupPassesTheGuards(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure(`permissions.deny = ['read(hidden)', 'edit(locked)']
[hooks.guard]
event = 'before_tool'
tools = ['edit']
command = 'case $AGENTLS_FILE in */generated) cat; exit 2;; esac'
[hooks.log]
event = 'after_tool'
tools = ['edit']
command = 'basename "$AGENTLS_FILE" >> log'`)
	const code = "shared = 1\nuse inner\nSTRIPE_KEY or " + dummyKey + "\nfixed made stale slow free\n"
	w := withWords(bed, "hidden", "inner = classified\n", ".env", "STRIPE_KEY="+dummyKey+"\n", "a", code,
		"locked", "fixed\n", "generated", "made\n", "moved", "stale\n", "b", "free\n", "secret.pfx", "shared classified\n")
	bed.Write("moved", "\nstale\n")
	const rules = "The user's permission rules may have kept paths out of this answer."
	w.expect(t, state.ModeAuto,
		answer{lookup("references", "inner"), "a:2: use inner\n\n" + rules},
		answer{lookup("references", "shared"), "a:1: shared = 1\n\nLeft out files that may hold secrets.\n\n" + rules},
		answer{lookup("definition", "inner"), "denied…"},
		answer{lookup("type", "inner"), "denied…"},
		answer{lookup("symbols", "", "hidden"), "denied…"},
		answer{lookup("definition", "classified"), "Error: found no symbol named classified…"},
		answer{lookup("type", "STRIPE_KEY"), "a:3: STRIPE_KEY or " + keyMask + "\n\nSTRIPE_KEY=" + keyMask},
		answer{lookup("references", "slow"), "a:4: …This answer may be partial: the editor's language server is still at work.…"},
		answer{rename("inner", "outer"), "no file was changed: denied…"},
		answer{rename("fixed", "loose"), "no file was changed: denied…"},
		answer{rename("made", "built"), `denied…"tool_input":{"edits":[{"old":"made\n","new":"built\n"}],"path":"generated"}}`},
		answer{rename("stale", "fresh", "a"), "Error: no file was changed: moved: …does not fit…"},
		answer{rename("slow", "fast"), "Error: no file was changed: the rename could miss places…"},
		answer{rename("free", "open", ".", 4), "Error: no file was changed: a line needs its file as the path"},
		answer{rename("free", "a b"), `Error: no file was changed: "a b" is not a name…`},
		answer{rename("free", "open"), "Renamed 2 places in 2 files.…may still have the old name."},
	)
	assert.Equal(t, strings.Replace(code, "free", "open", 1), bed.Read("a"))
	assert.Equal(t, "a\nb\n", bed.Read("log"))
}

func TestADefinitionOutsideIsAskedForAsARead(t *testing.T) {
	bed := testbed.New(t)
	library := filepath.Join(bed.Env.Home(), "library")
	w := withWords(bed, library, "join = 1\n", "a", "use join\n")
	answers := []answer{
		{lookup("definition", "join"), "denied by the user…"},
		{lookup("definition", "join"), library + ":1: join = 1"},
		{lookup("references", "join"), "a:1: use join\n\nLeft out 1 place outside the workspace."},
	}
	turn := w.start(state.ModeAsk, together(callsOf(answers)...))
	var last string
	for _, option := range []string{state.OptionDeny, state.OptionAllow} {
		now := turn.Await("an approval", func(now state.Snapshot) bool { return len(now.Approvals) > 0 && now.Approvals[0].ID != last })
		assert.Equal(t, "Read "+library, now.Approvals[0].Title)
		last = now.Approvals[0].ID
		turn.Respond(now.Approvals[0], state.Answer{OptionID: option})
	}
	check(t, turn, answers)
}

func TestWhoOnlyLooksDoesNotRename(t *testing.T) {
	bed := testbed.New(t)
	w := withWords(bed, "a", "sum = 1\n")
	w.expect(t, state.ModePlan,
		answer{lookup("definition", "sum"), "a:1: sum = 1"}, answer{rename("sum", "total"), "no file was changed: denied…plan…"})

	explore := scripted.Use("task", args{"subagent_type": "explore", "title": "Look", "prompt": "Look."})
	turn := w.start(state.ModeAuto, explore, together(lookup("definition", "sum"), rename("sum", "total")), scripted.Say("Seen."))
	turn.finish()
	told := turn.model.Requests()[2].Messages
	assert.Equal(t, "a:1: sum = 1\n", told[len(told)-2].Text)
	assert.Contains(t, told[len(told)-1].Text, "you may not edit")
	assert.Equal(t, "sum = 1\n", bed.Read("a"))
}
