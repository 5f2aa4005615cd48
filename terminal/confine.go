package terminal

import (
	"os/exec"
	"time"

	"agentls/terminal/sandbox"
)

// emptying is how long a confined shell's children may outlast it before they count as left running.
const emptying = 100 * time.Millisecond

// Leftover is what a confined command has left running. No later command can see or signal it.
type Leftover struct {
	// Ended is closed once nothing of it runs.
	Ended <-chan struct{}
	Stop  func()
}

// StartIn is Start in a box, if there is one.
func (r *Runner) StartIn(box *sandbox.Box, cmd *exec.Cmd) (*Process, error) {
	if box == nil {
		return r.Start(cmd)
	}
	await, err := box.Confine(cmd)
	if err != nil {
		return nil, err
	}
	process, err := r.Start(cmd)
	if err != nil {
		await()
		return nil, err
	}
	emptied := make(chan struct{})
	process.emptied = emptied
	r.mu.Lock()
	defer r.mu.Unlock()
	r.boxes.Go(func() {
		await()
		close(emptied)
		<-process.exited
		process.stop.Do(process.release)
	})
	return process, nil
}

// settle waits, once the child has exited, until its box is tidied away. It returns what still runs there, if anything.
func (p *Process) settle() *Leftover {
	for p.emptied != nil {
		select {
		case <-p.emptied:
			return nil
		case <-time.After(emptying):
		}
		if p.family.size() > 1 { // One is bubblewrap's own.
			return &Leftover{Ended: p.emptied, Stop: p.Stop}
		}
	}
	return nil
}
