package session

import (
	"context"
	"slices"
	"strconv"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Question is something that an agent asks the person.
type Question struct {
	Text     string
	Choices  []string
	Multiple bool
	// Freeform allows an answer in the person's own words. Without choices it is implied.
	Freeform bool
}

// Reply is the answer to a Question. It is empty if the person dismissed it.
type Reply struct {
	Choices []string
	Text    string
}

// Ask puts the questions all at once, and returns when each has its reply. It
// fails with ErrDenied if nobody attends the turn, or with the error of ctx.
func (r *ToolRun) Ask(ctx context.Context, questions ...Question) ([]Reply, error) {
	asked := make([]*approval, len(questions))
	for i, question := range questions {
		asked[i] = &approval{passesNote: true, Approval: state.Approval{
			Kind: state.ApprovalQuestion, Title: question.Text,
			Multiple: question.Multiple, Freeform: question.Freeform || len(question.Choices) == 0,
		}}
		for n, choice := range question.Choices {
			asked[i].Options = append(asked[i].Options, state.Option{ID: strconv.Itoa(n + 1), Label: choice})
		}
	}
	if err := r.wait(ctx, asked...); err != nil {
		return nil, err
	}
	replies := make([]Reply, len(asked))
	for i, a := range asked {
		replies[i] = Reply{Choices: chosenLabels(a.Options, a.answer), Text: a.answer.Text}
	}
	return replies, nil
}

func chosenLabels(options []state.Option, answer state.Answer) []string {
	var labels []string
	for _, option := range options {
		if option.ID == answer.OptionID || slices.Contains(answer.OptionIDs, option.ID) {
			labels = append(labels, option.Label)
		}
	}
	return labels
}

// checkReply tells why an answer does not fit a question.
func checkReply(question state.Approval, answer state.Answer) error {
	for _, id := range answer.OptionIDs {
		if !offers(question, id) {
			return unknownOption(question, id)
		}
	}
	switch chosen := len(chosenLabels(question.Options, answer)); {
	case answer.OptionID == state.OptionDeny:
		return nil
	case chosen > 1 && !question.Multiple:
		return problem.InvalidParams.Errorf("this question takes one choice")
	case chosen == 0 && (answer.Text == "" || !question.Freeform):
		return unknownOption(question, answer.OptionID)
	}
	return nil
}
