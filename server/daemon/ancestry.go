package daemon

import (
	"os"
	"strconv"

	"github.com/gofrs/flock"

	"agentls/internal/base/environ"
	"agentls/terminal"
)

// hostsFolder holds a lock for each running server, daemon or standalone, named by its process id.
const hostsFolder = "hosts"

// process is what the system tells of a running process.
type process struct {
	parent int
	// leader is the first process of its session, where there is such a thing.
	leader int
}

// host announces that this process's descendants are agents' until leave is called.
func (p place) host() (leave func(), err error) {
	name := hostsFolder + "/" + strconv.Itoa(os.Getpid())
	unlock, err := p.lock(name, patience)
	if err != nil {
		return nil, err
	}
	return func() {
		unlock()
		_ = os.Remove(p.path(name))
	}, nil
}

func (p place) isHost(pid int) bool {
	lock := flock.New(p.path(hostsFolder, strconv.Itoa(pid)), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// startedByAgent tells whether a process descends from a server of this place.
// The marker alone is easily dropped, and ancestry alone is lost when a parent
// exits, so either counts; so does the session's leader, which outlasts `( … &)`.
func (p place) startedByAgent(pid int, env environ.Env) bool {
	if p.marks(env) {
		return true
	}
	seen := map[int]bool{0: true}
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		ancestor := queue[0]
		if seen[ancestor] {
			continue
		}
		seen[ancestor] = true
		if p.marks(terminal.EnvironmentOf(ancestor)) || ancestor != pid && p.isHost(ancestor) {
			return true
		}
		if info, ok := inspect(ancestor); ok {
			queue = append(queue, info.parent, info.leader)
		}
	}
	return false
}

// marks ignores the marker of another data folder, so that an agent can test agentls itself.
func (p place) marks(env environ.Env) bool {
	marked, err := os.Stat(env.Get(terminal.Marker))
	if err != nil {
		return false
	}
	own, err := os.Stat(string(p))
	return err == nil && os.SameFile(marked, own)
}
