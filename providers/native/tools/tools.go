// Package tools is what the native agent can do: read, search, edit, run and ask.
package tools

import (
	"context"
	"encoding/json"

	"agentls/providers/native/library"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/seen"
	"agentls/session/state"
)

// Tool is something that a model can call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	Kind              state.ToolKind
	// Grammar is as in model.Tool.
	Grammar string
	// Hidden tools are not offered, but run if a model calls them anyway.
	Hidden bool
	// Server names the MCP server that offers it, if one does.
	Server string
	// Parallel lets a call run at the same time as others of such tools.
	Parallel bool
	// Title names what a call acts on. It may be nil.
	Title func(Call) string
	// Run does the work, once Call.Authorize has allowed it. The text of its error
	// goes to the model, after whatever text the result has.
	Run func(context.Context, Call) (Result, error)
	// unlisted tools show their own work. Their calls have an item, and a ToolRun, only once they have failed.
	unlisted bool
	// own tools are those of this package.
	own bool
	// takes, if it is set, is the schema that calls must fit. It has more parameters than the model is told of.
	takes json.RawMessage
}

// Call is one use of a tool.
type Call struct {
	*session.ToolRun
	Turn *session.Turn
	// Arguments is a JSON object, as Mend has left it.
	Arguments string
	// AfterFailure tells that an earlier edit of the call's file, in the same reply, has failed. The call is
	// checked, so that the model learns of all its mistakes at once, but changes nothing.
	AfterFailure bool
	// Hooks, unless it is nil, puts the user's hooks around edits that the call finds only as it runs.
	Hooks func(ctx context.Context, parts []Part, apply func() (Result, error)) (Result, error)
	// tools are those that the call was started among. A skill takes the shell from them.
	tools []Tool
	// skills are those whose files a read needs no approval for.
	skills []library.Entry
}

// Result is the outcome of a call.
type Result struct {
	// Text is shown and goes to the model. Note goes to the model alone.
	Text, Note string
	// Instructions are the project's for the files of the call. They go to the model alone, and are never cut.
	Instructions string
	Images       []history.Image
	Failed       bool
	// told, if it is not empty, goes to the model in place of Text.
	told string
	// newErrors tells the model what its edits have broken.
	newErrors string
	// seen is what Text and Note, or the call itself, let the model know of files.
	seen []seen.Record

	// These go into the item's state.Tool.
	summary   string
	remark    string
	denied    bool
	sessionID string
	diffs     []state.Diff
	errors    []state.EditError
	locations []state.Location
	exitCode  *int
}

// Changed returns the paths, as people see them, of the files that the call has changed.
func (r Result) Changed() (paths []string) {
	for _, diff := range r.diffs {
		paths = append(paths, diff.Path)
	}
	return paths
}

// For returns a turn's tools. Those that need a language server or a person are offered only if there is one.
// A subagent does not plan.
func For(turn *session.Turn, languages, person bool) []Tool {
	diagnostics, lookup, question, propose := diagnosticsTool(), lookupTool(), questionTool(), proposeTool()
	diagnostics.Hidden, lookup.Hidden = !languages, !languages
	question.Hidden, propose.Hidden = !person, !person
	edit, patch := editTool(), patchTool()
	edit.Hidden = writesPatches(turn.Settings.Like(turn.Info.Model))
	patch.Hidden = !edit.Hidden
	all := []Tool{
		readTool(), writeTool(), edit, patch, grepTool(), globTool(), shellTool(),
		diagnostics, lookup, question, jobTool(), fetchTool(),
	}
	if turn.Parent() == nil {
		all = append(all, planTool(), propose)
	}
	return all
}

// Shared returns the tools that hosted agents get too: those that reach the person, their
// editor and their terminals. An agent's own read sees only the disk.
func Shared() []Tool {
	return append([]Tool{questionTool(), diagnosticsTool(), lookupTool(), readTool()}, Terminal()...)
}

// Commands returns the tools by which a confined hosted agent runs what its own sandbox would stop.
func Commands() []Tool { return []Tool{shellTool(), jobTool()} }
