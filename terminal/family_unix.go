//go:build unix

package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// family is the id of a child's session. A process group would be too narrow:
// `timeout` and shells with job control make groups of their own.
type family int

// survives tells whether the family outlives its first process. If that one's id
// is in use again, the session is long gone, and its id is a stranger's.
func (f family) survives() bool {
	members := sessionMembers(int(f))
	return len(members) > 0 && !slices.Contains(members, int(f))
}

func (f family) end(force bool) {
	signals := []syscall.Signal{syscall.SIGTERM, syscall.SIGCONT}
	if force {
		signals = []syscall.Signal{syscall.SIGKILL}
	}
	// By group, so that a process that forks meanwhile does not slip through.
	groups := map[int]bool{int(f): true}
	for _, pid := range withDescendants(sessionMembers(int(f))) {
		if group, err := syscall.Getpgid(pid); err == nil && group > 1 {
			groups[group] = true
		}
	}
	for group := range groups {
		for _, signal := range signals {
			_ = syscall.Kill(-group, signal)
		}
	}
}

// withDescendants adds those that have a session of their own, as hosted agents' commands
// do. A daemon has also left its parent, and so is spared.
func withDescendants(pids []int) []int {
	below := children()
	for i := 0; i < len(pids); i++ {
		pids = append(pids, below[pids[i]]...)
		delete(below, pids[i])
	}
	return pids
}

// watchdog reads lists of session ids until its input ends, which the death of
// this process brings about, and then kills those on the last list, with their descendants.
// It stops them first, so that none ends and takes its ties with it. As a shell
// it costs next to nothing, and is not hit by what kills agentls by name.
const watchdog = `
trap '' HUP INT TERM
while read -r line; do ids=$line; done
[ -n "$ids" ] || exit 0
for id in $ids; do kill -s STOP -- "-$id"; done
for file in /proc/[0-9]*/stat; do
	read -r stat <"$file" || continue
	set -- ${stat##*) }
	all="$all ${stat%% *}:$2:$3:$4"
done
groups=$ids found=first
until [ "$pids" = "$found" ]; do
	found=$pids
	for process in $all; do
		IFS=:; set -- $process; unset IFS
		case " $pids " in *" $1 "*) continue ;; esac
		case " $ids $pids " in *" $2 "* | *" $4 "*) pids="$pids $1" groups="$groups $3" ;; esac
	done
done
for id in $groups; do kill -s KILL -- "-$id"; done
`

// keeper starts families and keeps the watchdog told of them.
type keeper struct {
	families map[family]bool
	watchdog *exec.Cmd
	pipe     io.WriteCloser
}

func (k *keeper) start(cmd *exec.Cmd) (family, error) {
	if err := k.report(); err != nil {
		return 0, fmt.Errorf("cannot start the watchdog for commands: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if k.families == nil {
		k.families = map[family]bool{}
	}
	k.families[family(cmd.Process.Pid)] = true
	_ = k.report() // The next start tries again.
	return family(cmd.Process.Pid), nil
}

func (k *keeper) release(f family) {
	delete(k.families, f)
	_ = k.report()
}

// report sends the list to the watchdog, which it starts if none runs.
func (k *keeper) report() error {
	var ids []string
	for f := range k.families {
		ids = append(ids, strconv.Itoa(int(f)))
	}
	line := strings.Join(ids, " ") + "\n"
	if k.watchdog != nil {
		if _, err := io.WriteString(k.pipe, line); err == nil {
			return nil
		}
		k.close()
	}
	cmd := exec.Command("/bin/sh", "-c", watchdog, "watchdog")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	k.watchdog, k.pipe = cmd, pipe
	_, err = io.WriteString(pipe, line)
	return err
}

func (k *keeper) close() {
	if k.watchdog != nil {
		_ = k.pipe.Close()
		_ = k.watchdog.Wait()
		k.watchdog = nil
	}
}

// findShell prefers bash, as which the permission rules read a command.
func findShell(path []string) (string, error) {
	var files []string
	for _, dir := range path {
		files = append(files, filepath.Join(dir, "bash"))
	}
	if shell, ok := firstProgram(append(files, "/bin/bash", "/bin/sh")); ok {
		return shell, nil
	}
	return "", errors.New("found no shell to run commands; install bash")
}

// ExitCode returns how a process ended, as a shell would report it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
