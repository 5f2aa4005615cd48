package daemon

import (
	"os"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"agentls/internal/base/environ"
	"agentls/terminal"
)

// serverLock names the file that a running server, daemon or standalone, keeps locked.
func serverLock(pid int) string { return "hosts/" + strconv.Itoa(pid) }

// process is what the system tells of a running process.
type process struct {
	parent int
	// leader is the first process of its session, where there is such a thing.
	leader int
}

// announce marks this process as a server until leave is called. Its descendants then count as agents'.
func (dir dataDir) announce() (leave func(), err error) {
	name := serverLock(os.Getpid())
	unlock, err := dir.lock(name, timeout)
	if err != nil {
		return nil, err
	}
	return func() {
		unlock()
		_ = os.Remove(dir.path(name))
	}, nil
}

func (dir dataDir) isServer(pid int) bool {
	lock := flock.New(dir.path(serverLock(pid)), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// lineageOf returns a process and then its ancestors. A session's leader counts as one, since it outlasts `( … &)`.
func lineageOf(pid int) (lineage []int) {
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == 0 || slices.Contains(lineage, queue[0]) {
			continue
		}
		lineage = append(lineage, queue[0])
		if info, ok := inspect(queue[0]); ok {
			queue = append(queue, info.parent, info.leader)
		}
	}
	return lineage
}

// startedByAgent tells whether a process descends from a server of this data folder.
// The marker variable is easily dropped, and ancestry is lost when a parent exits, so either counts.
func (dir dataDir) startedByAgent(lineage []int, env environ.Env) bool {
	return dir.marks(env) || slices.ContainsFunc(lineage, func(pid int) bool {
		return dir.marks(terminal.EnvironmentOf(pid)) || pid != lineage[0] && dir.isServer(pid)
	})
}

// marks reports whether an environment's marker names this data folder.
// That of another does not count, so that an agent can test agentls itself.
func (dir dataDir) marks(env environ.Env) bool {
	marked, err := os.Stat(env.Get(terminal.Marker))
	if err != nil {
		return false
	}
	own, err := os.Stat(string(dir))
	return err == nil && os.SameFile(marked, own)
}
