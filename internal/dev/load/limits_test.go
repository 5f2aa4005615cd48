package load

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/environ"
	"agentls/internal/base/rpc"
	"agentls/internal/base/settings"
	"agentls/server/api"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

const mib = 1 << 20

// assertRefused checks the words of a refusal, and what it costs: all that is allocated meanwhile, by the
// client too, and the depth of any stack. That bounds its time as well, on a machine of any speed.
func assertRefused(t *testing.T, words string, budget int, attempt func() string) {
	t.Helper()
	defer debug.SetMaxStack(debug.SetMaxStack(64 * mib)) // Past it, the test crashes.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refusal := attempt()
	runtime.ReadMemStats(&after)
	assert.Contains(t, refusal[:min(len(refusal), 1000)], words)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc)/mib, budget/mib, "MiB allocated for %q", words)
}

func (c *client) refusal(method string, params any) string {
	_, err := c.conn.Call(context.Background(), method, params, new(jsontext.Value))
	return fmt.Sprint(err)
}

func TestFramesPastALimit(t *testing.T) {
	r := newRig(t)
	deep := strings.Repeat("[", mib)
	for words, input := range map[string]string{
		"over the limit of 64 MiB": fmt.Sprintf("Content-Length: %d\r\n\r\n", rpc.MaxFrame+1),
		"a Content-Length header":  strings.Repeat("x", 8<<10),
		"nests deeper than 10,000": fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(deep), deep),
	} {
		assertRefused(t, words, 16*mib, func() string {
			conn := r.dial()
			defer conn.Close()
			_, err := io.WriteString(conn, input)
			require.NoError(t, err)
			answer, _, err := rpc.NewStream(conn).Read(t.Context())
			require.NoError(t, err)
			return string(jsonrpc2.AppendMessage(nil, answer))
		})
	}
}

func TestPromptsPastALimit(t *testing.T) {
	c := newRig(t).connect()
	id := call(c, api.SessionNew, api.NewParams{}).Session.ID
	for words, fields := range map[string]string{
		"over 8 MiB; save it as a file": `"text":"` + strings.Repeat("x", 8*mib+1) + `"`,
		"up to 100 attachments":         `"text":"x","attachments":[` + strings.Repeat(`{"text":"x"},`, 100) + `{"text":"x"}]`,
		"24 MiB of them; remove some":   `"text":"x","attachments":[{"data":"` + strings.Repeat("x", 24*mib+1) + `"}]`,
		"over 250,000 values":           `"text":"x","attachments":[` + strings.Repeat(`{},`, mib) + `{}]`,
	} {
		params := jsontext.Value(`{"sessionId":"` + id + `",` + fields + `}`)
		assertRefused(t, words, 16*len(params)+2*mib, func() string { return c.refusal(string(api.ChatSend), params) })
	}
	assert.Empty(t, call(c, api.SessionAttach, api.AttachParams{SessionID: id}).Items)
}

func TestAFileOverTheLimitIsNotRead(t *testing.T) {
	files := workspace.NewHub().Open(t.TempDir(), nil)
	path := files.Resolve("huge")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, workspace.MaxFileSize+1))
	edit := workspace.Edit{Path: files.Resolve("new"), After: make([]byte, workspace.MaxFileSize+1), Created: true}
	assertRefused(t, "cannot read huge: it is larger than 16 MiB", mib, func() string {
		_, err := files.Read(path)
		return fmt.Sprint(err)
	})
	assertRefused(t, "it is larger than 16 MiB", mib, func() string {
		_, _, err := files.Fit(edit)
		return fmt.Sprint(err)
	})
}

func TestSettingsPastALimit(t *testing.T) {
	const deep = 400_000
	for _, test := range []struct{ name, text, words string }{
		{"config.toml", strings.Repeat("#", mib+1), "at most 1 MiB"},
		{"config.toml", "a = " + strings.Repeat("[", deep), "could nest too deeply"},
		{"config.toml", "a = " + strings.Repeat("{a=", deep/2), "could nest too deeply"},
		{"config.toml", strings.Repeat("a.", deep) + "a = 1", "could nest too deeply"},
		{"config.json", strings.Repeat("[", deep), "max depth"},
		{"config.yaml", strings.Repeat("[", deep), "max depth"},
	} {
		env := environ.Env{"XDG_CONFIG_HOME=" + t.TempDir()}
		require.NoError(t, os.Mkdir(env.ConfigDir(), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(env.ConfigDir(), test.name), []byte(test.text), 0o600))
		assertRefused(t, test.words, 64*mib, func() string {
			_, err := settings.Load(env, settings.Folder{})
			return fmt.Sprint(err)
		})
	}
}

func TestACommandThatNestsTooDeeplyIsAskedAbout(t *testing.T) {
	rules := policy.Rules{Root: t.TempDir(), Mode: state.ModeAsk, Allow: []string{"shell(echo *)"}}
	for _, opening := range []string{"( ", "{ ", "echo $(", "echo ${a:-", "$(( ", "if "} {
		line := strings.Repeat(opening, 120_000/len(opening))
		assertRefused(t, "nests too deeply", 32*mib, func() string {
			verdict := rules.Judge(policy.Action{Kind: policy.Shell, Target: line})
			assert.Equal(t, policy.Ask, verdict.Decision, opening)
			return verdict.Reason
		})
	}
}
