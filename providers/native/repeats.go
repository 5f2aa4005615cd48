package native

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"agentls/providers/model"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
)

const (
	// maxRepeats is the count of identical calls in a row at which the person is asked.
	maxRepeats = 3

	goOn = "Let it go on"
	stop = "Stop the turn"
)

// repeats notices a model that is stuck on one call.
type repeats struct {
	name, arguments string
	count           int
	allowed         bool // The person lets this call go on.
	warned          bool // The model was told to stop it.
}

// check asks the person about each call that repeats too often. It gives a flaw to
// one that is not to run, and fails if the turn is to end.
func (r *repeats) check(ctx context.Context, turn *session.Turn, calls []history.Call, flaws []string) (err error) {
	for i, call := range calls {
		if flaws[i] == "" && r.tooOften(call) {
			if flaws[i], err = r.ask(ctx, turn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *repeats) tooOften(call history.Call) bool {
	arguments := jsontext.Value(call.Arguments)
	_ = arguments.Canonicalize() // What it cannot put in order is compared as it is.
	if call.Name != r.name || string(arguments) != r.arguments {
		*r = repeats{name: call.Name, arguments: string(arguments)}
	}
	r.count++
	return r.count >= maxRepeats && !r.allowed
}

func (r *repeats) ask(ctx context.Context, turn *session.Turn) (flaw string, err error) {
	what := fmt.Sprintf("The model made the same %s call %d times in a row", r.name, r.count)
	title := r.name + " " + excerpt(r.arguments, 200)
	run := turn.StartTool(state.Tool{Name: "repeated", Kind: state.ToolQuestion, Title: title})
	question := session.Question{Text: what + ". What now?", Choices: []string{goOn, stop}, Freeform: true}
	replies, err := run.Ask(ctx, question)
	unattended := errors.Is(err, policy.ErrDenied)
	if err != nil && !unattended {
		return "", err
	}
	run.Finish(state.ItemDone, "")
	const notRun = "Not run: you have made this same call several times in a row. "
	switch {
	case unattended && !r.warned:
		r.warned = true
		return notRun + "Do something else.", nil
	case !unattended && slices.Contains(replies[0].Choices, goOn):
		r.allowed = true
		return "", nil
	case !unattended && len(replies[0].Choices) == 0 && replies[0].Text != "":
		return notRun + "The user says: " + replies[0].Text, nil
	}
	return "", &model.Fault{Cause: what + ", so the turn was stopped", Advice: "Tell it what to try instead."}
}
