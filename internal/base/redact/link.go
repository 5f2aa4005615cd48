package redact

import (
	"crypto/rand"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/lazy"
)

// The web page's secrets let their holder act as the person, so they are cut out even of what the person types.

// The names in the masks of the web page's secrets.
const (
	LinkName   = "agentls link"
	DeviceName = "agentls device"
	CodeName   = "QR code"
)

const (
	linkPrefix   = "agentls_link_"
	devicePrefix = "agentls_device_"
	// secretLength is that of crypto/rand.Text. A part of minPart characters is cut too: less tells nothing.
	secretLength = 26
	minPart      = 8
	// rowBreak is what comes between two rows of a text that a terminal has wrapped, in a window with a border too.
	rowBreak = " \t\r\n│"
)

// NewLinkSecret returns a link's secret. The part that Excerpt may see alone is one that it knows.
func NewLinkSecret() string {
	for {
		if secret := rand.Text(); looksRandom(secret[minPart-1:]) {
			return linkPrefix + secret
		}
	}
}

// NewCredential returns a device's secret, in the shape that Links masks.
func NewCredential() string { return devicePrefix + rand.Text() }

// looksRandom tells a part of a secret from a word in capitals, or a number.
func looksRandom(text string) bool {
	return strings.ContainsAny(text, "234567") && strings.ToLower(text) != text
}

func maskNamed(name string) string { return "[secret: " + name + "]" }

// Links masks the web page's links and credentials, wrapped or not, and the QR code in a text that has a link.
// It keeps the number of lines. It runs on all output, so it uses no pattern to find them.
func Links(text string) string {
	var out strings.Builder
	done := 0
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '_')
		if next < 0 {
			break
		}
		i += next + 1
		start, name := prefixAtEnd(text[done:i])
		if name == "" {
			continue
		}
		if length := secretAtStart(text[i:]); length > 0 {
			start, i = done+start, i+length
			out.WriteString(text[done:start] + maskNamed(name) + lineEnds(text[start:i]))
			done = i
		}
	}
	if done > 0 {
		text = out.String() + text[done:]
	}
	if hasCode(text) && strings.Contains(text, maskNamed(LinkName)) {
		return maskCodes(text)
	}
	return text
}

// LinksAndCodes is Links for a text that may be any part of a screen. It takes every QR code for a link's.
func LinksAndCodes(text string) string {
	if text = Links(text); hasCode(text) {
		return maskCodes(text)
	}
	return text
}

// prefixAtEnd returns where the prefix that ends a text starts, and the name of its kind of secret.
func prefixAtEnd(text string) (start int, name string) {
	if start, ok := wrappedSuffix(text, linkPrefix); ok {
		return start, LinkName
	}
	if start, ok := wrappedSuffix(text, devicePrefix); ok {
		return start, DeviceName
	}
	return 0, ""
}

func wrappedSuffix(text, suffix string) (start int, ok bool) {
	for i := len(suffix) - 1; i >= 0; i-- {
		if text != "" && (text[len(text)-1] <= ' ' || text[len(text)-1] >= utf8.RuneSelf) { // Trimming is slow.
			text = strings.TrimRight(text, rowBreak)
		}
		if text == "" || text[len(text)-1] != suffix[i] {
			return 0, false
		}
		text = text[:len(text)-1]
	}
	return len(text), true
}

// secretAtStart returns how many bytes the secret at the start of a text takes, or 0.
func secretAtStart(text string) (length int) {
	found := 0
	for rest := text; found < secretLength; found++ {
		rest = strings.TrimLeft(rest, rowBreak)
		if rest == "" || !isBase32(rest[0]) {
			break
		}
		rest = rest[1:]
		length = len(text) - len(rest)
	}
	if found < minPart {
		return 0
	}
	return length
}

func isBase32(c byte) bool { return 'A' <= c && c <= 'Z' || '2' <= c && c <= '7' }

func lineEnds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// hasCode looks for the square that three corners of a QR code have, as package qr draws it.
func hasCode(text string) bool {
	return strings.Contains(text, "█▀▀▀▀▀█") && strings.Contains(text, "█ ███ █")
}

var codeRow = lazy.Regexp(`[█▀▄][█▀▄ ]{5,}[█▀▄]`)

// maskCodes masks each drawing that has a QR code. A line of other text ends a drawing.
func maskCodes(text string) string {
	var out strings.Builder
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		if end == len(text) || !strings.ContainsAny(line, "█▀▄") && strings.TrimSpace(line) != "" {
			drawing := text[start:end]
			if hasCode(drawing) {
				drawing = codeRow().ReplaceAllStringFunc(drawing, maskRow)
			}
			out.WriteString(drawing)
			start = end
		}
	}
	return out.String()
}

// maskRow spares a progress bar, which has no half blocks.
func maskRow(row string) string {
	if !strings.ContainsAny(row, "▀▄") {
		return row
	}
	return maskNamed(CodeName)
}
