package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/terminal/sandbox"
)

// Launch is a command of an agent's, with the place where it is to run.
type Launch struct {
	// Request is what must be authorized first.
	Request Request
	// Box is nil for a command that is not confined.
	Box *sandbox.Box
}

// Launch decides where an agent's command runs: in mode edit in the sandbox, unless it asks for outside.
func (t *Turn) Launch(line string, outside bool) Launch {
	action, rules := policy.Action{Kind: policy.Shell, Target: line}, t.Policy()
	asking := Launch{Request: Request{Actions: []policy.Action{action}}}
	if rules.Mode != state.ModeEdit || !t.Settings.Sandbox.Enabled || !t.fits(t.box()) {
		return asking
	}
	if outside {
		// Clients shorten a title that starts with "Run".
		asking.Request.Title = "Outside the sandbox, run " + headline(line)
		return asking
	}
	box := t.box()
	// What does not exist cannot be mounted. A failure shows when a command writes there.
	for _, dir := range append(slices.Clip(box.Hidden), t.Env.CacheHome()) {
		_ = os.MkdirAll(dir, 0o700)
	}
	box.Shown = []string{t.spillDir(), filepath.Join(t.Env.ConfigDir(), "skills")}
	box.Hidden = append(box.Hidden, rules.Restricted(policy.Read)...)
	box.ReadOnly = append(box.ReadOnly, rules.Restricted(policy.Edit)...)
	// The checkout behind a worktree may lie in a temporary folder.
	box.ReadOnly = append(box.ReadOnly, t.root().session.worktree.Checkout)
	if !t.fits(box) { // A rule hides the whole folder.
		return asking
	}
	action.Confined = true
	return Launch{Request: Request{Actions: []policy.Action{action}}, Box: &box}
}

// fits reports whether commands can run in a box, and tells the person once why not. It takes the lock.
func (t *Turn) fits(box sandbox.Box) bool {
	err := box.Check()
	if err != nil {
		t.NoticeOnce("sandbox", "No sandbox, so commands need approval: "+err.Error())
	}
	return err == nil
}

// Hindered reports whether the sandbox seems to be why the command failed.
func (l Launch) Hindered(exitCode int, output string) bool {
	return l.Box != nil && exitCode != 0 && sandbox.Hindered(output)
}

// SandboxLimits is for a model whose command was hindered.
const SandboxLimits = "The command ran in a sandbox: it has no network, shares no localhost with the user or with other commands, " +
	"and writes only to the working folder (but not .git), temporary folders and caches."

// CheckSandbox tells why commands cannot be confined, or returns nil.
func (c Config) CheckSandbox() error {
	if !c.Settings.Sandbox.Enabled {
		return errors.New("the setting sandbox.enabled is false")
	}
	return c.box().Check()
}

// box is the sandbox as far as settings and environment describe it.
func (c Config) box() sandbox.Box {
	env, uid := c.Env, strconv.Itoa(os.Getuid())
	box := sandbox.Box{
		Dir: c.Cwd, Home: env.Home(), Path: env.Get("PATH"),
		Writable: []string{"/tmp", "/var/tmp", env.CacheHome(), filepath.Join(env.Home(), ".npm")},
		// The last is where the daemon listens when the other paths are too long.
		Hidden: []string{env.ConfigDir(), env.DataDir(), env.StateDir(), env.RuntimeDir(), "/tmp/agentls-" + uid},
		// A command cannot connect to the sockets in these, and must not replace them either.
		ReadOnly: []string{env.Get("XDG_RUNTIME_DIR"), env.Get("SSH_AUTH_SOCK"), "/tmp/tmux-" + uid, "/tmp/.X11-unix"},
		Reserved: []string{filepath.Join(c.Cwd, ".agentls"), filepath.Join(c.Cwd, ".mcp.json")},
	}
	for _, name := range []string{"TMPDIR", "GOTMPDIR", "GOCACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR"} {
		if dir := env.Get(name); filepath.IsAbs(dir) {
			box.Writable = append(box.Writable, dir)
		}
	}
	for _, dir := range c.Settings.Sandbox.Writable {
		box.Writable = append(box.Writable, env.ExpandHome(dir))
	}
	return box
}
