package state

import "fmt"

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
	ReasonParseError      Reason = "parseError"
	ReasonInvalidRequest  Reason = "invalidRequest"
	ReasonMethodNotFound  Reason = "methodNotFound"
	ReasonInvalidParams   Reason = "invalidParams"
	ReasonNotInitialized  Reason = "notInitialized"
	ReasonCancelled       Reason = "cancelled"
	ReasonForbidden       Reason = "forbidden"
	ReasonTooLarge        Reason = "tooLarge"
	ReasonSessionNotFound Reason = "sessionNotFound"
	ReasonSessionLocked   Reason = "sessionLocked"
	ReasonBusy            Reason = "busy"
	ReasonDraftNotEmpty   Reason = "draftNotEmpty"
	ReasonApprovalClosed  Reason = "approvalClosed"
	ReasonUnknownCommand  Reason = "unknownCommand"
	ReasonConflict        Reason = "conflict"
	ReasonNoCheckpoint    Reason = "noCheckpoint"
	ReasonUntrusted       Reason = "untrusted"
	ReasonBadSettings     Reason = "badSettings"
	ReasonNoModel         Reason = "noModel"
	ReasonNoTerminal      Reason = "noTerminal"
	ReasonFailed          Reason = "failed"
)

// Errorf returns a Problem with this reason.
func (r Reason) Errorf(format string, args ...any) error {
	return Problem{Reason: r, Message: fmt.Sprintf(format, args...)}
}
