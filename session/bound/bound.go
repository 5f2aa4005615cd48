// Package bound keeps what travels to clients small enough for a frame, whatever an agent or an older version stored.
// What it cuts, it marks. It never changes its arguments, which others may be reading.
package bound

import (
	"fmt"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/diff"
	"agentls/session/state"
)

// The limits, in bytes or entries.
const (
	// Frame is what one message may take on the wire, with room to spare for its envelope.
	Frame = 60 << 20
	// Patch is for the diff of one file, and Patches for all those of an item or an approval.
	Patch   = 256 << 10
	Patches = 1 << 20
	// Output is for a tool's output, and for the command of an approval.
	Output = 1 << 20
	// Text is for any other item. No prompt is longer.
	Text = 8 << 20
	// Title is for what names something: a title, a summary, a path, a label or a step.
	Title = 64 << 10
	// Entries is for each list of an item or an approval. Each entry's text has an even share of Output.
	Entries = 1000

	// slack is what a cut text may be over its limit by, for the mark. So cutting it again changes nothing.
	slack = 200
)

// Clip returns a text, or its start and its end with a mark between them.
func Clip(text string, limit int) string {
	if len(text) <= limit+slack {
		return text
	}
	return fmt.Sprintf("%s[… %d bytes left out …]%s", cut.Head(text, limit/2), len(text)-limit, cut.Tail(text, limit/2))
}

// Tool returns a tool call within the limits.
func Tool(tool state.Tool) state.Tool {
	tool.Name, tool.Title, tool.Summary = Clip(tool.Name, Title), Clip(tool.Title, Title), Clip(tool.Summary, Title)
	tool.Label, tool.Remark = Clip(tool.Label, Title), Clip(tool.Remark, Title)
	tool.Errors = list(tool.Errors, func(e *state.EditError) *string { return &e.Message })
	tool.Diffs = Diffs(tool.Diffs)
	tool.Locations = list(tool.Locations, func(location *state.Location) *string { return &location.Path })
	return tool
}

// notice returns a notice's fields within the limits.
func notice(n state.Notice) state.Notice {
	n.Text = Clip(n.Text, Output)
	n.Diffs = Diffs(n.Diffs)
	n.Rows = slices.Clone(n.Rows[:min(len(n.Rows), Entries)])
	for i, row := range n.Rows {
		cells := slices.Clone(row.Cells)
		for c, cell := range cells {
			cells[c] = Clip(cell, min(Title, Output/len(n.Rows)/len(cells)))
		}
		n.Rows[i].Cells = cells
	}
	return n
}

// list returns the first entries of a list, each with its share of text.
func list[T any](entries []T, text func(*T) *string) []T {
	entries = slices.Clone(entries[:min(len(entries), Entries)])
	for i := range entries {
		field := text(&entries[i])
		*field = Clip(*field, min(Title, Output/len(entries)))
	}
	return entries
}

// Diffs returns diffs within the limits. Small ones stay whole, and the others share what room is left.
func Diffs(diffs []state.Diff) []state.Diff {
	if len(diffs) > Entries {
		diffs = append(slices.Clip(diffs[:Entries-1]), summarize(diffs[Entries-1:]))
	}
	diffs = list(diffs, func(d *state.Diff) *string { return &d.Path })
	share := patchShare(diffs)
	for i, d := range diffs {
		if len(d.Patch) > share+slack {
			short := diff.Shorten(d.Patch, share)
			diffs[i].Patch, diffs[i].Cut = short.Text, d.Cut || short.Cut
		}
	}
	return diffs
}

// patchShare returns the largest size for a patch at which all fit in Patches.
func patchShare(diffs []state.Diff) int {
	sizes := make([]int, len(diffs))
	for i, d := range diffs {
		sizes[i] = len(d.Patch)
	}
	slices.Sort(sizes)
	room := Patches
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return min(share, Patch)
		}
		room -= size
	}
	return Patch
}

// summarize returns one diff that stands for many.
func summarize(diffs []state.Diff) state.Diff {
	sum := state.Diff{Path: fmt.Sprintf("(%d more files)", len(diffs)), Cut: true}
	for _, d := range diffs {
		sum.Added += d.Added
		sum.Removed += d.Removed
	}
	return sum
}

// Item returns an item within the limits.
func Item(item state.Item) state.Item {
	limit := Text
	if item.Tool != nil {
		item.Tool = new(Tool(*item.Tool))
		limit = Output
	}
	if item.Notice != nil {
		item.Notice = new(notice(*item.Notice))
	}
	item.Text = Clip(item.Text, limit)
	item.Plan = list(item.Plan, func(step *state.PlanStep) *string { return &step.Text })
	// Only text that is mostly control characters, each of which takes six bytes, gets this far.
	if ItemSize(item) > Frame*2/3 {
		return shrink(item, Output)
	}
	return item
}

// shrink cuts an item to far below the usual limits. Its attachments keep only their names.
func shrink(item state.Item, limit int) state.Item {
	if ItemSize(item) <= limit {
		return item
	}
	item.Text = Clip(item.Text, limit)
	item.Notice = nil // The text says the same.
	item.Attachments = slices.Clone(item.Attachments)
	for i, attachment := range item.Attachments {
		attachment.Path = Clip(attachment.Path, Output/Entries)
		attachment.Text, attachment.Data = "", ""
		item.Attachments[i] = attachment
	}
	if item.Tool != nil {
		tool := state.Tool{Name: Clip(item.Tool.Name, limit), Kind: item.Tool.Kind, Title: Clip(item.Tool.Title, limit)}
		tool.Label, tool.Outside = Clip(item.Tool.Label, limit), item.Tool.Outside
		item.Tool = &tool
	}
	return item
}

// Items returns each item within the limits.
func Items(items []state.Item) []state.Item {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = Item(item)
	}
	return items
}

// Approval returns an approval within the limits. Its answer rows are made from options that are within them already.
func Approval(approval state.Approval) state.Approval {
	approval.Title, approval.Command = Clip(approval.Title, Title), Clip(approval.Command, Output)
	approval.Reason, approval.Path = Clip(approval.Reason, Title), Clip(approval.Path, Title)
	approval.Diffs = Diffs(approval.Diffs)
	approval.Options = list(approval.Options, func(option *state.Option) *string { return &option.Label })
	return approval
}

// Snapshot returns a snapshot that fits a frame. If it is too large, its items are cut and never its draft:
// a client sends the draft back as it got it, so a cut would lose text.
func Snapshot(snapshot state.Snapshot) state.Snapshot {
	snapshot.Items, snapshot.Approvals = Items(snapshot.Items), slices.Clone(snapshot.Approvals)
	room := Frame - DraftSize(snapshot.Draft) - commentsSize(snapshot.Comments)
	for i, approval := range snapshot.Approvals {
		snapshot.Approvals[i] = Approval(approval)
		room -= ApprovalSize(snapshot.Approvals[i])
	}
	for limit := Text; limit > slack && itemsSize(snapshot.Items) > room; limit /= 4 {
		for i, item := range snapshot.Items {
			snapshot.Items[i] = shrink(item, limit)
		}
	}
	return snapshot
}

// Update returns an update whose changes are within the limits.
func Update(update state.Update) state.Update {
	update.Changes = slices.Clone(update.Changes)
	for i := range update.Changes {
		change := &update.Changes[i]
		switch {
		case change.Item != nil:
			change.Item = new(Item(*change.Item))
		case change.Approval != nil:
			change.Approval = new(Approval(*change.Approval))
		case change.Snapshot != nil:
			change.Snapshot = new(Snapshot(*change.Snapshot))
		}
	}
	return update
}
