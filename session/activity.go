package session

import "sync"

// activity counts the turns and commands that run or wait.
type activity struct {
	mu     sync.Mutex
	count  int
	onIdle func()
}

// Busy reports whether any turn or command runs or waits.
func (m *Manager) Busy() bool {
	m.activity.mu.Lock()
	defer m.activity.mu.Unlock()
	return m.activity.count > 0
}

// OnIdle sets the function that is called whenever the manager stops being busy.
func (m *Manager) OnIdle(f func()) {
	m.activity.mu.Lock()
	defer m.activity.mu.Unlock()
	m.activity.onIdle = f
}

func (a *activity) begin() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count++
}

func (a *activity) end() {
	a.mu.Lock()
	a.count--
	idle, onIdle := a.count == 0, a.onIdle
	a.mu.Unlock()
	if idle && onIdle != nil {
		onIdle()
	}
}
