package quota

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/session/config"
	"agentls/session/state"
)

// The question stays short, also for someone with thirty local models. /model and /retry reach the rest.
const (
	maxOffers      = 6
	maxOfAProvider = 2
)

// The ids of the question's options are these, followed by a candidate's name.
const (
	optionWait   = "wait:"
	optionSwitch = "switch:"
)

// ask has the person decide. Once they have chosen to wait they may be gone, so that holds for the next limit too.
func (r *Relay) ask(ctx context.Context) (Candidate, error) {
	latest := r.latest()
	if latest.Name == r.awaited && r.mayWaitUnasked(latest) {
		r.turn.Notice(r.describe(latest))
		return r.wait(ctx, latest)
	}
	r.awaited, r.waits = "", 0
	offers := r.offers(ctx)
	id, err := r.turn.Ask(ctx, r.question(offers))
	if err != nil {
		return Candidate{}, err
	}
	for _, l := range r.limited {
		if id == optionWait+l.Name {
			r.awaited = l.Name
			if err := r.choose(l.Candidate); err != nil {
				return Candidate{}, err
			}
			return r.wait(ctx, l)
		}
	}
	for _, who := range offers {
		if id == optionSwitch+who.Name {
			return who, r.choose(who)
		}
	}
	if err := r.choose(latest.Candidate); err != nil { // The session must not stay with one that has failed at once.
		return Candidate{}, err
	}
	return Candidate{}, r.stop("/retry goes on from here, also after /model or /agent.")
}

// question puts waiting first, so that a client which answers by itself sends nothing to another vendor.
func (r *Relay) question(offers []Candidate) state.Approval {
	latest := r.latest()
	question := state.Approval{
		Kind: state.ApprovalQuestion, Title: latest.Name + " is at its limit. What now?", Reason: r.describe(latest),
	}
	offer := func(id, label string) {
		question.Options = append(question.Options, state.Option{ID: id, Label: label})
	}
	for _, l := range slices.Backward(r.limited) {
		label := "Wait for " + l.Name + ", and keep trying"
		if l.limit.Resets.After(r.now()) {
			label = "Wait for " + l.Name + " until " + r.clock(l.limit.Resets)
		}
		offer(optionWait+l.Name, label)
	}
	for _, who := range offers {
		offer(optionSwitch+who.Name, "Switch the session to "+who.Name)
	}
	offer(state.OptionDeny, "Stop the turn")
	return question
}

// offers returns who could take over now.
func (r *Relay) offers(ctx context.Context) (offers []Candidate) {
	if r.options.Alone {
		return nil
	}
	ofProvider := map[string]int{}
	for i, name := range slices.Concat(r.options.Fallback, r.turn.SetUp(ctx)) {
		provider, _, _ := strings.Cut(name, "/")
		crowded := i >= len(r.options.Fallback) && ofProvider[provider] >= maxOfAProvider
		if isWait(name) || crowded || len(offers) == maxOffers {
			continue
		}
		who, err := r.find(name)
		if err == nil && !slices.ContainsFunc(offers, func(other Candidate) bool { return other.Name == who.Name }) {
			offers = append(offers, who)
			ofProvider[provider]++
		}
	}
	return offers
}

// choose makes a switch last, since the prompts that follow would meet the same limit.
func (r *Relay) choose(who Candidate) error {
	before := r.current
	if who.Name == before.Name {
		return nil
	}
	if err := r.turn.Choose(who); err != nil {
		return err
	}
	back := "/agent " + before.Agent
	switch before.Agent {
	case who.Agent:
		back = "/model " + before.Name
	case config.NativeAgent:
		back += " and /model " + before.Name
	}
	r.turn.Notice(fmt.Sprintf("Switched to %s, for this turn and later ones. To go back: %s", who.Name, back))
	return nil
}
