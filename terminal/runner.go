// Package terminal runs child processes, and sees to it that none outlives this one.
package terminal

import (
	"crypto/rand"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc"
)

// Marker is the variable that every child carries. Its value names the Runner's owner.
const Marker = "AGENTLS_CHILD_OF"

// startMark is a variable with another value for each child. What the child starts inherits it.
const startMark = "AGENTLS_START"

// grace is how long processes have to tidy up between being asked to end and being killed.
const grace = time.Second

// ErrClosed is the error for starting something on a closed Runner.
var ErrClosed = errors.New("agentls is shutting down")

// Runner starts processes. They end when it is closed, and when this process dies in any way.
type Runner struct {
	owner string

	mu        sync.Mutex
	keeper    keeper
	processes map[*Process]struct{} // nil once closed
	boxes     sync.WaitGroup        // Those of confined commands, until they are tidied away.
}

// NewRunner returns a Runner whose children have Marker set to owner, the data folder that they belong to.
func NewRunner(owner string) *Runner {
	return &Runner{owner: owner, processes: map[*Process]struct{}{}}
}

// Process is a child together with everything that it starts.
type Process struct {
	runner *Runner
	family family
	mark   string
	exited chan struct{}
	err    error // set before exited is closed
	stop   sync.Once
	// emptied is closed once nothing runs in its box. It is nil without one.
	emptied <-chan struct{}
	spared  []family // Under the runner's lock.
}

// Start starts cmd with no controlling terminal, and waits for it: use the
// Process's Wait, not cmd's. cmd.Env is the child's whole environment, also when nil.
// The caller must call Stop.
func (r *Runner) Start(cmd *exec.Cmd) (*Process, error) {
	mark := startMark + "=" + rand.Text()
	cmd.Env = append(slices.Clone(cmd.Env), Marker+"="+r.owner, mark)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.processes == nil {
		return nil, ErrClosed
	}
	family, err := r.keeper.start(cmd, mark)
	if err != nil {
		return nil, err
	}
	p := &Process{runner: r, family: family, mark: mark, exited: make(chan struct{})}
	r.processes[p] = struct{}{}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Wait waits for the child itself, and returns what exec.Cmd's Wait does.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Stop ends the child and what it started, first by asking, and returns once they are gone.
func (p *Process) Stop() {
	p.stop.Do(func() {
		askThenKill(p.family.end, p.running)
		p.release()
	})
}

// release forgets a child of which nothing runs any more.
func (p *Process) release() {
	p.runner.mu.Lock()
	defer p.runner.mu.Unlock()
	p.runner.keeper.release(p.family)
	delete(p.runner.processes, p)
}

// running tells whether the child, or anything that it started, still runs.
func (p *Process) running() bool {
	select {
	case <-p.exited:
		return p.family.survives()
	default:
		return true
	}
}

// askThenKill waits up to the grace period after each. It has to poll, since only a parent can wait for a process.
func askThenKill(end func(force bool), running func() bool) {
	for _, force := range []bool{false, true} {
		if !running() {
			return
		}
		end(force)
		deadline := time.Now().Add(grace)
		for pause := time.Millisecond; running() && time.Now().Before(deadline); pause = min(2*pause, grace/20) {
			time.Sleep(pause)
		}
	}
}

// Close ends every process that the Runner started, and returns once they are gone.
func (r *Runner) Close() {
	r.mu.Lock()
	processes := slices.Collect(maps.Keys(r.processes))
	r.processes = nil
	r.mu.Unlock()
	var stopping conc.WaitGroup
	for _, p := range processes {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	r.boxes.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keeper.close()
}
