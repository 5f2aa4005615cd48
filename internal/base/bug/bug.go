// Package bug turns a panic into an error, so that it ends one piece of work and not the daemon.
package bug

import (
	"fmt"
	"log/slog"

	"github.com/sourcegraph/conc/panics"
)

// Catch returns the error of work. A panic is logged with its stack, and returned in words for a person.
// what names the work in the log, as in "a turn".
func Catch(what string, work func() error) (err error) {
	caught := panics.Try(func() { err = work() })
	if caught == nil {
		return err
	}
	// A group of goroutines passes on the panic of one of them, with the stack that matters.
	for {
		inner, ok := caught.Value.(*panics.Recovered)
		if !ok {
			break
		}
		caught = inner
	}
	slog.Error(what+" panicked", "panic", caught.Value, "stack", string(caught.Stack))
	return fmt.Errorf("agentls has a bug: %v; the log has the details", caught.Value)
}

// Contain is Catch for work that cannot fail in any other way.
func Contain(what string, work func()) error {
	return Catch(what, func() error {
		work()
		return nil
	})
}
