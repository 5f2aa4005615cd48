//go:build unix

package terminal

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// watchdog kills the children when this process dies. It is a shell script, which costs next to nothing
// and is not hit by what kills agentls by name.
//
// It reads lines of session ids until its input ends, and then kills the sessions of the last line, with their
// descendants. It stops them first, since a parent that ends takes the link to its children with it.
//
// Before a colon, a line has the mark of a child that is being started. The script looks for that mark
// several times, since a process shows no environment in the midst of an exec.
const watchdog = `
trap '' HUP INT TERM
while read -r line; do starting=${line%:*} ids=${line#*:}; done
end() {
	[ -n "$ids" ] || return 0
	all= pids=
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
}
end
[ -z "$starting" ] || for pause in 0.05 0.3 1; do
	sleep $pause
	ids=
	for file in $(grep -l "$starting" /proc/[0-9]*/environ); do
		read -r stat <"${file%/*}/stat" && set -- ${stat##*) } && ids="$ids $4"
	done
	end
done
`

// keeper starts families and keeps the watchdog told of them.
type keeper struct {
	families map[family]bool
	watchdog *exec.Cmd
	pipe     io.WriteCloser
}

func (k *keeper) start(cmd *exec.Cmd, mark string) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// By its mark the watchdog can find the child from its first moment.
	if err := k.report(mark); err != nil {
		return 0, fmt.Errorf("cannot start the watchdog for commands: %w", err)
	}
	defer func() { _ = k.report("") }() // The next start tries again.
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if k.families == nil {
		k.families = map[family]bool{}
	}
	k.families[family(cmd.Process.Pid)] = true
	return family(cmd.Process.Pid), nil
}

func (k *keeper) release(f family) {
	delete(k.families, f)
	_ = k.report("")
}

// report sends the list to the watchdog, which it starts if none runs.
func (k *keeper) report(starting string) error {
	var ids []string
	for f := range k.families {
		ids = append(ids, strconv.Itoa(int(f)))
	}
	line := starting + ":" + strings.Join(ids, " ") + "\n"
	if k.watchdog != nil {
		if _, err := io.WriteString(k.pipe, line); err == nil {
			return nil
		}
		k.close()
	}
	cmd := exec.Command("/bin/sh", "-c", watchdog, "watchdog")
	cmd.Dir = "/"
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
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
