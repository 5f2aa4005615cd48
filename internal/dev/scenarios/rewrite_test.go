package scenarios

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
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

func TestAnInlineRewriteNeitherSendsNorLosesASecret(t *testing.T) {
	const line = "KEY=[secret: KEY]\n"
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Say("PORT=2\n"+line), scripted.Say("PORT=2\n# "+line)))
	editor := bed.Serve()
	editor.Initialize(testbed.Object{"workspace": testbed.Object{"applyEdit": true}})
	applied := make(chan string, 1)
	editor.Handle("workspace/applyEdit", func(params json.RawMessage) any {
		applied <- string(params)
		return testbed.Object{"applied": true}
	})
	for _, name := range []string{".env", ".pgpass"} {
		editor.Notify("textDocument/didOpen", testbed.Object{"textDocument": testbed.Object{
			"uri": "file://" + bed.Path(name), "languageId": "sh", "version": 1, "text": "PORT=1\nKEY=dummy0one1\nTOKEN=dummy0two2\n",
		}})
	}
	rewrite := func(name string, end api.Position) testbed.Message {
		return editor.Request(string(api.EditorRewrite), api.RewriteParams{URI: "file://" + bed.Path(name), Range: api.Range{End: end}, Instruction: "port 2"})
	}
	require.Nil(t, rewrite(".env", api.Position{Line: 2}).Error)
	assert.NotContains(t, <-applied, "[secret")
	assert.Contains(t, rewrite(".env", api.Position{Line: 2}).Error.Message, "a mask in place of a secret")
	assert.Contains(t, rewrite(".env", api.Position{Line: 1, Character: 8}).Error.Message, "inside a secret")
	assert.Contains(t, rewrite(".pgpass", api.Position{Line: 1}).Error.Message, "may hold secrets")
	require.Len(t, model.Requests(), 2)
	assert.Contains(t, model.Requests()[0].Last().Text, line+"</selection>TOKEN=[secret: TOKEN]")
}
