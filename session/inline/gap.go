package inline

import (
	"strings"

	"agentls/internal/base/cut"
	"agentls/session/secret"
	"agentls/session/workspace"
)

// How many bytes the model sees on each side of the cursor. They fit llama-server's default batch of 2,048 tokens.
const (
	beforeBytes = 4 << 10
	afterBytes  = 3 << 9
	// stride is the step in which the start moves. While that stays, a server has the text in its cache.
	stride = 1 << 10
)

// Gap is what a model is asked to fill. Its texts are masked and have LF endings.
type Gap struct {
	Before, After string
	// OneLine tells that the cursor's line goes on, so that the answer must end in it.
	OneLine bool
}

// window returns the part of a document that is shown. It has whole lines, unless those are very long.
func window(r Request) (start, end int) {
	start = cut.Boundary(r.Text, max(0, r.Cursor-beforeBytes)/stride*stride)
	if start > 0 {
		start += strings.IndexByte(r.Text[start:start+stride], '\n') + 1
	}
	end = cut.Boundary(r.Text, r.Cursor+afterBytes)
	if end < len(r.Text) {
		if last := strings.LastIndexByte(r.Text[end-stride:end], '\n'); last >= 0 {
			end += last + 1 - stride
		}
	}
	return start, end
}

// gapAt returns false where no model is asked: in a secret, in a binary file, or with nothing to go by.
func gapAt(r Request, masker secret.Masker) (Gap, bool) {
	start, end := window(r)
	before, after, ok := masker.Around(r.Text, start, r.Cursor, end)
	gap := Gap{Before: withLF(before), After: withLF(after)}
	line, _, _ := strings.Cut(gap.After, "\n")
	gap.OneLine = strings.TrimSpace(line) != ""
	shown := gap.Before + gap.After
	return gap, ok && strings.TrimSpace(shown) != "" && !strings.Contains(shown, "\x00")
}

// withLF also takes a lone CR for the end of a line, as LSP does.
func withLF(text string) string { return strings.ReplaceAll(workspace.Plain(text), "\r", "\n") }
