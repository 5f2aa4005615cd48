package conn

import (
	"strings"

	"agentls/internal/base/problem"
)

// StopsNoTurn reports whether a warning only tells what is left out. The others come back as a turn's error.
func StopsNoTurn(warning problem.Problem) bool {
	skipped := warning.Reason == problem.BadSettings && strings.HasPrefix(warning.Message, "skipping ")
	return skipped || warning.Reason == problem.Untrusted
}
