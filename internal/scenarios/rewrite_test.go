package scenarios

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/scripted"
	"agentls/internal/testbed"
	"agentls/server/api"
)

func TestAnInlineRewriteStoresNoPlaceholder(t *testing.T) {
	const placeholder = "// ... rest of the code unchanged ..."
	bed := testbed.New(t)
	bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("one()\n" + placeholder) })
	bed.Write("a.js", "a()\nb()\nc()\n")
	editor := bed.Serve()
	editor.Initialize(testbed.Object{"workspace": testbed.Object{"applyEdit": true}})
	editor.Handle("workspace/applyEdit", func(json.RawMessage) any { return testbed.Object{"applied": true} })
	uri := "file://" + bed.Path("a.js")
	editor.Notify("textDocument/didOpen", testbed.Object{
		"textDocument": testbed.Object{"uri": uri, "languageId": "javascript", "version": 1, "text": bed.Read("a.js")},
	})
	rewrite := func(instruction string) testbed.Message {
		return editor.Request(string(api.EditorRewrite), api.RewriteParams{URI: uri, Range: api.Range{End: api.Position{Line: 3}}, Instruction: instruction})
	}
	require.Contains(t, rewrite("rename a").Error.Message, "a placeholder")
	assert.Nil(t, rewrite("keep one call, then put "+placeholder).Error)
}
