package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session"
	"agentls/session/state"
)

const (
	maxQuestions = 8
	maxChoices   = 20
)

func questionTool() Tool {
	return define[questionArgs](Tool{
		Name: "request_user_input", Kind: state.ToolQuestion,
		Description: "Ask the user and wait for the answer. Use it for a decision that is theirs to make, " +
			"not for what you can find out or for permission to use a tool.",
		Schema: []byte(`{"type":"object","properties":{
			"question":{"type":"string"},
			"choices":{"type":"array","items":{"type":"string"},"description":"Short, the one you recommend first."},
			"multiple":{"type":"boolean","description":"They may pick several."},
			"allow_freeform":{"type":"boolean","description":"They may use their own words. Default true."},
			"questions":{"type":"array","description":"Several at once, in place of question.",
				"items":{"type":"object","required":["question"],"properties":{
					"question":{"type":"string"},"choices":{"type":"array","items":{"type":"string"}},
					"multiple":{"type":"boolean"},"allow_freeform":{"type":"boolean"}}}}}}`),
	})
}

type questionArgs struct {
	Question      string
	Choices       []string
	Multiple      bool
	AllowFreeform *bool `json:"allow_freeform"`
	Questions     []questionArgs
}

func (a questionArgs) all() []questionArgs {
	if a.Question == "" && len(a.Questions) > 0 {
		return a.Questions
	}
	return append([]questionArgs{a}, a.Questions...)
}

func (a questionArgs) title(Call) string {
	if all := a.all(); len(all) > 1 {
		return english.Plural(len(all), "question", "")
	}
	return a.all()[0].Question
}

func (a questionArgs) run(ctx context.Context, c Call) (Result, error) {
	var questions []session.Question
	for _, q := range a.all() {
		switch {
		case strings.TrimSpace(q.Question) == "":
			return Result{}, errors.New(`the parameter "question" is missing`)
		case len(q.Choices) > maxChoices || len(questions) == maxQuestions:
			const tooMany = "ask at most %d questions, with at most %d choices each"
			return Result{}, fmt.Errorf(tooMany, maxQuestions, maxChoices)
		}
		questions = append(questions, session.Question{
			Text: q.Question, Choices: q.Choices, Multiple: q.Multiple,
			Freeform: q.AllowFreeform == nil || *q.AllowFreeform,
		})
	}
	replies, err := c.Ask(ctx, questions...)
	if err != nil {
		return Result{}, err
	}
	if len(replies) == 1 {
		return Result{Text: answerText(replies[0])}, nil
	}
	answers := make([]string, len(replies))
	for i, reply := range replies {
		answers[i] = questions[i].Text + "\n" + answerText(reply)
	}
	return Result{Text: paragraphs(answers...)}, nil
}

func answerText(reply session.Reply) string {
	lines := slices.Concat(reply.Choices, []string{reply.Text})
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "The user dismissed the question.")
}
