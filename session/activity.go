package session

import (
	"context"
	"sync/atomic"

	"github.com/sourcegraph/conc"
)

// activity counts the turns and commands that run or wait.
type activity struct {
	count  atomic.Int32
	onIdle atomic.Pointer[func()]

	// goroutines have work that belongs to no session. Their context ends when the manager closes.
	goroutines conc.WaitGroup
	ctx        context.Context
	stop       context.CancelFunc
}

// Busy reports whether any turn, command or job runs or waits.
func (m *Manager) Busy() bool { return m.activity.count.Load() > 0 }

// OnIdle sets the function that is called whenever the manager stops being busy.
func (m *Manager) OnIdle(f func()) { m.activity.onIdle.Store(&f) }

func (a *activity) add(change int32) {
	if a.count.Add(change) > 0 {
		return
	}
	if onIdle := a.onIdle.Load(); onIdle != nil {
		(*onIdle)()
	}
}
