package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentls/session/state"
)

const maxSteps = 50

func planTool() Tool {
	return define[planArgs](Tool{
		Name: "update_plan", Kind: state.ToolOther, unlisted: true,
		Description: "Show the user your checklist for work of several steps. " +
			"Send the whole list again whenever a step starts or ends.",
		Schema: []byte(`{"type":"object","required":["steps"],"properties":{"steps":{"type":"array","items":{
			"type":"object","required":["text","status"],"properties":{
				"text":{"type":"string"},"status":{"type":"string","enum":["pending","running","done"]}}}}}}`),
	})
}

type planArgs struct{ Steps []state.PlanStep }

func (planArgs) title(Call) string { return "" }

func (a planArgs) run(_ context.Context, c Call) (Result, error) {
	if len(a.Steps) == 0 || len(a.Steps) > maxSteps {
		return Result{}, fmt.Errorf("give 1 to %d steps", maxSteps)
	}
	for i, step := range a.Steps {
		known := step.Status == state.ItemPending || step.Status == state.ItemRunning || step.Status == state.ItemDone
		if !known || strings.TrimSpace(step.Text) == "" {
			return Result{}, fmt.Errorf("step %d needs a text, and pending, running or done as its status", i+1)
		}
	}
	c.Turn.Plan(a.Steps)
	return Result{Note: "The user sees the plan."}, nil
}

func proposeTool() Tool {
	return define[proposeArgs](Tool{
		Name: "propose_plan", Kind: state.ToolQuestion, unlisted: true,
		Description: "In plan mode only: show the user your finished plan and ask to carry it out. " +
			"If they agree, plan mode ends.",
		Schema: []byte(`{"type":"object","required":["plan"],"properties":{` +
			`"plan":{"type":"string","description":"In Markdown."}}}`),
	})
}

type proposeArgs struct{ Plan string }

func (proposeArgs) title(Call) string { return "" }

func (a proposeArgs) run(ctx context.Context, c Call) (Result, error) {
	switch {
	case c.Turn.Mode() != state.ModePlan:
		return Result{}, errors.New("plan mode is off, so go ahead")
	case strings.TrimSpace(a.Plan) == "":
		return Result{}, errors.New("the plan is empty")
	}
	plan := c.Turn.Stream(state.ItemAssistant)
	plan.Write(a.Plan)
	plan.Close()

	const title = "Carry out this plan?"
	asking := c.Turn.StartTool(state.Tool{Name: "propose_plan", Kind: state.ToolQuestion, Title: title})
	mode, said, err := asking.OfferToLeavePlan(ctx)
	if err != nil {
		asking.Finish(state.ItemCancelled, "")
		return Result{}, err
	}
	verdict := "Yes, in mode " + string(mode)
	note := "The user approved the plan. Carry it out."
	if mode == state.ModePlan {
		verdict = "Not yet"
		note = "The user did not approve the plan. Revise it by what they say, or else stop."
	}
	if said != "" {
		note += "\n\nThe user says: " + said
	}
	asking.Finish(state.ItemDone, paragraphs(verdict, said))
	return Result{Note: note}, nil
}
