package loose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// maxEncodings is how often arguments may have been put into a string.
const maxEncodings = 3

// repair returns the JSON value that a text holds, also one that was encoded twice. It adds no missing end,
// since half a command or file is another command or file.
func repair(text string) (value, bool) {
	for range maxEncodings {
		v := value(cmp.Or(strings.TrimSpace(text), "{}"))
		if !json.Valid(v) {
			escaped, ok := escapeControls(string(v))
			standard, err := hujson.Standardize(escaped) // For trailing commas.
			if !ok || err != nil {
				return nil, false
			}
			v = value(strings.TrimSpace(string(standard)))
		}
		if v.isNull() {
			return value("{}"), true
		}
		if !v.isString() {
			return v, true
		}
		text = v.text()
	}
	return nil, false
}

// escapeControls escapes the raw line breaks and tabs in strings. It fails for a string that has a raw line
// break and a \n, which could then be a line break or the two characters of source code.
func escapeControls(text string) (escaped []byte, ok bool) {
	var inString, rawBreak, escapedBreak bool
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString, rawBreak, escapedBreak = !inString, false, false
			escaped = append(escaped, c)
		case inString && c == '\\' && i+1 < len(text):
			i++
			escapedBreak = escapedBreak || text[i] == 'n'
			escaped = append(escaped, c, text[i])
		case inString && c < ' ':
			rawBreak = rawBreak || c == '\n'
			escaped = fmt.Appendf(escaped, `\u%04x`, c)
		default:
			escaped = append(escaped, c)
		}
		if rawBreak && escapedBreak {
			return nil, false
		}
	}
	return escaped, true
}
