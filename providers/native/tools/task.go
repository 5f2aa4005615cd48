package tools

import (
	"context"
	"errors"
	"strings"

	"agentls/session/policy"
	"agentls/session/state"
)

const subagentBrief = "You are a subagent. Another agent gave you the task below and sees only your last message, " +
	"so put there all that it needs.\n\n"

func taskTool() Tool {
	return define[taskArgs](Tool{
		Name: "task", Kind: state.ToolOther, Parallel: true,
		Description: "Hand a task to a subagent with your tools and an empty context, and get its final report. " +
			"Use it for a wide search or separate work whose details you do not need. " +
			"Several in one reply run at once, so give each its own files.",
		Schema: []byte(`{"type":"object","required":["title","prompt"],"properties":{
			"title":{"type":"string","description":"A few words for the user."},
			"prompt":{"type":"string","description":"The whole task. It sees nothing of this conversation."}}}`),
	})
}

type taskArgs struct{ Title, Prompt string }

func (a taskArgs) title(Call) string { return a.Title }

func (a taskArgs) run(ctx context.Context, c Call) (Result, error) {
	if strings.TrimSpace(a.Prompt) == "" {
		return Result{}, errors.New("the prompt is empty")
	}
	if err := c.heedRules(ctx, policy.Action{Kind: policy.Tool, Target: "task"}); err != nil {
		return Result{}, err
	}
	answer, childID, err := c.RunSubagent(ctx, subagentBrief+a.Prompt)
	if childID == "" {
		return Result{}, err
	}
	return Result{Text: answer, summary: "/sessions " + childID, sessionID: childID}, err
}
