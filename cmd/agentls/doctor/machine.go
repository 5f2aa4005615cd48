package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"agentls/internal/base/logs"
	"agentls/server/daemon"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/terminal"
	"agentls/terminal/integration"
)

// recent is how long a crash is worth a mention.
const recent = 7 * 24 * time.Hour

func (e *exam) checkSandbox() {
	without := Absent
	if e.config.Mode == state.ModeEdit && e.config.Settings.Sandbox.Enabled {
		without = Doubtful
	}
	if err := e.config.CheckSandbox(); err != nil {
		e.say(without, "none here, so the commands of mode edit ask: %v", err)
	} else {
		e.say(Fine, "bubblewrap confines hosted agents and the commands of mode edit")
	}
}

func (e *exam) checkShell() {
	if runs, err := (terminal.Command{Env: e.Env}).Shell(); e.passes(err, Broken) {
		if terminal.ShellName(runs) == "bash" {
			e.say(Fine, "the agent's commands run in %s", runs)
		} else {
			e.say(Doubtful, "the agent's commands run in %s, and models write for bash; install bash", runs)
		}
	}
	shell := integration.UserShell(e.Env.Get("SHELL"))
	path, missing := e.Env.LookPath(shell)
	_, unknown := integration.Script(shell)
	switch {
	case missing != nil:
		e.say(Doubtful, "your shell, %s, is not there; correct SHELL", shell)
	case unknown != nil:
		e.say(Doubtful, "%v; set SHELL to one, or run `agentls shell bash`", unknown)
	case terminal.ShellName(shell) == "bash" && e.oldBash(path):
		e.say(Doubtful, "the integration needs bash 4.4, and %s is older; "+
			"install a newer one and set SHELL to it", path)
	default:
		e.say(Fine, "`agentls shell` and the editors add the integration to %s", path)
	}
	if _, err := e.Env.LookPath("agentls"); err != nil {
		e.say(Doubtful, "agentls is not on the PATH, where editors and scripts look for it; add its folder")
	}
}

// oldBash finds the 3.2 that macOS ships.
func (e *exam) oldBash(path string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "-c", `echo "v${BASH_VERSINFO[0]}.${BASH_VERSINFO[1]}"`)
	cmd.Env = e.Env.Without("BASH_ENV")
	version, err := cmd.Output()
	return err == nil && semver.Compare(strings.TrimSpace(string(version)), "v4.4") < 0
}

func (e *exam) checkDaemon() {
	e.checkFolder(e.Env.DataDir(), "XDG_DATA_HOME", Broken)
	e.checkFolder(e.Env.StateDir(), "XDG_STATE_HOME", Doubtful)
	e.checkDataFiles()
	if db, err := e.openStore(); e.passes(err, Broken) && db != nil {
		e.passes(cmp.Or(db.Check(), db.Close()), Broken)
	}
	status, err := daemon.StatusOf(e.Env)
	switch {
	case !e.passes(err, Broken):
	case !status.Running:
		e.say(Fine, "none runs; the next client starts one")
	case status.Version != e.Version:
		e.say(Doubtful, "it is version %s, and this is %s; run `agentls daemon stop` when no turn runs",
			status.Version, e.Version)
	default:
		e.say(Fine, "process %d answers on %s", status.PID, status.Socket)
	}
	if status.Page != "" {
		e.say(Fine, "the web page is on at %s; `agentls web devices` shows who may use it", status.Page)
	}
	if at := logs.LastWritten(e.Env.StateDir(), logs.Crash); time.Since(at) < recent {
		e.say(Doubtful, "agentls crashed on %s; please report what `agentls logs crash -n 200` prints",
			at.Format(time.DateTime))
	}
}

// checkFolder tries to write to a folder or, if that is yet to be made, to the nearest one above it.
func (e *exam) checkFolder(dir, variable string, ifUnwritable Health) {
	nearest := dir
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	if err = cmp.Or(err, tryWriting(nearest)); err != nil {
		e.say(ifUnwritable, "cannot write to %s (%v); make it writable, free some space, or set %s",
			dir, errors.Unwrap(err), variable)
	} else if nearest == dir && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		e.say(Doubtful, "others can look into %s; give it mode 700 with chmod", dir)
	}
}

// checkDataFiles finds what a restored backup or a run under sudo has left unwritable.
func (e *exam) checkDataFiles() {
	for _, name := range append(daemon.Files(), store.FileName, store.FileName+"-wal", store.FileName+"-shm") {
		path := filepath.Join(e.Env.DataDir(), name)
		if _, err := os.Stat(path); err != nil {
			continue
		}
		if file, err := os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			e.say(Broken, "cannot write to %s (%v); make it your own and writable", path, errors.Unwrap(err))
		} else {
			_ = file.Close()
		}
	}
}

func tryWriting(dir string) error {
	probe, err := os.CreateTemp(dir, ".doctor-*")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("a full disk still takes an empty file")
	return cmp.Or(err, probe.Close(), os.Remove(probe.Name()))
}
