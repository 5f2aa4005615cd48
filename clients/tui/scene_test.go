//go:build unix

package tui_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// plays has the replies to each prompt that holds a key, step by step. After those the model says that it is done.
type plays map[string][]scripted.Reply

func (p plays) script(r scripted.Request) scripted.Reply {
	prompt, step := promptOf(r)
	for key, replies := range p {
		if strings.Contains(prompt, key) && step < len(replies) {
			return replies[step]
		}
	}
	return scripted.Say("That is done.")
}

// promptOf returns the newest prompt with the session's notes around it, and the number of replies since.
func promptOf(r scripted.Request) (prompt string, step int) {
	for _, message := range slices.Backward(r.Messages) {
		switch {
		case message.Role == "user":
			prompt = message.Text + "\n" + prompt
		case prompt != "":
			return prompt, step
		case message.Role == "assistant":
			step++
		}
	}
	return prompt, step
}

// repository returns a bed in a git repository with one committed file, a.txt.
func repository(t *testing.T, script scripted.Script) (*testbed.Bed, *scripted.Server) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.txt", numbered("line %d\n", 40))
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm a")
	git.Dir, git.Env = bed.Dir, bed.Env
	output, err := git.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return bed, bed.Model(script)
}

func replace(old, with string) scripted.Reply {
	return scripted.Use("edit", scripted.Args{"path": "a.txt", "old": old + "\n", "new": with + "\n"})
}

// selectRow moves down a view of tasks to the row with a text.
func (w *window) selectRow(text string) {
	w.t.Helper()
	w.await(text)
	rows := regexp.MustCompile(`(?m)^[▸ ] [?✗✓○●·] .*`).FindAllString(w.screen(), -1)
	w.press("g")
	for _, row := range rows {
		if strings.Contains(row, text) {
			break
		}
		w.press(down)
	}
	selected := regexp.MustCompile(`(?m)^▸ .*` + regexp.QuoteMeta(text))
	w.until("the cursor on "+text, func() bool { return selected.MatchString(w.screen()) })
}

func TestManyTasksAreFoundAnsweredAndLanded(t *testing.T) {
	bed, _ := repository(t, plays{
		"serve":    {scripted.Use("shell", scripted.Args{"command": "sleep 600", "background": true})},
		"task one": {shell("touch one")},
		"task two": {replace("line 2", "from two")},
	}.script)
	bed.Configure("notify.command = 'cat >> ../news'")
	w := chat(t, bed, "--mode", "edit")
	w.press("/new", enter, "&task one", enter, "&task two", enter)
	w.await("· 1 waiting", "is done")
	assert.NotContains(t, w.bytes(), "\x1b]9;", "the terminal has the focus")

	w.press("/tasks", enter)
	w.await("1 waiting · 1 ready")
	w.selectRow("ready   task two")
	w.await("+1 -1")
	w.press("d")
	w.await("Changes of the worktree", "+ from two")
	w.press("q")
	w.selectRow("waiting task one")
	w.press(blur, "a")
	w.await("$ touch one", "Allow  ctrl+]")
	w.press(allow)
	w.await("2 ready")
	w.awaitBytes("\x1b]9;agentls: “task one” is done")
	require.Eventually(t, func() bool {
		news, _ := os.ReadFile(filepath.Join(bed.Root, "news"))
		return strings.Contains(string(news), "“task one” is done")
	}, testbed.Patience, 10*time.Millisecond, "the server was told that nobody looks")
	w.press(focus, "l")
	w.await("Land “task one”")
	w.press("y")
	w.await("landed  task one")
	assert.FileExists(t, bed.Path("one"))

	// A job and a draft stay with the first session during a look at another.
	w.selectRow("task two")
	w.press(enter)
	w.awaitIdle("── task two ──")
	w.press("/sessions", enter)
	w.await("Type to search", "task one")
	w.press(esc, f2)
	w.await("p open its parent")
	w.press("p")
	w.awaitGone("· worktree")
	w.awaitIdle(" mode")
	w.press("serve", enter)
	w.await("$ sleep 600")
	w.press(tab, enter)
	w.awaitIdle("That is done.")
	w.press("/rename first", enter)
	w.await("first")
	w.press("my draft")
	other := bed.Editor()
	awaitDraftOf(other, "first", "my draft")
	w.press(f2)
	w.selectRow("task two")
	w.press(enter)
	w.awaitIdle("· worktree")
	w.press(f2)
	w.selectRow("serving first")
	w.press(enter)
	w.awaitComposer("my draft")
	w.press(f2)
	w.selectRow("serving first")
	w.press("s")
	w.await("Stop “first”?")
	w.press("y")
	w.await("ended   first")
}

