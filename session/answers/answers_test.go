package answers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/bound"
	"agentls/session/state"
)

func options(idsAndLabels ...string) (all []state.Option) {
	for _, pair := range idsAndLabels {
		id, label, _ := strings.Cut(pair, "=")
		all = append(all, state.Option{ID: id, Label: label})
	}
	return all
}

func TestRows(t *testing.T) {
	const note, question = "text deny: Deny with a note", state.ApprovalQuestion
	for name, test := range map[string]struct {
		approval state.Approval
		want     []string
	}{
		"an edit": {
			state.Approval{Options: options("allow=Allow", "allowSession=For now", "allowEdits=All", "deny=Deny")},
			[]string{
				"option allow: Allow [allow: allow]", "option allowSession: For now lasting",
				"option allowEdits: All [allowEdits: all edits] lasting", "option deny: Deny [deny: deny]", note,
			},
		},
		"a command for a terminal": {
			state.Approval{Options: options("run=Run, now", "insert=Insert", "deny=Dismiss")},
			[]string{"option run: Run, now [allow: run]", "option insert: Insert [insert: insert]", "option deny: Dismiss [deny: dismiss]", note},
		},
		"no key gives a question's choice, and its own refusal comes last": {
			state.Approval{Kind: question, Options: options("deny=Cancel", "allow=Undo")},
			[]string{"option allow: Undo", "option deny: Cancel [deny: cancel]"},
		},
		"several choices, or text": {
			state.Approval{Kind: question, Multiple: true, Freeform: true, Options: options("1=Red")},
			[]string{"tick 1: Red", "send : Send the ticked answers", "text : Answer in your own words", "option deny: Dismiss [deny: dismiss]"},
		},
	} {
		var got []string
		for _, row := range For(test.approval) {
			line := fmt.Sprintf("%s %s: %s", row.Kind, row.OptionID, row.Label)
			if row.Key != "" {
				line += fmt.Sprintf(" [%s: %s]", row.Key, row.Hint)
			}
			if row.Lasting {
				line += " lasting"
			}
			got = append(got, line)
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestAHugeQuestionIsCutAndCanStillBeDismissed(t *testing.T) {
	question := state.Approval{Kind: state.ApprovalQuestion}
	for i := range 3 * bound.Entries {
		question.Options = append(question.Options, state.Option{ID: fmt.Sprint(i), Label: strings.Repeat("x", 10_000)})
	}
	rows := For(question)
	assert.Less(t, bound.ApprovalSize(state.Approval{Answers: rows}), 2*bound.Output)
	assert.Equal(t, state.OptionDeny, rows[len(rows)-1].OptionID)
}

func TestALastingAnswerCountsManyFilesButNamesEachCommand(t *testing.T) {
	assert.Contains(t, ForPermission(state.ApprovalEdit, []string{"edit(a)", "edit(b)", "edit(c)"}, true),
		state.Option{ID: state.OptionAllowAlways, Label: "Always allow edits to these 3 files"})
	assert.Contains(t, ForPermission(state.ApprovalCommand, []string{"shell(a)", "shell(b)", "shell(c)"}, false),
		state.Option{ID: state.OptionAllowAlways, Label: "Always allow shell(a), shell(b), shell(c)"})
}
