// Package language is how a session asks language servers, whether an editor runs them or the daemon.
package language

import (
	"context"
	"encoding/json"
	"errors"

	"agentls/internal/base/position"
)

// A Source is a set of language servers. It sees files as the agent does, unsaved text included.
// Paths are absolute, with links resolved.
type Source interface {
	// Ask puts a question to the server of the question's file. It fails with ErrNoServer if it has none.
	Ask(ctx context.Context, question Question) (Answer, error)
	// Diagnose has the servers look at these files as they are now, open or not. It returns when they
	// have, or with a partial report just before ctx's deadline. With no paths it returns what is known.
	Diagnose(ctx context.Context, paths []string) (Report, error)
}

// ErrNoServer tells that a source has no language server for a file. It may be wrapped with the cause.
var ErrNoServer = errors.New("no language server")

// Method is the LSP request that a question becomes.
type Method string

// The requests that every source takes. References include the declaration.
const (
	Definition       Method = "textDocument/definition"
	References       Method = "textDocument/references"
	Hover            Method = "textDocument/hover"
	Rename           Method = "textDocument/rename"
	FileSymbols      Method = "textDocument/documentSymbol"
	WorkspaceSymbols Method = "workspace/symbol"
)

// Question is one request to a language server.
type Question struct {
	Method Method
	// Path picks the server, also for WorkspaceSymbols.
	Path string
	// Position counts in UTF-16.
	Position position.Position
	// Name is what WorkspaceSymbols looks for, or the new name of a Rename.
	Name string
}

// Answer is what a language server said.
type Answer struct {
	// Result is LSP's result of the method, in any of its forms, with positions in Encoding.
	Result   json.RawMessage
	Encoding position.Encoding
	// Partial, if it is not empty, says why something may be missing, as in "gopls is still indexing".
	Partial string
}

// Report is what language servers find wrong.
type Report struct {
	// Diagnostics are all that the servers hold, of other files too.
	Diagnostics []Diagnostic
	// Checked are the files that a server has looked at. Of any other, no diagnostics means nothing.
	Checked []string
	// Whole gives, for those of them whose server checks all of its project unasked, that project's folder.
	Whole map[string]string
	// Unchecked tells, by path, why no server looks at a file, as in "gopls is not installed". It may lack a file.
	Unchecked map[string]string
	// Served are files that the source has a server for, though that may not have looked at them.
	// No later source is asked about them.
	Served []string
	// Partial is as in Answer.
	Partial string
}

// Diagnostic is one finding of a language server.
type Diagnostic struct {
	Path string
	// Line counts from 1.
	Line int
	// Severity is LSP's: 1 for an error, up to 4 for a hint.
	Severity        int
	Message, Source string
}
