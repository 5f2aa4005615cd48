package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestAWriteThatWouldDamageAFileIsRefused(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path("a.py"), "one\ntwo\n")
	r.write(r.path("latin"), "caf\xe9\none\n")
	w := r.open()
	w.send("/mode edit")
	write := func(path, content string) string {
		return w.turn(`call fs/write_text_file {"path":"` + path + `","content":"` + content + `"}`)
	}
	assert.Contains(t, write("a.py", `1\n# ... rest of the file unchanged ...\n`), "a placeholder")
	assert.Contains(t, write("latin", `caf\ufffd\nné\n`), "not UTF-8")
	write("latin", `caf\ufffd\n1\n`)
	assert.Equal(t, "caf\xe9\n1\n", r.read("latin"))

	w.turn(`call fs/read_text_file {"path":"a.py"}`)
	r.write(r.path("a.py"), "one\nsaved\ntwo\n")
	assert.Contains(t, write("a.py", `1\ntwo\n`), "it has changed since you read it")
	write("a.py", `1\nsaved\ntwo\n`)
	write("a.py", `uno\nsaved\ntwo\n`)
	assert.Equal(t, "uno\nsaved\ntwo\n", r.read("a.py"), "the agent may go over its own lines, and keep the person's")
}

func TestAnAgentThatWritesTheDiskItselfIsRefusedLeave(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path("a.py"), "one\ntwo\n")
	w := r.open()
	w.send("/mode edit")
	const read = `update {"sessionUpdate":"tool_call","toolCallId":"r","title":"Read","kind":"read","status":"completed",` +
		`"locations":[{"path":"a.py"}]}`
	write := askFor(`"kind":"edit","rawInput":{"content":"mine"},"content":[{"type":"diff","path":"a.py","newText":"mine\n"}]`)
	edit := askFor(`"kind":"edit","content":[{"type":"diff","path":"a.py","oldText":"saved","newText":"changed"}]`)

	w.turn(read)
	r.write(r.path("a.py"), "one\nsaved\ntwo\n")
	w.send(write, write)
	items := w.finish()
	assert.Equal(t, state.ItemFailed, toolsOf(items)[0].Status)
	assert.Contains(t, textOf(items, state.ItemAssistant), `"no"`)
	assert.Contains(t, textOf(items, state.ItemAssistant), "heard: agentls refused an edit. a.py is unchanged: it has changed")
	assert.Contains(t, w.turn(edit), `"once"`, "to quote a line is to know it")

	w.turn(read)
	assert.Contains(t, w.turn(write), `"once"`)
}
