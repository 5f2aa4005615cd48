package acp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
	"agentls/session"
	"agentls/session/label"
	"agentls/session/replace"
	"agentls/session/state"
	"agentls/session/workspace"
)

var toolName = lazy.Regexp(`^[a-z][\w-]*$`)

// call is a tool call of the agent's. The exchange's lock guards it.
type call struct {
	report
	// ours is set for a call of one of our tools. That tool shows its own item, so run is nil.
	ours bool
	run  *session.ToolRun
	// edits are whole files. fragments are the diffs that could not be placed in one.
	edits, fragments []workspace.Edit
	shown            string // The output so far.
	firstTitle       string // OpenCode names a tool only there.
	finished         bool
	// confirms is the latest request to steer before the call began. Its model has had that once the call completes.
	confirms int
}

// track shows a new call, or a change to one. It expects the lock.
func (x *exchange) track(change sdk.ToolCallUpdate) *call {
	c, seen := x.calls[change.ToolCallId]
	if !seen {
		c = &call{confirms: x.injections}
		x.calls[change.ToolCallId] = c
		x.closeStream()
		x.goesOn()
		x.unanswered = false
		x.setStep(change.ToolCallId)
		x.process.place.setWorking(true)
	}
	if c.finished {
		return c
	}
	c.merge(change)
	if c.confirms == x.injections && c.status == sdk.ToolCallStatusCompleted {
		x.confirm()
	}
	if x.process.complete != nil {
		x.process.complete(change.ToolCallId, &c.report)
	}
	// Only the first report counts, since a later title may leave out the server's name.
	if !seen {
		c.firstTitle = c.title
		c.ours = x.conversation.access.isOurTool(&c.report)
	}
	if c.ours {
		c.finished = ended(c.status)
		if c.finished {
			x.noteBlocked(c, "")
			x.turn.Budget.CountStep()
		}
		return c
	}
	if content, ok := change.Content.Value(); ok {
		x.placeDiffs(c, content)
	}
	if tool := x.describe(c); c.run == nil {
		c.run = x.turn.StartTool(tool)
		if parent := x.turn.Parent(); parent != nil {
			parent.Output(cut.Headline(label.Of(tool)+" "+tool.Title) + "\n")
		}
	} else {
		c.run.Describe(func(shown *state.Tool) { *shown = tool })
	}
	output := c.output()
	switch c.status {
	case sdk.ToolCallStatusCompleted:
		for _, edit := range c.edits {
			x.turn.Edits.Reported(edit)
		}
		x.root().turn.Errors.Reported(c.edits...)
		x.learn(c)
		x.finish(c, state.ItemDone, cmp.Or(output, x.conversation.jobOutput(c.content)))
	case sdk.ToolCallStatusFailed:
		x.finish(c, state.ItemFailed, cmp.Or(output, x.conversation.jobOutput(c.content)))
	case sdk.ToolCallStatusInProgress:
		if more, grown := strings.CutPrefix(output, c.shown); grown && more != "" {
			c.run.Output(more)
			c.shown = output
		}
	}
	return c
}

func (x *exchange) finish(c *call, status state.ItemStatus, output string) {
	x.noteBlocked(c, output)
	c.run.Finish(status, output)
	x.turn.Budget.CountStep()
	tool := x.describe(c)
	x.closeStream()
	x.said = fmt.Appendf(x.said, "\n[%s %s: %s]\n", tool.Name, head(tool.Title, maxHandoverTool), status)
	*c = call{run: c.run, finished: true}
}

func ended(status sdk.ToolCallStatus) bool {
	return status == sdk.ToolCallStatusCompleted || status == sdk.ToolCallStatusFailed
}

// shownAs returns a call as people read it. Rules go by what the agent has reported.
func (r *report) shownAs(firstTitle string) state.Tool {
	tool := r.tool()
	if r.name == "" && tool.Kind == state.ToolOther && toolName().MatchString(firstTitle) {
		tool.Name = firstTitle
	}
	if r.command() == "" {
		tool.Title = label.Trim(tool)
	}
	return tool
}

func (x *exchange) describe(c *call) state.Tool {
	tool := c.shownAs(c.firstTitle)
	files := x.turn.Files
	if paths := c.paths(); len(paths) == 1 && (c.kind == sdk.ToolKindRead || c.kind == sdk.ToolKindEdit) {
		tool.Title = files.Display(files.Resolve(paths[0]))
	}
	for _, location := range c.locations {
		path := files.Display(files.Resolve(location.Path))
		tool.Locations = append(tool.Locations, state.Location{Path: path, Line: int(orZero(location.Line))})
	}
	added, removed := 0, 0
	for _, edit := range slices.Concat(c.edits, c.fragments) {
		diff := files.Diff(edit)
		tool.Diffs = append(tool.Diffs, diff)
		added += diff.Added
		removed += diff.Removed
		tool.Summary = fmt.Sprintf("+%d -%d", added, removed)
	}
	if code := orZero(tool.ExitCode); code != 0 {
		tool.Summary = fmt.Sprint("exit ", code)
	}
	return tool
}

// placeDiffs turns the diffs among a call's content into edits. The first report of
// a file is kept, since by the time of a later one the file may have changed.
func (x *exchange) placeDiffs(c *call, content []sdk.ToolCallContent) {
	placed := len(c.edits)
	var fragments []workspace.Edit
	for _, entry := range content {
		if entry.Diff == nil {
			continue
		}
		edit := workspace.Edit{
			Path: x.turn.Files.Resolve(entry.Diff.Path), Created: entry.Diff.OldText == nil,
			Before: []byte(orZero(entry.Diff.OldText)), After: []byte(entry.Diff.NewText),
		}
		i := slices.IndexFunc(c.edits, func(e workspace.Edit) bool { return e.Path == edit.Path })
		switch {
		case i >= placed: // A further hunk.
			if after, ok := swap(c.edits[i].After, edit.Before, edit.After); ok {
				c.edits[i].After = after
			} else if before, ok := swap(c.edits[i].Before, edit.After, edit.Before); ok {
				c.edits[i].Before = before
			} else {
				fragments = append(fragments, edit)
			}
		case i >= 0: // An earlier report has this file.
		case x.widen(&edit, c.status == sdk.ToolCallStatusCompleted):
			c.edits = append(c.edits, edit)
		default:
			fragments = append(fragments, edit)
		}
	}
	if len(fragments) > 0 || len(c.edits) > placed {
		c.fragments = fragments
	}
}

// widen makes an edit cover its whole file. Agents may send only the lines that
// change, and may do so before or after they change them.
func (x *exchange) widen(edit *workspace.Edit, applied bool) bool {
	if x.process.remote {
		return false
	}
	now, err := x.turn.Files.ReadText(edit.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		edit.Created = len(edit.Before) == 0
		return true
	case err != nil:
		return false
	case string(now) == string(edit.After):
		return true
	case len(edit.Before) == 0:
		edit.Before = now
		edit.Created = false
		return !applied
	}
	if after, ok := swap(now, edit.Before, edit.After); ok && !applied {
		edit.Before, edit.After = now, after
		return true
	}
	before, ok := swap(now, edit.After, edit.Before)
	if ok {
		edit.Before, edit.After = before, now
	}
	return ok
}

// swap replaces the one place in a text that holds old.
func swap(text, old, replacement []byte) ([]byte, bool) {
	swapped, ok := replace.Exact(string(text), string(old), string(replacement))
	return []byte(swapped), ok
}
