package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

const inlineCompletion = "textDocument/inlineCompletion"

// typist is a plain editor that counts in UTF-16.
type typist struct {
	*testbed.Editor
	t   testing.TB
	bed *testbed.Bed
}

func newTypist(t testing.TB, bed *testbed.Bed, dynamic bool) (_ typist, capabilities gjson.Result) {
	e := bed.Serve()
	for _, method := range []string{"client/registerCapability", "client/unregisterCapability"} {
		e.Handle(method, func(json.RawMessage) any { return nil })
	}
	able := testbed.Object{"inlineCompletion": testbed.Object{"dynamicRegistration": dynamic}}
	return typist{e, t, bed}, gjson.GetBytes(e.Initialize(testbed.Object{"textDocument": able}), "capabilities")
}

func (e typist) document(name string) testbed.Object {
	if strings.Contains(name, ":") {
		return testbed.Object{"uri": name}
	}
	return testbed.Object{"uri": uri.File(e.bed.Path(name))}
}

// at opens a text in which ‸ is the cursor, and returns the params that ask there.
func (e typist) at(name, text string) testbed.Object {
	before, after, _ := strings.Cut(text, "‸")
	document := e.document(name)
	document["text"] = before + after
	e.Notify("textDocument/didOpen", testbed.Object{"textDocument": document})
	column := len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))
	return testbed.Object{
		"textDocument": e.document(name), "context": testbed.Object{"triggerKind": 2},
		"position": testbed.Object{"line": strings.Count(before, "\n"), "character": column},
	}
}

func (e typist) items(params testbed.Object) gjson.Result {
	e.t.Helper()
	reply := e.Request(inlineCompletion, params)
	require.Nil(e.t, reply.Error)
	items := gjson.GetBytes(reply.Result, "items")
	require.True(e.t, items.IsArray(), "%s", reply.Result)
	return items
}

func (e typist) suggest(name, text string) string {
	e.t.Helper()
	return e.items(e.at(name, text)).Get("0.insertText").Str
}

// configure changes the user's settings as if in this editor.
func (e typist) configure(toml string) {
	e.bed.Configure(toml)
	e.Notify("textDocument/didSave", testbed.Object{"textDocument": e.document("config.toml")})
}

func (e typist) await(method, words string) {
	e.t.Helper()
	e.Await(method+" "+words, func(m testbed.Message) bool {
		return m.Method == method && strings.Contains(string(m.Params), words)
	})
}

func filler(t testing.TB, text string) *scripted.Filler {
	return scripted.ServeFiller(t, "", func(scripted.Gap) scripted.Reply { return scripted.Say(text) })
}

func completing(model, url string) string {
	provider, _, _ := strings.Cut(model, "/")
	return fmt.Sprintf("completion.model = %q\nproviders.%s.base_url = %q\n", model, provider, url)
}

func TestCompletionIsOffUntilThePersonsOwnSettingsNameAModel(t *testing.T) {
	t.Parallel()
	bed, model := testbed.New(t), filler(t, "1")
	bed.Write(".agentls/config.toml", completing("llamacpp/coder", model.URL))
	fixed, capabilities := newTypist(t, bed, false)
	assert.False(t, capabilities.Get("inlineCompletionProvider").Exists())
	assert.Empty(t, fixed.suggest("a.py", "x = ‸"))
	assert.Contains(t, bed.Run("doctor").Stdout, "inline completion is off")

	own := filler(t, "2")
	e, _ := newTypist(t, bed, true)
	e.configure(completing("llamacpp/coder", own.URL))
	e.await("client/registerCapability", inlineCompletion)
	assert.Equal(t, "2", e.suggest("a.py", "x = ‸"))
	assert.Empty(t, model.Gaps(), "the project is not trusted")
	_, capabilities = newTypist(t, bed, false)
	assert.True(t, capabilities.Get("inlineCompletionProvider").Bool())
	assert.Contains(t, bed.Run("doctor").Stdout, "inline completion asks llamacpp/coder")

	e.configure("")
	e.await("client/unregisterCapability", inlineCompletion)
	assert.Empty(t, e.suggest("a.py", "x = ‸"))
}

func TestCompletionSpeaksEachAPIAndTellsEachFault(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	model := scripted.ServeFiller(t, testbed.Key, func(scripted.Gap) scripted.Reply {
		return scripted.Reply{Text: "one\ntwo\nthr", Truncated: true}
	})
	bed.Setenv("LLAMA_API_KEY", testbed.Key)
	bed.Setenv("MISTRAL_API_KEY", testbed.Key)
	e, _ := newTypist(t, bed, false)
	for provider, path := range map[string]string{
		"llamacpp": "/infill", "ollama": "/api/generate", "mistral": "/v1/fim/completions",
	} {
		more := fmt.Sprintf("providers.%s.api_key_env = 'LLAMA_API_KEY'\ncompletion.api = %[1]q", provider)
		e.configure(completing(provider+"/coder", model.URL) + more)
		assert.Equal(t, "one\ntwo", e.suggest("a.py", "a‸"), provider)
		assert.Equal(t, "one\ntwo", e.suggest("a.py", "‸\nb"), provider)
		assert.Equal(t, "one", e.suggest("a.py", "\ufeffa\r\n😀(‸)\r\n"), provider)
		last := model.Gaps()[len(model.Gaps())-1]
		assert.Equal(t, []string{path, "a\n😀(", ")\n"}, []string{last.Path, last.Before, last.After})

		e.configure(completing(provider+"/"+scripted.Model, model.URL) + more)
		assert.Empty(t, e.suggest("a.py", "a‸"))
		e.await("window/showMessage", provider+"/scripted cannot fill in the middle of a text. Set completion.model")
	}
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()
	for settings, want := range map[string]string{
		completing("llamacpp/coder", down.URL):   "Cannot reach llamacpp at " + down.URL,
		completing("ollama/coder", model.URL):    "ollama needs an API key",
		"completion.model = 'codestral/coder'":   "Codestral needs an API key. Set CODESTRAL_API_KEY",
		"completion.model = 'openai/gpt'":        "OpenAI is not known to fill in the middle",
		"completion.model = 'qwen2.5-coder'":     "completion.model must be written as provider/model",
		completing("codestral/coder", model.URL): "codestral needs an API key",
	} {
		e.configure(settings)
		assert.Empty(t, e.suggest("a.py", "b‸"))
		e.await("window/showMessage", want)
	}
	e.configure("completion.model = 'codestral/coder'")
	assert.Contains(t, bed.Run("doctor").Stdout, "no inline completion: Codestral needs an API key")
}

