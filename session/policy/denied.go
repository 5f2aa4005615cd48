package policy

import (
	"errors"
	"fmt"
)

// ErrDenied is wrapped by the error of an action that a rule, a setting or a person refused.
// That error's text is written for the model.
var ErrDenied = errors.New("denied")

// DeniedByUser returns the error for an approval that the person denied, with their note if they gave one.
func DeniedByUser(note string) error {
	if note != "" {
		return fmt.Errorf("%w by the user, who says: %s", ErrDenied, note)
	}
	return fmt.Errorf("%w by the user", ErrDenied)
}
