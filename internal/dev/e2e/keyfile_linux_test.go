package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/keyfile"
	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// keyless takes the key away, and returns the file that would hold it.
func (w *world) keyless() string {
	w.Env = w.Env.Without("OPENAI_API_KEY")
	return string(keyfile.Of(w.Env, "openai "+w.model.Origin))
}

func TestAKeyInAPrivateFile(t *testing.T) {
	w := newWorld(t, say("let in"), say("let in again"))
	file := w.keyless()
	w.Setenv("AGENTLS_LOG", "trace")
	assertFails(t, w.Pipe("sk-first-try\n", "auth", "login", "openai"), 1, "no system keyring", file, "add --file")
	assert.NoDirExists(t, filepath.Dir(file))

	assert.Contains(t, w.Pipe("sk-first-try\n", "auth", "login", "openai", "--file").Stdout, "Saved the key in "+file)
	require.NoError(t, os.Chmod(file, 0o644))
	assert.Contains(t, w.Run("doctor").Stdout, "is open to other users")
	assert.Contains(t, w.Pipe(testbed.Key+"\r\n", "auth", "login", "openai").Stdout, file, "it is replaced unasked")
	for path, mode := range map[string]os.FileMode{file: 0o600, filepath.Dir(file): 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
	assert.Contains(t, w.Run("auth", "list").Stdout, "key from "+file)
	assert.Contains(t, strings.Join(strings.Fields(w.Run("doctor").Stdout), " "), "openai has a key from "+file)
	assert.Equal(t, testbed.Result{Stdout: "let in\n"}, w.Run("run", "hi"))
	assert.Len(t, w.grep(testbed.Key), 1, "no other file has it")

	w.Write(file, "\ufeff"+testbed.Key+"\r\n\r\n")
	assert.Equal(t, testbed.Result{Stdout: "let in again\n"}, w.Run("run", "hi"))
	w.Write(file, "\n")
	assertFails(t, w.Run("run", "hi"), 1, file, "it is empty")

	assert.Equal(t, "Removed "+file+".\n", w.Run("auth", "logout", "openai").Stdout)
	assert.NoFileExists(t, file)
}

func TestAKeysFileIsSecretToAgents(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t)
	files := filepath.Join(w.Env.DataDir(), keyfile.Folder)
	w.Write("print.sh", "cat "+files+"/*")
	prints, done := shell("sh print.sh"), say("Done.")
	w.model = w.Model(scripted.List(readFile(filepath.Join(files, "gemini")), done, prints, done, prints, done))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	require.NoError(t, keyfile.Of(w.Env, "gemini").Write("a-key-of-no-known-form"))

	w.Run("run", "--mode=auto", "read it")
	assert.Contains(t, w.told(), "may hold secrets")
	w.Run("run", "--mode=edit", "print it")
	assert.Contains(t, w.told(), "No such file", "the sandbox hides it")
	w.Run("run", "--mode=auto", "print it")
	assert.Equal(t, "[secret: API_KEY]\n", w.told(), "an unconfined command's output is masked")
}

func TestAPromptFromBeforeSetUpRunsAfterIt(t *testing.T) {
	w := newWorld(t, say("At last."))
	file := w.keyless()
	w.Env = w.Env.Without("AGENTLS_MODEL", "OPENAI_BASE_URL")
	w.Configure("[providers.lab]\nbase_url = '" + w.model.URL + "'\nmodels = [{id = 'scripted'}]\n")
	file = strings.Replace(file, "openai", "lab", 1)
	w.Write("a.txt", "the file's text")
	s := w.session()
	option := func(detail string) string {
		options := testbed.Call(s.Editor, api.SetupOptions, params(s)).Options
		i := slices.IndexFunc(options, func(o state.SetupOption) bool {
			return strings.HasPrefix(o.Label, "lab at 127.0.0.1:") && o.Detail == detail
		})
		require.GreaterOrEqual(t, i, 0, options)
		return options[i].ID
	}
	failed := s.AwaitIdle(testbed.Call(s.Editor, api.ChatSend, api.SendParams{
		SessionID: s.ID, Text: "explain @a.txt", DraftSeq: new(int64(1)),
	}).ItemID)
	assert.NotContains(t, failed.Session.Warnings[0].Message, "--model")
	draft(s, 2, "half a thought")

	choice := api.SetupChooseParams{SessionID: s.ID}
	choice.OptionID, choice.Key = option("enter an API key"), testbed.Key
	offer := testbed.Refused(s.Editor, api.SetupChoose, choice)
	assert.Equal(t, problem.NoKeyring, offer.Reason)
	assert.Contains(t, offer.Message, file)
	assert.NoFileExists(t, file)

	choice.InFile = true
	testbed.Call(s.Editor, api.SetupChoose, choice)
	now := s.Await("the reply", func(now state.Snapshot) bool {
		return last(now).Text == "At last." && now.Session.Status == state.SessionIdle
	})
	assert.Contains(t, strings.Join(outline(now), "\n"), "Saved the key in "+file)
	assert.Equal(t, "half a thought", now.Draft.Text)
	require.Len(t, w.model.Requests()[0].Messages, 1, "the prompt is sent once")
	assert.Regexp(t, `(?s)the file's text.*explain @a.txt$`, w.told())

	choice.OptionID = option("replace the key in " + file)
	testbed.Call(s.Editor, api.SetupChoose, choice)
	choice.OptionID = option("remove the key in " + file)
	testbed.Call(s.Editor, api.SetupChoose, choice)
	assert.NoFileExists(t, file)
	assert.Len(t, w.model.Requests(), 1)
}

func TestAPromptFromBeforeSetUpRunsOnceAModelIsNamed(t *testing.T) {
	w := newWorld(t, say("At last."))
	w.Env = w.Env.Without("AGENTLS_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")
	w.Configure("[providers.lab]\nbase_url = '" + w.model.URL + "'\napi_key_env = 'LAB_KEY'\n")
	w.Setenv("LAB_KEY", testbed.Key)
	chat := w.Serve()
	capabilities := api.Capabilities{Version: api.Version, Views: true}
	chat.Initialize(object{"experimental": api.Experimental{Agentls: &capabilities}})
	s := chat.NewSession(api.NewParams{Cwd: w.Dir})
	send := func(text string) string {
		return testbed.Call(chat, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text}).ItemID
	}
	s.AwaitIdle(send("sent too early"))
	send("/model lab/scripted")
	s.Await("the reply", func(now state.Snapshot) bool { return last(now).Text == "At last." })
	assert.Regexp(t, `sent too early$`, w.told())
}