func TestCompletionSendsNoSecretAndNoDeniedFile(t *testing.T) {
	t.Parallel()
	const password, later = "Zq8vLm3Xw9Rt5Kp2Yh7N", "Hb4nWc6Ty1Uj8Ms3Qe5D"
	bed, model := testbed.New(t), filler(t, "1")
	bed.Configure(completing("llamacpp/coder", model.URL) + "mode = 'auto'\n" +
		"permissions = {deny = ['read(denied/**)'], ask = ['read(asked.py)'], allow = ['read(.env)', 'read(/**)']}")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./claude.py)"]}}`)
	bed.Write(".agentls/config.toml", "permissions.deny = ['read(project.py)']")
	bed.Write(".env", "DB_PASSWORD="+password+"\n")
	outside := filepath.Join(bed.Root, "other", "a.py")
	bed.Write(outside, "")
	bed.Write("denied/a.py", "")
	for link, target := range map[string]string{"env.py": ".env", "in.py": "denied/a.py", "out.py": outside} {
		require.NoError(t, os.Symlink(target, bed.Path(link)))
	}
	e, _ := newTypist(t, bed, false)
	for _, name := range []string{
		".env", "new/.env.local", "denied/a.py", "DENIED/b.py", "asked.py", "claude.py", "project.py", "env.py", "in.py",
		"out.py", outside, "../home/.aws/credentials", "untitled:Untitled-1", "agentls://composer/1",
	} {
		assert.Empty(t, e.suggest(name, "x = ‸"), name)
	}
	assert.Empty(t, e.suggest("a.py", "p = '"+password[:9]+"‸"+password[9:]+"'"))
	assert.Empty(t, model.Gaps())

	bed.Write(".env", "API_TOKEN="+later+"\n")
	e.Notify("textDocument/didSave", testbed.Object{"textDocument": e.document(".env")})
	assert.Equal(t, "1", e.suggest("a.py", "p = '"+password+"'\nx = ‸\nt = '"+later+"'"))
	gap := model.Gaps()[0]
	assert.Equal(t, "p = '[secret: DB_PASSWORD]'\nx = \nt = '[secret: API_TOKEN]'", gap.Before+gap.After)

	folders := []testbed.Object{{"uri": uri.File(filepath.Dir(outside)), "name": "other"}}
	for _, change := range [][2]string{{"added", "1"}, {"removed", ""}} {
		e.Notify("workspace/didChangeWorkspaceFolders", testbed.Object{"event": testbed.Object{change[0]: folders}})
		assert.Equal(t, change[1], e.suggest(outside, "x = ‸"), change[0])
	}
}

func TestCompletionOnTheWire(t *testing.T) {
	t.Parallel()
	bed, held := testbed.New(t), make(chan scripted.Gap, 1)
	model := scripted.ServeFiller(t, "", func(gap scripted.Gap) scripted.Reply {
		if gap.Before == "slow" {
			held <- gap
			<-gap.Left
		}
		return scripted.Say("intln(x);")
	})
	bed.Configure(completing("llamacpp/coder", model.URL))
	e, _ := newTypist(t, bed, false)
	span := func(start, end int) string {
		return fmt.Sprintf(`{"start":{"line":0,"character":%d},"end":{"line":0,"character":%d}}`, start, end)
	}
	selecting := func(entry string) gjson.Result {
		params := e.at("a.go", "😀.Pr‸")
		selected := testbed.Object{"text": entry, "range": json.RawMessage(span(3, 5))}
		params["context"] = testbed.Object{"triggerKind": 2, "selectedCompletionInfo": selected}
		return e.items(params)
	}
	assert.JSONEq(t, `[{"insertText":"Println(x);","range":`+span(3, 5)+`}]`, selecting("Println").Raw)
	assert.Empty(t, selecting("Printf").Array())
	assert.JSONEq(t, `[{"insertText":"x);","range":`+span(11, 12)+`}]`, e.items(e.at("a.go", "😀.Println(‸)")).Raw)
	assert.Len(t, model.Gaps(), 1)

	id := e.Post(inlineCompletion, e.at("a.go", "slow‸"))
	gap := <-held
	e.Notify("$/cancelRequest", testbed.Object{"id": id})
	require.NotNil(t, e.Reply(id).Error)
	assert.Equal(t, -32800, e.Reply(id).Error.Code)
	<-gap.Left
}
