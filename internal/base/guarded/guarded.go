// Package guarded keeps state where code can reach it only with its lock held.
package guarded

import "sync"

// Value is a T behind a lock. The zero Value holds T's zero.
type Value[T any] struct {
	mu    sync.Mutex
	value T
}

// With runs use under the lock, which a panic gives back. The pointer is good until use returns.
func (v *Value[T]) With(use func(*T)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	use(&v.value)
}

// Try is With for a use that may fail.
func (v *Value[T]) Try(use func(*T) error) error { return Get(v, use) }

// Get is With for a use that has a result.
func Get[T, R any](v *Value[T], use func(*T) R) R {
	v.mu.Lock()
	defer v.mu.Unlock()
	return use(&v.value)
}