func TestAConflictIsResolvedAndLands(t *testing.T) {
	resolve := scripted.Use("write", scripted.Args{"path": "a.txt", "content": "both\n"})
	bed, model := repository(t, plays{
		"task two": {replace("line 2", "from two")},
		"conflict": {scripted.Use("read", scripted.Args{"path": "a.txt"}), resolve},
	}.script)
	w := chat(t, bed, "--mode", "edit")
	w.press("&task two", enter, f2)
	w.selectRow("ready   task two")

	// Words on the result's card go to the agent.
	w.press(enter)
	w.awaitIdle("── task two ──")
	w.press("/worktree", enter)
	w.await("Tell the agent what to change")
	w.press(tab, up, "make it shorter", enter)
	w.await("make it shorter\n\n  That is done.", "❯ Ask for a change")
	assert.Contains(t, lastSent(model).Text, "make it shorter")

	bed.Write("a.txt", strings.Replace(bed.Read("a.txt"), "line 2\n", "my own\n", 1))
	w.press(f2)
	w.selectRow("ready   task two")
	w.press("l")
	w.await("Land “task two”")
	w.press("y")
	w.await("Resolve, by the agent", "tab then enter")
	assert.NotContains(t, bed.Read("a.txt"), "<<<<")
	w.press(tab, enter)
	w.await("ended   task two")
	assert.Equal(t, "both\n", bed.Read("a.txt"))
}

func TestAViewDoesNotOpenUnderTyping(t *testing.T) {
	bed, _ := newBed(t)
	w := chat(t, bed)
	w.press("/tasks", enter, "easy")
	w.await("its view stayed closed; /tasks opens it")
	w.awaitComposer("easy")
}

func TestCommentsAreWrittenAndSent(t *testing.T) {
	bed, model := repository(t, plays{"change it": {replace("line 20", "twenty")}}.script)
	w := chat(t, bed, "--mode", "edit", "change it")
	w.awaitIdle("That is done.")
	w.press("/changes", enter)
	w.await("Changes of the session", "+ twenty")
	w.press("]", "c", "why remove", ctrlJ, paste("this?"), enter)
	w.await("20 - line 20\n    ┃ you · removed lines\n    ┃ why remove\n    ┃ this?\n")

	w.press("/twenty")
	w.await("▸ a.txt:2")
	w.press(enter)
	w.awaitGone("Go to a file")
	w.press("v", "j", "c", "use digits")
	w.await("Comment on lines 20-21")
	// The file changes behind the view, and the comment still goes to the lines that were chosen.
	bed.Write("a.txt", "a new start\n"+bed.Read("a.txt"))
	w.press(enter)
	w.await("▸ 22   line 21\n    ┃ you · lines 21-22\n    ┃ use digits\n", "2 comments")
	w.press("n", "e", " here", enter)
	w.await("┃ use digits here")

	w.press("G", "c", paste(strings.Repeat("x", 20_000)), enter)
	w.await("Comment on line", "16 KiB")
	w.press(ctrlC, esc, "s", "nowhere", enter)
	w.await("Changes of the session", "nowhere")
	w.press("s", "uncom", enter)
	w.await("Changes uncommitted", "+ a new start", "┃ use digits here")
	w.press("q")
	w.await("· 2 comments · native")

	w.press(f3)
	w.await("+ twenty", "S send")
	w.press("]", "c", "and last", enter, "S")
	w.awaitIdle("more lines\n\n  That is done.")
	assert.Regexp(t, `(?s)why remove\nthis\?.*twenty.*use digits here`, lastSent(model).Text)
	assert.Contains(t, lastSent(model).Text, "and last", "sending waits for the comment before it")
	w.awaitGone(" comments · native")
}

