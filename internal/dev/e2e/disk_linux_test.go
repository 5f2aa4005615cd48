package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// disk is a small file system of the test's own.
type disk struct {
	t   *testing.T
	dir string
}

// isolatedWorld returns nil in the process that only waits for the one with mounts of its own.
func isolatedWorld(t *testing.T, replies ...scripted.Reply) *world {
	if t.Parallel(); !testbed.Offline(t) {
		return nil
	}
	bed := testbed.New(t)
	return &world{Bed: bed, t: t, model: bed.Model(scripted.List(replies...))}
}

func (w *world) mount(dir string) disk {
	require.NoError(w.t, os.MkdirAll(dir, 0o700))
	require.NoError(w.t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m,mode=700"))
	w.t.Cleanup(func() {
		w.Run("daemon", "stop")
		assert.NoError(w.t, syscall.Unmount(dir, syscall.MNT_DETACH))
	})
	return disk{w.t, dir}
}

// fill leaves so many bytes free.
func (d disk) fill(free int64) {
	path := filepath.Join(d.dir, "filler")
	require.ErrorIs(d.t, os.WriteFile(path, make([]byte, 4<<20+1), 0o600), syscall.ENOSPC)
	info, err := os.Stat(path)
	require.NoError(d.t, err)
	require.NoError(d.t, os.Truncate(path, info.Size()-free))
}

func (d disk) free() { require.NoError(d.t, os.Remove(filepath.Join(d.dir, "filler"))) }

func (d disk) makeReadOnly() {
	require.NoError(d.t, syscall.Mount("", d.dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
}

func (d disk) names() (names []string) {
	entries, err := os.ReadDir(d.dir)
	require.NoError(d.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAFullOrReadOnlyWorkspaceLeavesNoFileHalfWritten(t *testing.T) {
	old, long := "one\n"+strings.Repeat("x\n", 3000), strings.Repeat("long\n", 8000)
	attempts := []scripted.Reply{{Calls: []scripted.Call{
		scripted.NewCall("edit", scripted.Args{"path": "old", "old": "one", "new": long}), write("new", long).Calls[0],
	}}, say(long)}
	w := isolatedWorld(t, append(append(attempts, attempts...), attempts...)...)
	if w == nil {
		return
	}
	d := w.mount(w.Dir)
	w.Write("old", old)
	s := w.session("--mode", "edit")
	assertAllFail := func(cause string) {
		items := s.Turn("go").Items
		for _, call := range items[len(items)-3:][:2] {
			assert.Equal(t, state.ItemFailed, call.Status)
			assert.Contains(t, call.Text, cause)
		}
		assert.Contains(t, testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "/export"}).Message, cause)
		assert.Equal(t, old, w.Read("old"))
		assert.Equal(t, []string{"filler", "old"}, d.names())
	}
	for _, free := range []int64{4 << 10, 16 << 10} { // Too little for a copy of the file; enough for that alone.
		d.fill(free)
		assertAllFail("no space left on device")
	}
	d.makeReadOnly()
	assertAllFail("read-only file system")
}

func TestAFullDataFolderRefusesPromptsAndLosesNothing(t *testing.T) {
	reply, gate := held(strings.Repeat("a long reply ", 2000))
	w := isolatedWorld(t, reply, say("there is room again"))
	if w == nil {
		return
	}
	d := w.mount(w.Env.DataDir())
	s := w.session()
	prompt := s.Send("one")
	await(t, gate.Reached())
	d.fill(0)
	gate.Release()
	assert.Contains(t, last(s.AwaitIdle(prompt)).Text, "disk is full")
	draft(s, 1, "precious")
	submit := api.SendParams{SessionID: s.ID, Text: "precious", DraftSeq: new(int64(2))}
	assert.Regexp(t, `agentls\.db.*disk is full.*free space`, testbed.Refused(s.Editor, api.ChatSend, submit).Message)
	assert.Equal(t, "precious", s.State().Draft.Text)

	d.free()
	want := s.AwaitIdle(testbed.Call(s.Editor, api.ChatSend, submit).ItemID)
	assert.Equal(t, reply.Text, want.Items[1].Text)
	assert.Equal(t, "there is room again", last(want).Text)
	require.Zero(t, w.Run("daemon", "stop").Code)
	d.fill(0)
	assertFails(t, w.Run("sessions", "list"), 1, w.Env.DataDir(), "space")
	d.free()
	assert.Equal(t, want.Items, w.Editor().Attach(s.ID).State().Items)

	require.Zero(t, w.Run("daemon", "stop").Code)
	d.makeReadOnly()
	assertFails(t, w.Run("sessions", "list"), 1, "read-only file system", "XDG_DATA_HOME")
}

func TestAFullHomeLeavesSettingsHooksAndThePluginAsTheyWere(t *testing.T) {
	w := isolatedWorld(t)
	if w == nil {
		return
	}
	d := w.mount(w.Env.Home())
	w.Setenv("XDG_CONFIG_HOME", filepath.Join(d.dir, "config"))
	const settings, hooks = "# mine\nmodel = 'openai/old'\n", `{"theme": "dark"}`
	hooksFile := filepath.Join(d.dir, ".claude", "settings.json")
	w.Configure(settings)
	w.Write(hooksFile, hooks)
	installPlugin := func() testbed.Result {
		cmd := w.Command("install", "nvim")
		cmd.Env = w.Env.With("XDG_DATA_HOME", d.dir)
		return w.Start(cmd)()
	}
	require.Zero(t, installPlugin().Code)
	plugin := w.grep("agentls.")
	s := w.session()
	d.fill(0)

	assertFails(t, installPlugin(), 1, "no space left")
	assert.Subset(t, w.grep("agentls."), plugin)
	assert.Contains(t, w.Run("hooks", "install", "claude").Stderr, hooksFile+": no space left")
	assert.JSONEq(t, hooks, w.Read(hooksFile))
	choice := api.SetupChooseParams{SessionID: s.ID, SetupChoice: state.SetupChoice{OptionID: "model:openai/new"}}
	assert.Contains(t, testbed.Refused(s.Editor, api.SetupChoose, choice).Message, "no space left")
	assert.Equal(t, settings, w.Read(filepath.Join(w.Env.ConfigDir(), "config.toml")))
}
