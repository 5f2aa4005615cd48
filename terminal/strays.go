package terminal

import "slices"

// A hosted agent runs each command in a Unix session of its own. Once the agent has died, such a command is a
// stray, and looks like a daemon that the agent started on purpose, such as a browser. So daemons are noted beforehand.

// SpareDaemons notes the processes that have left the child so far, so that EndStrays leaves them alone.
func (p *Process) SpareDaemons() {
	daemons := straysOf(p.family, p.mark)
	select {
	case <-p.exited: // They may be its orphans.
	default:
		p.runner.mu.Lock()
		defer p.runner.mu.Unlock()
		p.spared = daemons
	}
}

// EndStrays ends what the child's death has left in other sessions, where Stop does not find it.
func (p *Process) EndStrays() {
	p.runner.mu.Lock()
	spared := p.spared
	p.runner.mu.Unlock()
	strays := slices.DeleteFunc(straysOf(p.family, p.mark), func(f family) bool { return slices.Contains(spared, f) })
	askThenKill(func(force bool) {
		for _, stray := range strays {
			stray.end(force)
		}
	}, func() bool { return slices.ContainsFunc(strays, family.hasMembers) })
}
