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
	// Skipped marks a warning about something that is only left out. It stops no turn.
	Skipped bool `json:"skipped,omitzero"`
	// Remedy labels a button that opens this reason's setup/dialog. For noKeyring, it labels
	// the choice that agrees to the message's offer.
	Remedy string `json:"remedy,omitzero"`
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
	NoKeyring       Reason = "noKeyring"
	NoTerminal      Reason = "noTerminal"
	Failed          Reason = "failed"
)

// Errorf returns a Problem with this reason.
func (r Reason) Errorf(format string, args ...any) error {
	return Problem{Reason: r, Message: fmt.Sprintf(format, args...), Remedy: r.remedy()}
}

// Skipping returns the warning about something that is left out for this reason.
func (r Reason) Skipping(message string) Problem {
	return Problem{Reason: r, Message: message, Skipped: true, Remedy: r.remedy()}
}

func (r Reason) remedy() string {
	return map[Reason]string{NoModel: "Set Up…", Untrusted: "Trust Settings…", NoKeyring: "Keep It in the File"}[r]
}

// From gives any error a reason.
func From(err error) Problem {
	found, _ := errors.AsType[Problem](err)
	found.Reason = cmp.Or(found.Reason, Failed)
	found.Message = err.Error()
	return found
}

// Is reports whether an error has this reason.
func Is(err error, reason Reason) bool { return err != nil && From(err).Reason == reason }
