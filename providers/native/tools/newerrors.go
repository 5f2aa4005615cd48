package tools

import (
	"context"
	"strings"

	"agentls/session"
	"agentls/session/state"
)

// addNewErrors tells what the agent's edits have broken. It comes after the hooks, which may format a file.
// The person sees an edit's errors under it, and those that came late as a notice.
func (r *Result) addNewErrors(ctx context.Context, turn *session.Turn) {
	news := turn.Errors.Collect(ctx)
	news.Late = news.Late || len(r.diffs) == 0
	r.newErrors = news.Note()
	switch remark := news.Remark(); {
	case remark == "":
	case !news.Late:
		r.errors = news.Errors
		r.summary += ", " + remark
		r.remark = strings.TrimPrefix(r.remark+", "+remark, ", ")
	case len(news.Errors) > 0:
		turn.Notice(news.Notice())
	}
}

// prepareForEdit has a file's language server start while the model thinks or the person decides.
func (c Call) prepareForEdit(path string) {
	if c.Turn.Mode() != state.ModePlan && c.Turn.Role().Only.Has("write") {
		c.Turn.Errors.Warm(path)
	}
}
