// Package wake tells a goroutine that there is something to look at, without waiting for it.
package wake

import "sync"

// Signal is received once, however often it was raised meanwhile.
type Signal chan struct{}

// NewSignal returns one that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Watchers are functions to call at each change. The zero value has none.
type Watchers struct {
	all sync.Map // Of *func().
}

// Add has Notify call a function, which must not block, until stop.
func (w *Watchers) Add(watcher func()) (stop func()) {
	w.all.Store(&watcher, nil)
	return func() { w.all.Delete(&watcher) }
}

// Notify calls each.
func (w *Watchers) Notify() {
	for watcher := range w.all.Range {
		(*watcher.(*func()))()
	}
}
