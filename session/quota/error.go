// Package quota is what a turn does when a vendor's rate, usage or credit limit stops it.
package quota

import (
	"strings"
	"time"
)

// Error tells that a rate, usage or credit limit refused a request. An agent returns it, or an error that wraps it.
type Error struct {
	// Cause names the vendor and what it said, in one line without advice.
	Cause string
	// Advice tells how to lift the limit, such as by adding credit. It may be empty.
	Advice string
	// Resets is when the limit ends, or zero if the vendor did not say.
	Resets time.Time
}

func (e *Error) Error() string {
	return strings.TrimSpace(strings.TrimRight(e.Cause, ". ") + ". " + e.Advice)
}
