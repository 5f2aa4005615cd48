package secret

import (
	"fmt"
	"strings"

	"agentls/internal/base/diff"
	"agentls/session/workspace"
)

// MayHoldMask reports whether Check could object to a text.
func MayHoldMask(text string) bool { return strings.Contains(text, maskStart) }

// Check fails if a new text has more of some mask than the old one, since the mask would replace the secret.
func (m Masker) Check(old, text string) error {
	judged := map[string]bool{}
	for _, rest := range strings.Split(text, maskStart)[1:] {
		name, closed := maskAt(maskStart + rest)
		if !closed || judged[name] {
			continue
		}
		judged[name] = true
		if mask := maskFor(name); strings.Count(text, mask) > strings.Count(old, mask) && m.isOurs(name, old) {
			return fmt.Errorf("%s is a mask that stands for a secret, and is never written or run. "+
				"Leave the secret where it is and edit only the text beside it, "+
				"or have the program read it from its variable", mask)
		}
	}
	return nil
}

// isOurs also takes a mask that the model has renamed along with its variable.
func (m Masker) isOurs(name, old string) bool {
	mayBeRenamed := len(m.names) > 0 && name == strings.ToUpper(name)
	return m.names[name] || name == keyName || isTokenName(name) || mayBeRenamed || m.Mask(old) != old
}

// Count returns how many masks a text has once it is masked.
func (m Masker) Count(text string) int { return strings.Count(m.Mask(text), maskStart) }

// Restore takes a text that was made from the masked form of old, and puts the secrets back in its unchanged lines.
func (m Masker) Restore(old, text string) string {
	if !MayHoldMask(text) {
		return text
	}
	// With one more ending, a last line compares like any other.
	original := workspace.Plain(old) + "\n"
	shown, lines := m.Mask(original), strings.SplitAfter(original, "\n")
	if shown == original {
		return text
	}
	var out strings.Builder
	line, done := 0, 0
	for _, change := range diff.Lines(shown, workspace.Plain(text)+"\n") {
		start := line + strings.Count(shown[done:change.Start], "\n")
		out.WriteString(strings.Join(lines[line:start], "") + change.New)
		line = start + strings.Count(shown[change.Start:change.End], "\n")
		done = change.End
	}
	out.WriteString(strings.Join(lines[line:], ""))
	return workspace.Conform(strings.TrimSuffix(out.String(), "\n"), old)
}
