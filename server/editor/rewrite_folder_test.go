package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

func TestARewriteWithNoSessionHasTheRepositorysRulesAndModel(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Say("new")))
	bed.Setenv("AGENTLS_MODEL", "")
	bed.Configure("model = 'nowhere/none'")
	bed.Write(".git/HEAD", "")
	bed.Write(".agentls/config.toml", "model = 'openai/"+scripted.Model+"'\npermissions.deny = ['read(sub/b.go)']")
	bed.Write("sub/a.go", source)
	bed.Write("sub/b.go", source)
	require.Zero(t, bed.Run("trust").Code)
	bed.Dir = bed.Path("sub")
	bed.Setenv("PWD", bed.Dir)

	denied := open(t, bed, withPlugin(), "b.go", source)
	assert.Equal(t, problem.Forbidden, testbed.Refused(denied.Editor, api.EditorRewrite, rewriteOld(denied)).Reason)
	assert.Empty(t, model.Requests())
	free := open(t, bed, withPlugin(), "a.go", source)
	assert.Nil(t, free.Reply(free.Post(string(api.EditorRewrite), rewriteOld(free))).Error)
	assert.Contains(t, free.Text(), "new")
}
