package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// writer is a session whose model does what the test tells it, one reply of calls in a turn.
type writer struct {
	*testbed.Session
	bed     *testbed.Bed
	model   *scripted.Server
	replies chan scripted.Reply
}

func newWriter(t *testing.T) *writer {
	w := &writer{bed: testbed.New(t), replies: make(chan scripted.Reply, 1)}
	w.model = w.bed.Model(func(scripted.Request) scripted.Reply {
		select {
		case reply := <-w.replies:
			return reply
		default:
			return scripted.Say("ok")
		}
	})
	w.Session = w.bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeEdit})
	return w
}

// do returns what the model is told of the last call.
func (w *writer) do(calls ...scripted.Call) string {
	w.replies <- scripted.Reply{Calls: calls}
	w.Turn("go")
	requests := w.model.Requests()
	return requests[len(requests)-1].Last().Text
}

func (w *writer) call(name string, args scripted.Args) string {
	return w.do(scripted.NewCall(name, args))
}

func writeA(content string) scripted.Call {
	return scripted.NewCall("write", scripted.Args{"path": "a", "content": content})
}

var readA = scripted.NewCall("read", scripted.Args{"path": "a"})

func TestAWriteNeverGoesOverUnseenText(t *testing.T) {
	w := newWriter(t)
	w.bed.Write("a", "one\ntwo\nthree\n")
	assert.Contains(t, w.do(writeA("mine\n")), "a is unchanged: it holds text that you have not seen")
	assert.Contains(t, w.do(readA, writeA("mine\n")), "have not seen", "the model wrote this before it had the text")

	w.bed.Write("a", "one\ntwo\nsaved\nthree\n")
	assert.Contains(t, w.do(writeA("mine\n")), "it has changed since you saw it; read it first")
	w.call("edit", scripted.Args{"path": "a", "old": "one", "new": "1"})
	assert.Contains(t, w.do(writeA("mine\n")), "is unchanged", "an edit shows nothing of the other lines")

	w.call("read", scripted.Args{"path": "a", "limit": 2})
	w.call("edit", scripted.Args{"path": "a", "old": "two", "new": "2\n2b"})
	assert.Contains(t, w.do(writeA("mine\n")), "only part of it; read what you lack, from line 4")
	assert.Equal(t, "1\n2\n2b\nsaved\nthree\n", w.bed.Read("a"))

	w.call("read", scripted.Args{"path": "a", "offset": 4})
	w.do(writeA("mine\n"), scripted.NewCall("edit", scripted.Args{"path": "a", "old": "mine", "new": "ours"}), writeA("last\n"))
	assert.Equal(t, "last\n", w.bed.Read("a"))
}

func TestWhatIsSeenLastsAsLongAsTheHistory(t *testing.T) {
	for command, want := range map[string]string{"": "mine\n", "/clear": "theirs\n", "/compact": "theirs\n", "/undo": "theirs\n"} {
		t.Run("after "+command, func(t *testing.T) {
			w := newWriter(t)
			w.bed.Write("a", "theirs\n")
			w.Turn("hello")
			w.Turn("look at @a")
			if command == "/undo" {
				testbed.Call(w.Editor, api.SessionUndo, api.SessionParams{SessionID: w.ID})
			} else if command != "" {
				w.Turn(command)
			}
			w.Editor.Close()
			w.Session = w.bed.Editor("--standalone").Attach(w.ID)
			w.do(writeA("mine\n"))
			assert.Equal(t, want, w.bed.Read("a"))
		})
	}
}

func TestAnyLineCanBeReadWhole(t *testing.T) {
	w := newWriter(t)
	short, long := strings.Repeat("é", 1500), strings.Repeat("é", 30_000)
	w.bed.Write("a", short+"\n"+long+"\n")
	assert.Contains(t, w.do(readA), "Long lines are cut, first line 1. To see one whole, read it alone")
	assert.Contains(t, w.call("read", scripted.Args{"path": "a", "limit": 1}), "1\t"+short+"\n")

	start := w.call("read", scripted.Args{"path": "a", "offset": 2, "limit": 1})
	require.Contains(t, start, "Read on with offset 2 and column 45901.")
	assert.Contains(t, w.do(writeA("mine\n")), "from line 2")
	rest := w.call("read", scripted.Args{"path": "a", "offset": 2, "column": 45901})
	assert.Equal(t, 30_000, strings.Count(start+rest, "é"))

	clipped, _, _ := strings.Cut(strings.TrimPrefix(start, "2\t"), "\n")
	assert.Contains(t, w.do(writeA(clipped)), "a mark for text that was not shown")
	assert.Contains(t, w.do(writeA("mine\n")), "Edited a")
}
