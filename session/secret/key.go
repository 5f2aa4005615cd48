package secret

import (
	"strings"

	"agentls/internal/base/lazy"
)

const keyName = "private key"

// maxGap is how many other lines may come between a key's header and its text. Encrypted keys have settings there.
const maxGap = 4

var (
	keyBorder = lazy.Regexp(`-----(BEGIN|END) [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----`)
	// keyText may follow an escaped line break, as in JSON.
	keyText = lazy.Regexp(`(?:\\+[nr])?([A-Za-z\d+/]{40,}=*|[A-Za-z\d+/]{6,}=+)|^([A-Za-z\d+/]{16,})\s*$`)
)

// keyScanner follows private keys from line to line. It masks only their base64, so it
// copes with numbered lines and quotes, and leaves code alone that merely names a header.
type keyScanner struct {
	// linesLeft is how many more lines may come without a key's text. It is zero outside a key.
	linesLeft int
}

// scan returns the text with each piece of a key replaced. A piece of text must end where a line does.
func (k *keyScanner) scan(text string, replace func(piece string) string) string {
	if k.linesLeft == 0 && !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		for strings.Contains(line, "PRIVATE KEY") {
			border := keyBorder().FindStringSubmatchIndex(line)
			if border == nil {
				break
			}
			out.WriteString(k.body(line[:border[0]], replace) + line[border[0]:border[1]])
			k.linesLeft = 0
			if line[border[2]:border[3]] == "BEGIN" {
				k.linesLeft = maxGap + 2
			}
			line = line[border[1]:]
		}
		out.WriteString(k.body(line, replace))
		k.linesLeft = max(0, k.linesLeft-1)
	}
	return out.String()
}

func (k *keyScanner) body(text string, replace func(string) string) string {
	if k.linesLeft == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range keyText().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(match[2], match[4]), max(match[3], match[5])
		size := end - start
		onHeaderLine := k.linesLeft > maxGap+1
		if size < 40 && onHeaderLine || size < 64 && classChanges(text[start:end]) < size/8 {
			continue // A name in code, or a path.
		}
		out.WriteString(text[done:start] + replace(text[start:end]))
		done = end
		k.linesLeft = maxGap
	}
	return out.String() + text[done:]
}

// keyLines returns the lines of a text's private keys, so that each is masked without its header too.
func keyLines(text string) (found []needle) {
	new(keyScanner).scan(text, func(piece string) string {
		if len(piece) >= 16 {
			found = append(found, needle{name: keyName, text: piece})
		}
		return piece
	})
	return found
}
