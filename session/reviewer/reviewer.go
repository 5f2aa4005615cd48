// Package reviewer is /review: a fresh agent reads some changes, and its findings become proposed comments.
package reviewer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/session/bound"
	"agentls/session/comments"
	"agentls/session/config"
	"agentls/session/consult"
	"agentls/session/notice"
	"agentls/session/scope"
	"agentls/session/state"
	"agentls/session/stored"
)

// ToolName is that of a review's item.
const ToolName = "review"

const lastScope stored.Key[state.Scope] = "reviewed"

// LastScope returns that of a session's latest review, or else the uncommitted changes.
func LastScope(session stored.Session) state.Scope {
	return cmp.Or(lastScope.Get(session), state.Scope{Kind: state.ScopeUncommitted})
}

// Session is the one whose changes are reviewed, with the review's item.
type Session interface {
	Revise(change func(*state.Item))
	// Conclude closes the item, and adds a notice.
	Conclude(notice state.Item)
	// Consult runs a task, and calls watch with its session as that changes.
	Consult(ctx context.Context, task consult.Task, watch func(state.Snapshot)) (answer string, _ error)
}

// Review is one that is about to start.
type Review struct {
	Book    comments.Book
	Changes scope.Changes
	// Chosen picks the reviewer, and Author names it.
	Chosen config.Chosen
	Author string
	// Focus is the person's words on what to look for.
	Focus string
}

// Item returns the one that shows the review while it runs.
func (r Review) Item() state.Item {
	title := scope.Describe(r.Changes.Scope) + ", by " + r.Author
	if r.Focus != "" {
		title += ": " + cut.Headline(r.Focus)
	}
	tool := state.Tool{Name: ToolName, Kind: state.ToolOther, Label: "Review", Title: title}
	return state.Item{Kind: state.ItemTool, Tool: &tool}
}

// Run has the changes read, and proposes what is found. It changes no file, and tells the session's model nothing.
func (r Review) Run(ctx context.Context, s Session) error {
	var shown state.Tool
	describe := func(now state.Tool) {
		if now.Summary != shown.Summary || now.SessionID != shown.SessionID {
			shown = now
			s.Revise(func(item *state.Item) {
				item.Tool = new(*item.Tool)
				item.Tool.Summary, item.Tool.SessionID = now.Summary, now.SessionID
			})
		}
	}
	text, lacking := prompt(r.Changes, r.Focus)
	task := consult.Task{Chosen: r.Chosen, Title: "Review " + scope.Describe(r.Changes.Scope), Prompt: text}
	task.Answers = func(text string) bool { return parse(text).listed }
	var remarks []string
	said, err := s.Consult(ctx, task, func(theirs state.Snapshot) {
		describe(state.Tool{SessionID: theirs.Session.ID, Summary: doing(theirs)})
		remarks = r.remarks(theirs)
	})
	if err != nil {
		describe(state.Tool{SessionID: shown.SessionID})
		return fmt.Errorf("the review failed, and /review starts another: %w", err)
	}
	if lacking > 0 {
		remarks = append(remarks, "It was not given the whole diff of "+english.Plural(lacking, "file", "")+".")
	}
	lastScope.Change(r.Book.Session, func(last *state.Scope) { *last = r.Changes.Scope })
	summary, report := r.conclude(parse(said), append(remarks, r.Changes.Remark))
	describe(state.Tool{SessionID: shown.SessionID, Summary: summary})
	s.Conclude(report)
	return nil
}

// remarks returns what the person would have been told in the reviewer's session.
func (r Review) remarks(theirs state.Snapshot) (lines []string) {
	if why := theirs.Session.NoSandbox; why != "" {
		lines = append(lines, "The sandbox of "+r.Author+" was not complete: "+why)
	}
	for _, item := range theirs.Items {
		if item.Kind == state.ItemNotice && item.Status == state.ItemDone && !slices.Contains(lines, item.Text) {
			lines = append(lines, item.Text)
		}
	}
	return lines
}

// doing names the reviewer's latest call.
func doing(theirs state.Snapshot) string {
	for _, item := range slices.Backward(theirs.Items) {
		if item.Tool != nil {
			return cut.Headline(item.Tool.Heading())
		}
	}
	return ""
}

// conclude proposes an answer's findings. The notice has all of the answer that did not become a comment.
func (r Review) conclude(a answer, remarks []string) (summary string, _ state.Item) {
	proposed, left := r.Book.Propose(r.Author, a.findings, r.Changes.Files)
	summary = english.Plural(len(a.findings), "finding", "")
	var lines []string
	switch {
	case !a.listed:
		summary = "its answer has no list of findings"
		lines = append(lines, "No findings could be read from the answer of "+r.Author+". It says:")
	case len(a.findings) == 0 && a.rest == "":
		summary = "no findings"
		lines = append(lines, r.Author+" found nothing in "+scope.Describe(r.Changes.Scope)+".")
	case len(a.findings) == 0:
		summary = "no findings listed"
		lines = append(lines, r.Author+" lists no findings, and says:")
	case a.rest != "":
		lines = append(lines, r.Author+" also says:")
	}
	lines = append(lines, bound.Clip(a.rest, bound.Title))
	for _, f := range left {
		lines = append(lines, fmt.Sprintf("Not made a comment, since %s: %s:%d: %s", f.Why, f.Path, f.Line, f.Text))
	}
	lines = append(lines, remarks...)
	if len(proposed) > 0 {
		word := cmp.Or(r.Changes.Scope.Branch, string(r.Changes.Scope.Kind))
		const hint = "Nothing was changed. Keep, drop and send the findings in /changes %s, or with /comments."
		lines = append(lines, fmt.Sprintf(hint, word))
	}
	below := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	if len(proposed) == 0 {
		return summary, notice.Text(bound.Clip(below, bound.Output))
	}
	isNew := func(c state.Comment) bool { return slices.Contains(proposed, c.ID) }
	return summary, comments.Table(r.Book.List(), isNew, bound.Clip(below, bound.Output))
}
