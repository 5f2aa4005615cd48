package session

import (
	"context"
	"slices"

	"agentls/session/state"
)

// Plan shows the agent's checklist as it now stands.
func (t *Turn) Plan(steps []state.PlanStep) {
	t.update(func(s *Session) {
		s.put(state.Item{ID: newID(), Kind: state.ItemPlan, Status: state.ItemDone, TurnID: t.ID, Plan: slices.Clone(steps)})
	})
}

// OfferToLeavePlan asks the person whether a plan is to be carried out, and in which
// mode. It returns the mode in force afterwards, and what they said, if anything.
func (r *ToolRun) OfferToLeavePlan(ctx context.Context) (state.Mode, string, error) {
	question := &approval{passesNote: true, Approval: state.Approval{
		Kind: state.ApprovalQuestion, Title: "Carry out this plan?", Freeform: true,
		Options: []state.Option{
			{ID: string(state.ModeAsk), Label: "Yes, and ask before each edit"},
			{ID: string(state.ModeEdit), Label: "Yes, and edit freely"},
			{ID: string(state.ModePlan), Label: "No, keep planning"},
		},
	}}
	if err := r.wait(ctx, question); err != nil {
		return state.ModePlan, "", err
	}
	for _, id := range append([]string{question.answer.OptionID}, question.answer.OptionIDs...) {
		if mode := state.Mode(id); mode == state.ModeAsk || mode == state.ModeEdit {
			if err := r.turn.session.Configure(r.turn.prompt.client, Chosen{Mode: mode}); err != nil {
				return r.turn.Mode(), "", err
			}
		}
	}
	return r.turn.Mode(), question.answer.Text, nil
}
