// Package lookup asks language servers about a name. Servers want a column, which models cannot count. So the name is
// found in the text, and the server tells what each place stands for: a comment or a string stands for nothing.
package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"agentls/internal/base/position"
	"agentls/session/language"
	"agentls/session/workspace"
)

// busyWait is what a question gets once a server has used up the time of an earlier one.
const busyWait = time.Second

// Sight is the files that the one who asks may see.
type Sight interface {
	// Shows reports whether a file's text may be shown unasked.
	Shows(path string) bool
	// Guards reports whether a file is secret, or a rule restricts it. No server is made to open such a file.
	Guards(path string) bool
	// Holding returns, in order, the files of the searched folder that it shows and whose text passes a test.
	// Each such text has the word, in some case.
	Holding(ctx context.Context, word string, test func(text string) bool) []string
}

// Lookup serves one call. It reads each file once, so that all its places are of the same text.
type Lookup struct {
	files   *workspace.Workspace
	servers language.Source
	sight   Sight

	texts    map[string]*text
	outlines map[string][]declaration
	partial  string
}

// New returns a lookup that has asked nothing yet.
func New(files *workspace.Workspace, servers language.Source, sight Sight) *Lookup {
	return &Lookup{
		files: files, servers: servers, sight: sight,
		texts: map[string]*text{}, outlines: map[string][]declaration{},
	}
}

// Partial tells why the answers so far may lack something, or is "".
func (l *Lookup) Partial() string { return l.partial }

// ask decodes an answer into result, and returns how its characters count.
func (l *Lookup) ask(ctx context.Context, question language.Question, result any) (position.Encoding, error) {
	if l.partial != "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, busyWait)
		defer cancel()
	}
	answer, err := l.servers.Ask(ctx, question)
	if err != nil {
		return "", err
	}
	l.partial = cmp.Or(l.partial, answer.Partial)
	if len(answer.Result) == 0 {
		return answer.Encoding, nil
	}
	if err := json.Unmarshal(answer.Result, result); err != nil {
		return "", fmt.Errorf("the language server's answer to %s cannot be read: %w", question.Method, err)
	}
	return answer.Encoding, nil
}

// about returns a question about the name at a place.
func (l *Lookup) about(method language.Method, at Place) language.Question {
	return language.Question{Method: method, Path: at.Path, Position: l.text(at.Path).aim(at.offset)}
}

// places asks a question whose answer is locations.
func (l *Lookup) places(ctx context.Context, method language.Method, at Place, word string) ([]Place, error) {
	var locations list[location]
	encoding, err := l.ask(ctx, l.about(method, at), &locations)
	places := make([]Place, len(locations))
	for i, location := range locations {
		places[i] = l.place(location, encoding, word)
	}
	return places, err
}

// References returns the lines that declare or use a symbol, in order.
func (l *Lookup) References(ctx context.Context, symbol Symbol) ([]Place, error) {
	places, err := l.places(ctx, language.References, symbol.At, symbol.word)
	return byLine(places), err
}

// Type returns what an editor would show over a symbol: its type, and often its documentation.
func (l *Lookup) Type(ctx context.Context, symbol Symbol) (string, error) {
	var result hover
	_, err := l.ask(ctx, l.about(language.Hover, symbol.found), &result)
	return result.String(), err
}
