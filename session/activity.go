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

// watchers are told when the list of sessions may have changed.
type watchers struct {
	wakes sync.Map // Of *func().
}

// Watch calls wake, which must not block, whenever the list of sessions may have changed.
func (m *Manager) Watch(wake func()) (stop func()) {
	m.watchers.wakes.Store(&wake, nil)
	return func() { m.watchers.wakes.Delete(&wake) }
}

func (w *watchers) notify() {
	for wake := range w.wakes.Range {
		(*wake.(*func()))()
	}
}