func TestFindingsAreKeptAndDropped(t *testing.T) {
	const findings = `[{"path": "a.txt", "line": 3, "severity": "hint", "text": "far from the change"},
		{"path": "a.txt", "line": 20, "severity": "error", "text": "not a number"},
		{"path": "a.txt", "line": 21, "severity": "warning", "text": "a matter of taste"}]`
	bed, model := repository(t, plays{"+twenty": {scripted.Say(findings)}}.script)
	bed.Write("a.txt", strings.Replace(bed.Read("a.txt"), "line 20\n", "twenty\n", 1))
	w := chat(t, bed, "/review uncommitted")
	w.awaitIdle("mode · 3 findings")
	w.press("/changes uncommitted", enter)
	w.await("3 ┊ line 3\n    ┃ openai/scripted · hint", "error · line 20 · keep or drop\n    ┃ not a number")
	w.press("n", "x")
	w.awaitGone("far from the change")
	w.press("n", "y")
	w.await("error · line 20 · kept")
	w.press("X")
	w.await("Drop 1 finding?")
	w.press("y")
	w.awaitGone("a matter of taste")
	w.press("A")
	w.await("Send the comments to", "▸ native")
	w.press(enter)
	w.awaitIdle("That is done.")
	assert.Contains(t, lastSent(model).Text, "not a number")
	assert.NotRegexp(t, "far from|taste", lastSent(model).Text)
}

func TestAnAsideStaysInViewBesideATurnAndItsApproval(t *testing.T) {
	work := scripted.Use("write", scripted.Args{"path": "b.txt", "content": numbered("new %d\n", 100)})
	work.Text, work.Gate = numbered("Paragraph %d.\n\n", 40), scripted.NewGate()
	bed, _ := repository(t, func(r scripted.Request) scripted.Reply {
		if strings.HasSuffix(r.Last().Text, "why?") {
			return scripted.Say("Because **so**.")
		}
		return plays{"work": {work}}.script(r)
	})
	w := chat(t, bed, "work")
	w.await("Paragraph 39.")
	w.press("/btw why?", enter)
	w.await("┆ btw  why?\n┆ Because so.\n┆ esc closes", "Working")
	work.Gate.Release()
	w.await("┆ Because so.", "+ new 1\n", "Waiting for you")
	w.press(esc)
	w.awaitGone("esc closes")
	w.await("Waiting for you")
	w.press(altN)
	w.awaitIdle(" mode")
	assert.Equal(t, 1, strings.Count(w.text(), "Because so."))
}

func TestAttemptsAreComparedAndOneLands(t *testing.T) {
	var attempts atomic.Int32
	bed, _ := repository(t, func(r scripted.Request) scripted.Reply {
		if _, step := promptOf(r); step > 0 {
			return scripted.Say("That is done.")
		}
		return replace("line 2", []string{"wrong", "right"}[attempts.Add(1)%2])
	})
	bed.Configure("try.check = 'sh check.sh'\npermissions.allow = ['shell(sh check.sh)']\n")
	bed.Write("check.sh", "grep -q right a.txt || { echo not what I wanted; exit 1; }\n")
	w := chat(t, bed, "--mode", "edit")
	w.press("/try native,native mend it", enter)
	w.await("Attempts  mend it", "Check: sh check.sh", "passed +1 -1", "failed +1 -1")
	w.selectRow("failed +1")
	w.await("│ not what I wanted")
	w.press("c")
	w.await("Check of native", "│ not what I wanted")
	w.press("q", "d")
	w.await("+ wrong")
	w.press("q")
	w.selectRow("passed +1")
	w.await("l land")
	w.press("l")
	w.await("Land “native")
	w.press("y")
	w.await("Discard the rest", "tab then enter")
	assert.Contains(t, bed.Read("a.txt"), "right")
	w.press(tab, enter)
	w.await("· landed", "· discarded")
}

// awaitDraftOf waits until the server has the draft of the session with a title.
func awaitDraftOf(other *testbed.Editor, title, text string) {
	for _, session := range testbed.Call(other, api.SessionList, api.ListParams{}).Sessions {
		if session.Title == title {
			other.Attach(session.ID).Await("the draft", func(s state.Snapshot) bool { return s.Draft.Text == text })
		}
	}
	other.Close()
}
