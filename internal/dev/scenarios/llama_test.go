package scenarios

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// TestLlamaServer runs when AGENTLS_TEST_GGUF names a model. For one whose chat
// template has no tools, AGENTLS_TEST_TEMPLATE can name testdata/tools.jinja.
func TestLlamaServer(t *testing.T) {
	gguf := os.Getenv("AGENTLS_TEST_GGUF")
	if gguf == "" {
		t.Skip("AGENTLS_TEST_GGUF names no model")
	}
	bed := testbed.New(t)
	origin := startLlama(t, gguf)
	for _, variable := range []string{"LLAMACPP_BASE_URL", "LMSTUDIO_BASE_URL", "OLLAMA_HOST"} {
		bed.Setenv(variable, origin)
	}
	bed.Setenv("LLAMA_API_KEY", testbed.Key)
	bed.Write("colour.txt", "The secret colour is turquoise.\n")
	session := bed.Editor().NewSession(api.NewParams{})

	options := testbed.Call(session.Editor, api.SetupOptions, api.SessionParams{SessionID: session.ID}).Options
	i := slices.IndexFunc(options, func(o state.SetupOption) bool { return o.Label == "llamacpp/small" })
	require.GreaterOrEqual(t, i, 0, "the first run must offer the server's model: %v", options)
	testbed.Call(session.Editor, api.SetupChoose, api.SetupChooseParams{SessionID: session.ID, SetupChoice: state.SetupChoice{OptionID: options[i].ID}})

	prompt := session.Send("Use the read tool on colour.txt, then tell me the secret colour.")
	assert.Eventually(t, func() bool {
		now := session.State()
		return now.ItemIndex(prompt) >= 0 && now.Session.Status != state.SessionRunning
	}, 8*time.Minute, time.Second, "a model on a CPU is slow, but not this slow")
	final := session.State()
	t.Logf("\n%susage: %+v", transcript(final), final.Session.Usage)
	assert.Contains(t, transcript(final), "\nread colour.txt:")
	assert.Regexp(t, "\nassistant: .*turquoise", transcript(final))
	assert.NotContains(t, transcript(final), "notice")
	assert.EqualValues(t, 4096, final.Session.Usage.ContextWindow)
	assert.Positive(t, final.Session.Usage.CachedTokens, "the second request must start as the first did")

	tooLong := bed.Pipe(strings.Repeat("word ", 10_000), "run", "count these")
	t.Log(tooLong.Stderr)
	assert.Contains(t, tooLong.Stderr, "too long for llamacpp/small")

	bed.Setenv("LLAMA_API_KEY", "wrong")
	wrongKey := bed.Run("run", "hello")
	t.Log(wrongKey.Stderr)
	assert.Contains(t, wrongKey.Stderr, "llamacpp rejected the API key. Set LLAMA_API_KEY")
}

// startLlama returns the origin of a llama-server that has loaded the model.
func startLlama(t *testing.T, gguf string) string {
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	require.NoError(t, free.Close())

	server := exec.CommandContext(t.Context(), testbed.Need(t, "llama-server"), "--offline", "--jinja", "--model", gguf, "--alias", "small",
		"--port", fmt.Sprint(port), "--api-key", testbed.Key, "--ctx-size", "4096", "--parallel", "1", "--predict", "120", "--temp", "0")
	if template := os.Getenv("AGENTLS_TEST_TEMPLATE"); template != "" {
		server.Args = append(server.Args, "--chat-template-file", template)
	}
	var log strings.Builder
	server.Env, server.Stderr = []string{"HOME=" + t.TempDir()}, &log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // the test's context has ended it
		if t.Failed() {
			t.Log(log.String())
		}
	})

	origin := fmt.Sprint("http://127.0.0.1:", port)
	require.Eventually(t, func() bool {
		response, err := http.Get(origin + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, testbed.Patience, 100*time.Millisecond, "llama-server did not start")
	return origin
}
