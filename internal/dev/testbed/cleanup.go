package testbed

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
)

func (b *Bed) close() {
	b.stopDaemon()
	// Processes that are not this one's children can only be polled for.
	for deadline := time.Now().Add(Patience / 4); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		left := slices.Collect(maps.Values(b.Processes()))
		if len(left) == 0 {
			break
		}
		// An editor that quits at once leaves `agentls serve` behind, which may start a daemon only now.
		if slices.ContainsFunc(left, isDaemon) {
			b.stopDaemon()
		}
	}
	for pid, command := range b.Processes() {
		b.t.Errorf("process %d was left running: %s", pid, command)
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // It may have ended since.
		}
	}
	for _, report := range glob(b.Root, "race.*") {
		b.t.Errorf("the race detector reports:\n%s", b.Read(report))
	}
	if b.t.Failed() {
		for _, log := range glob(b.Env.StateDir(), "*.log") {
			b.t.Logf("%s:\n%s", filepath.Base(log), b.Read(log))
		}
	}
}

func (b *Bed) stopDaemon() {
	stopped := b.Run("daemon", "stop")
	assert.Zero(b.t, stopped.Code, "daemon stop: %s", stopped.Stderr)
}

func isDaemon(command string) bool { return strings.HasSuffix(command, " daemon run") }

// Processes returns, by id, the command lines of the test's processes that work in
// the bed or have a file of it open. It finds none where there is no /proc.
func (b *Bed) Processes() map[int]string {
	found := map[int]string{}
	for _, dir := range glob("/proc", "[0-9]*") {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		links := append(glob(dir, "fd/*"), filepath.Join(dir, "cwd"))
		if pid != os.Getpid() && slices.ContainsFunc(links, b.linksInside) {
			command, _ := os.ReadFile(filepath.Join(dir, "cmdline")) // Empty if it has just ended.
			found[pid] = strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return found
}

func (b *Bed) linksInside(link string) bool {
	target, err := os.Readlink(link)
	return err == nil && strings.HasPrefix(target+"/", b.Root+"/")
}

func glob(dir, pattern string) []string {
	matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // The patterns are well-formed.
	return matches
}
