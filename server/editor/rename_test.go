package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestARenameGoesIntoAnUnsavedBuffer(t *testing.T) {
	bed := testbed.New(t)
	bed.UseLanguageServers()
	bed.Write("a.py", "def add(): ...\n")
	bed.Write("b.py", "from a import add\n")
	rename := scripted.Use("lookup", args{"operation": "rename", "name": "add", "new_name": "plus"})
	bed.Model(scripted.List(rename, scripted.Say("Done.")))
	b := open(t, bed, plain(), "b.py", "from a import add\n")
	b.Type(span(0, 17, 17), "\nadd()")
	b.NewSession(api.NewParams{Mode: state.ModeAuto}).Turn("go")

	assert.Equal(t, "from a import plus\nplus()\n", b.Text())
	assert.Equal(t, "from a import add\n", bed.Read("b.py"), "only the person saves their changes")
	assert.Equal(t, "def plus(): ...\n", bed.Read("a.py"))
}
