package native

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"agentls/internal/base/lazy"
	"agentls/providers/model"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
)

const (
	// maxRounds is the round of the same calls at whose start the person is asked.
	maxRounds = 3
	// maxWaits takes its place for a wait on a job, since a long build may print nothing.
	maxWaits = 10
	// maxPeriod is the most calls that a round can have.
	maxPeriod = 8

	goOn = "Let it go on"
	stop = "Stop the turn"
)

// noise matches what differs between two runs that did the same: times taken, and the file with the whole output.
var noise = lazy.Regexp(`\d+\.\d+ ?(s|ms|secs?|seconds)\b|\d+ ?ms\b|\d{13}-\d+\.txt`)

// repeats notices a model that goes round in a circle: the same calls, with the same results.
type repeats struct {
	made    []made
	allowed bool // The person lets this circle go on.
	warned  bool // The model was told to leave it.
}

type digest = [sha256.Size]byte

// made is a call of this turn. Its result is zero until it has run, and then counts as the same as any.
type made struct {
	id           string
	call, result digest
	waits        bool
}

func (m made) same(other made) bool {
	return m.call == other.call && (m.result == other.result || m.result == digest{} || other.result == digest{})
}

// check asks the person, once for a reply, about calls that repeat too often. It gives a flaw to
// those that are not to run, and fails if the turn is to end.
func (r *repeats) check(ctx context.Context, turn *session.Turn, calls []history.Call, flaws []string) (err error) {
	var verdict string
	for i, call := range calls {
		if flaws[i] != "" {
			continue
		}
		arguments := jsontext.Value(call.Arguments)
		_ = arguments.Canonicalize() // What it cannot put in order is compared as it is.
		title := call.Name + " " + string(arguments)
		r.made = append(r.made, made{id: call.ID, call: sha256.Sum256([]byte(title)), waits: tools.Waits(call)})
		period, round := r.circle()
		switch {
		case period == 0:
			r.allowed, r.warned = false, false
			continue
		case r.allowed:
			continue
		case verdict == "":
			if verdict, err = r.ask(ctx, turn, describeCircle(call.Name, period, round), title); err != nil {
				return err
			}
		}
		flaws[i] = verdict
		r.made[len(r.made)-1].id = "" // A refusal is not its result.
	}
	return nil
}

// learn takes the result of a call that has run.
func (r *repeats) learn(result history.Message) {
	for i, m := range slices.Backward(r.made) {
		if m.id == result.CallID && m.result == (digest{}) {
			r.made[i].result = sha256.Sum256(fmt.Append(nil, noise().ReplaceAllString(result.Text, ""), result.Images))
			return
		}
	}
}

// circle returns the shortest period with which the latest calls repeat too often, and the round that the
// last one is in. The period is 0 if they do not.
func (r *repeats) circle() (period, round int) {
	for period = 1; period <= maxPeriod; period++ {
		repeated := 0
		for i := len(r.made) - 1; i >= period && r.made[i].same(r.made[i-period]); i-- {
			repeated++
		}
		round = 1 + (repeated+period-1)/period
		latest := r.made[max(0, len(r.made)-period):]
		onlyWaits := !slices.ContainsFunc(latest, func(m made) bool { return !m.waits })
		if round >= maxWaits || round >= maxRounds && !onlyWaits {
			return period, round
		}
	}
	return 0, 0
}

func describeCircle(name string, period, round int) string {
	if period == 1 {
		return fmt.Sprintf("The model made the same %s call %d times in a row", name, round)
	}
	return fmt.Sprintf("The model began the same %d calls %d times in a row", period, round)
}

func (r *repeats) ask(ctx context.Context, turn *session.Turn, what, title string) (flaw string, err error) {
	run := turn.StartTool(state.Tool{Name: "repeated", Kind: state.ToolQuestion, Title: excerpt(title, 200)})
	question := session.Question{Text: what + ". What now?", Choices: []string{goOn, stop}, Freeform: true}
	replies, err := run.Ask(ctx, question)
	unattended := errors.Is(err, policy.ErrDenied)
	if err != nil && !unattended {
		return "", err
	}
	run.Finish(state.ItemDone, "")
	const notRun = "Not run: you keep making the same calls, and get the same results. "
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
