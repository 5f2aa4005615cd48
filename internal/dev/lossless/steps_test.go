//go:build unix

package lossless_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// kind is one sort of step.
type kind struct {
	name string
	take func()
	// keepsMarks tells that it must leave every line of the person's where it is.
	keepsMarks bool
}

func (w *world) steps() []kind {
	edit := kind{name: "an edit", take: func() { w.turn(w.here, w.edit(w.name())) }, keepsMarks: true}
	undo := kind{name: "/undo", take: func() { w.turn(w.here, "/undo") }, keepsMarks: true}
	apply := kind{name: "/worktree apply", take: w.apply, keepsMarks: true}
	command := kind{name: "a command", take: func() { w.turn(w.here, shell(w.command())) }}
	return []kind{
		edit, edit, edit, undo, undo, undo, apply, command, command,
		{name: "a whole write", take: w.writeWhole},
		{name: "/redo", take: func() { w.turn(w.pick(w.here, w.here, w.there), "/redo") }},
		{name: "/undo in the worktree", take: func() { w.turn(w.there, "/undo") }, keepsMarks: true},
		{name: "/worktree update", take: func() { w.turn(w.there, "/worktree update") }, keepsMarks: true},
		{name: "/revert", take: func() { w.choose("/revert ") }},
		{name: "/recover", take: func() { w.choose("/recover ") }},
		{name: "typing", take: func() { w.typeMark() }},
		{name: "a save", take: w.save},
		{name: "a save outside the editor", take: w.saveOutside},
		{name: "a save during a command", take: w.saveDuringCommand},
		{name: "a kill during a write", take: w.killWrite},
		{name: "a kill during a command", take: w.killCommand},
	}
}

func (w *world) pick(choices ...string) string { return choices[w.chance.IntN(len(choices))] }

func (w *world) name() string { return w.pick(names...) }

// line returns the end of a line that a file may still have.
func (w *world) line() string { return fmt.Sprintf("line %d\n", 1+w.chance.IntN(30)) }

func (w *world) next() int {
	w.serial++
	return w.serial
}

func call(tool string, args scripted.Args) string {
	text, _ := json.Marshal(args)
	return tool + " " + string(text)
}

func shell(command string) string { return call("shell", scripted.Args{"command": command}) }

func (w *world) edit(name string) string {
	return call("edit", scripted.Args{"path": name, "old": w.line(), "new": fmt.Sprintf("agent %d\n", w.next())})
}

// command returns one that goes over files which checkpoints cover, or that turns others into something else.
func (w *world) command() string {
	covered, n := w.pick(names[:len(names)-1]...), w.next()
	return w.pick(
		fmt.Sprintf("sed -i 's/^%s/command %d/' %s", strings.TrimSpace(w.line()), n, covered),
		fmt.Sprintf("sed -i 's/^%s/command %d/' %s", strings.TrimSpace(w.line()), n, covered),
		w.stampMany(), "rm "+covered, fmt.Sprintf("mv %s moved%d", covered, n), "gzip -1 large",
		fmt.Sprintf("mv .env env%d && sed -i s/never/matches/ env%[1]d", n),
	)
}

// stampMany gives many files one text. They must never differ once the daemon is up.
func (w *world) stampMany() string {
	return fmt.Sprintf("for name in many/*; do echo %d > $name; done", w.next())
}

func (w *world) writeWhole() {
	name, content := w.name(), ""
	for n := range 30 {
		content += fmt.Sprintf("line %d\n", n+1)
	}
	w.turn(w.here, call("write", scripted.Args{"path": name, "content": content + fmt.Sprintln("agent", w.next())}))
}

func (w *world) send(id, text string) (*testbed.Session, string) {
	w.story = append(w.story, "  "+text)
	s := w.editor.Attach(id)
	reply := w.editor.Request(string(api.ChatSend), api.SendParams{SessionID: id, Text: text, Force: true, Unattended: true})
	var sent state.Sent
	if reply.Error == nil {
		require.NoError(w.t, json.Unmarshal(reply.Result, &sent))
	}
	return s, sent.ItemID
}

func (w *world) turn(id, text string) { w.finish(w.send(id, text)) }

func (w *world) finish(s *testbed.Session, itemID string) {
	if itemID == "" {
		return
	}
	items := s.AwaitIdle(itemID).Items
	for _, item := range items[max(0, len(items)-2):] {
		require.NotRegexp(w.t, "has a bug|could be put back|damaged|no longer kept", item.Text)
		w.story = append(w.story, fmt.Sprintf("    %.300q", item.Text))
	}
}

// choose sends a command with one of its picker's rows.
func (w *world) choose(command string) {
	choices := testbed.Call(w.editor.Editor, api.ChatComplete, api.CompleteParams{SessionID: w.here, Text: command}).Choices
	choices = slices.DeleteFunc(choices, func(c state.Choice) bool { return strings.HasPrefix(c.Label, "many/") })
	if len(choices) > 0 {
		w.turn(w.here, command+choices[w.chance.IntN(len(choices))].Text)
	}
}

