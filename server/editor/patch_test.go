package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestAPatchGoesIntoUnsavedWorkAndNeverDeletesIt(t *testing.T) {
	patch := func(body string) scripted.Reply {
		return scripted.Use("apply_patch", args{"input": "*** Begin Patch\n" + body + "*** End Patch"})
	}
	bed := testbed.New(t)
	bed.Write("b.go", "b\n")
	model := bed.Model(scripted.List(
		patch("*** Update File: a.go\n-one\n+1\n mine\n*** Update File: b.go\n-b\n+B\n"),
		patch("*** Delete File: a.go\n"), done))
	saved := open(t, bed, withPlugin(), "b.go", "b\n")
	typed := unsaved(t, bed, withPlugin())
	typed.NewSession(auto).Turn("go")

	assert.Equal(t, []string{"one\n", "1\nmine\n"}, []string{bed.Read("a.go"), typed.Text()})
	assert.Equal(t, []string{"B\n", "B\n"}, []string{bed.Read("b.go"), saved.Text()})
	assert.Contains(t, told(model, 1), "The disk differs")
	assert.Contains(t, told(model, 2), "it has unsaved changes")
}
