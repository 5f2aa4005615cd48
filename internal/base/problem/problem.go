// Package problem is the one kind of error that reaches clients.
package problem

import (
	"cmp"
	"errors"
	"fmt"
)

// Problem is a fault in words for a person, with a stable reason for programs.
// It is the data of every error that the server returns.
type Problem struct {
	Reason Reason `json:"reason"`
	// Message is one line that names the cause and the next step.
	Message string `json:"message"`
}

func (p Problem) Error() string { return p.Message }

// Reason is the stable name of a kind of problem.
type Reason string

// The reasons.
const (
	ParseError      Reason = "parseError"
	InvalidRequest  Reason = "invalidRequest"
	MethodNotFound  Reason = "methodNotFound"
	InvalidParams   Reason = "invalidParams"
	NotInitialized  Reason = "notInitialized"
	Cancelled       Reason = "cancelled"
	Forbidden       Reason = "forbidden"
	TooLarge        Reason = "tooLarge"
	SessionNotFound Reason = "sessionNotFound"
	SessionLocked   Reason = "sessionLocked"
	Busy            Reason = "busy"
	DraftNotEmpty   Reason = "draftNotEmpty"
	ApprovalClosed  Reason = "approvalClosed"
	UnknownCommand  Reason = "unknownCommand"
	Conflict        Reason = "conflict"
	NoCheckpoint    Reason = "noCheckpoint"
	Untrusted       Reason = "untrusted"
	BadSettings     Reason = "badSettings"
	NoModel         Reason = "noModel"
	NoTerminal      Reason = "noTerminal"
	Failed          Reason = "failed"
)

// Errorf returns a Problem with this reason.
func (r Reason) Errorf(format string, args ...any) error {
	return Problem{Reason: r, Message: fmt.Sprintf(format, args...)}
}

// From gives any error a reason.
func From(err error) Problem {
	found, _ := errors.AsType[Problem](err)
	return Problem{Reason: cmp.Or(found.Reason, Failed), Message: err.Error()}
}

// Is reports whether an error has this reason.
func Is(err error, reason Reason) bool { return err != nil && From(err).Reason == reason }