func (w *world) apply() {
	w.turn(w.there, w.pick(w.edit(w.name()), w.edit("book"), shell(w.stampMany())))
	if w.chance.IntN(2) == 0 {
		w.turn(w.there, "/worktree update")
	}
	w.turn(w.there, "/worktree apply")
	if w.chance.IntN(3) == 0 { // Nobody here resolves a conflict.
		w.turn(w.there, "/worktree discard")
	}
}

// withMark returns a text with a line of the person's. In the notebook it is one that git strips.
func (w *world) withMark(name, text string) string {
	mark := fmt.Sprintf("mine %d.\n", w.next())
	if name == "book" {
		mark = "output " + mark
	}
	if strings.Contains(text, "\r\n") {
		mark = strings.ReplaceAll(mark, "\n", "\r\n")
	}
	lines := slices.Collect(strings.Lines(text))
	w.story = append(w.story, fmt.Sprintf("  %s gets %q", name, mark))
	return strings.Join(slices.Insert(lines, w.chance.IntN(len(lines)+1), mark), "")
}

func (w *world) typeMark() {
	name := w.name()
	if text, open := w.editor.open(w.Path(name)); open {
		w.editor.typeIn(w.Path(name), w.withMark(name, text))
	}
}

// replacing notes that the person saves over a file.
func (w *world) replacing(name string, save func() string) {
	content, _ := os.ReadFile(w.Path(name))
	delete(w.owed, digest(string(content)))
	w.owed[digest(save())] = name
	if mode, has := modes[name]; has { // A buffer may have outlived its file.
		require.NoError(w.t, os.Chmod(w.Path(name), mode))
	}
}

func (w *world) save() {
	w.typeMark()
	for _, path := range slices.Sorted(maps.Keys(w.editor.unsaved())) {
		name, _ := filepath.Rel(w.Dir, path)
		delete(w.owed, digest(w.editor.loaded(path))) // They have typed over that.
		w.replacing(name, func() string { return w.editor.save(path) })
	}
	w.editor.settle()
}

func (w *world) saveOutside() {
	name := w.name()
	if content, err := os.ReadFile(w.Path(name)); err == nil {
		w.replacing(name, func() string {
			text := w.withMark(name, string(content))
			w.Write(name, text)
			return text
		})
	}
}

// duringCommand runs the person's part between two halves of a command, which then waits for its end.
func (w *world) duringCommand(first, second string, meanwhile func()) (*testbed.Session, string) {
	gate := filepath.Join(w.Root, fmt.Sprint("gate", w.next()))
	require.NoError(w.t, syscall.Mkfifo(gate, 0o600))
	s, itemID := w.send(w.here, shell(fmt.Sprintf("%s; cat %s; %s", first, gate, second)))
	open, err := os.OpenFile(gate, os.O_WRONLY, 0) // It returns once the command reads.
	require.NoError(w.t, err)
	meanwhile()
	require.NoError(w.t, open.Close())
	return s, itemID
}

func (w *world) saveDuringCommand() {
	w.finish(w.duringCommand("true", w.command(), w.save))
}

func (w *world) killCommand() {
	first := w.command()
	for strings.Contains(first, "many") { // Nothing takes a command's half back.
		first = w.command()
	}
	w.duringCommand(first, "true", func() {
		if w.chance.IntN(2) == 0 {
			w.save()
		}
		w.kill()
	})
}

func (w *world) killWrite() {
	id, text := w.here, w.pick("/undo", "/undo", "/redo", w.edit(w.name()), "/worktree apply")
	if text == "/worktree apply" {
		id = w.there
	}
	if text == "/undo" || text == "/worktree apply" {
		w.turn(id, shell(w.stampMany()))
	}
	first := w.Read("many/1")
	s, _ := w.send(id, text)
	// The kill comes soon after the first of the many files changes, or at the end.
	for s.State().Session.Status != state.SessionIdle {
		if now, _ := os.ReadFile(w.Path("many/1")); string(now) != first || text[0] != '/' {
			break
		}
	}
	time.Sleep(time.Duration(w.chance.Int64N(int64(5 * time.Millisecond))))
	w.kill()
}

func (w *world) kill() {
	require.NoError(w.t, syscall.Kill(w.DaemonPID(), syscall.SIGKILL))
	w.editor.Exited()
	w.editor.connect(w.Bed)
	for _, id := range []string{w.here, w.there} {
		if items := w.editor.Attach(id).State().Items; len(items) > 0 && strings.Contains(items[len(items)-1].Text, "Put back") {
			w.counts["the restart after a kill"]++
		}
	}
}
