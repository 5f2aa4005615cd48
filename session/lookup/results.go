package lookup

import (
	"bytes"
	"encoding/json"
	"strings"

	"agentls/internal/base/position"
)

// These are LSP's results. Where it has several forms for one thing, a type here has the fields of all.

// list is a JSON array, or its only element.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) && string(data) != "null" {
		*l = make(list[T], 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// span is a Range.
type span struct{ Start, End position.Position }

// location is a Location or a LocationLink.
type location struct {
	URI, TargetURI                           string
	Range, TargetRange, TargetSelectionRange *span
}

func (l location) target() (uri string, at span) {
	for _, r := range []*span{l.TargetRange, l.TargetSelectionRange, l.Range} {
		if r != nil {
			at = *r
		}
	}
	return l.URI + l.TargetURI, at
}

// symbolResult is a DocumentSymbol, a SymbolInformation or a WorkspaceSymbol.
type symbolResult struct {
	Name, ContainerName   string
	Kind                  int
	Range, SelectionRange span
	Children              []symbolResult
	// Location is nil in a DocumentSymbol.
	Location *location
}

// hover is a Hover.
type hover struct{ Contents list[markup] }

// markup is a MarkupContent or either form of a MarkedString.
type markup string

func (m *markup) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(m)) == nil {
		return nil
	}
	var fields struct{ Value string }
	err := json.Unmarshal(data, &fields)
	*m = markup(fields.Value)
	return err
}

// String leaves out the fences, rules and blank lines, which only serve to draw it.
func (h hover) String() string {
	var lines []string
	for _, part := range h.Contents {
		for line := range strings.Lines(string(part)) {
			if bare := strings.TrimSpace(line); strings.Trim(bare, "-") != "" && !strings.HasPrefix(bare, "```") {
				lines = append(lines, strings.TrimRight(line, " \r\n"))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// workspaceEdit is a WorkspaceEdit.
type workspaceEdit struct {
	Changes         map[string][]textEdit
	DocumentChanges []struct {
		// Kind is set where a file is created, renamed or deleted.
		Kind         string
		TextDocument struct{ URI string }
		Edits        []textEdit
	}
}

// textEdit is a TextEdit. A SnippetTextEdit has no NewText.
type textEdit struct {
	Range   span
	NewText *string
}
