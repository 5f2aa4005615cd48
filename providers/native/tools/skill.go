package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentls/providers/native/library"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxSkillDescription is the limit that the format of skills sets.
const maxSkillDescription = 1024

// SkillTool returns the tool that loads these skills. Until then the model has only their descriptions.
func SkillTool(skills []library.Entry) Tool {
	var list strings.Builder
	for _, skill := range skills {
		fmt.Fprintf(&list, "\n- %s: %s", skill.Name, clip(skill.Description, maxSkillDescription))
	}
	tool := Tool{
		Name: "skill", Kind: state.ToolRead, Parallel: true, own: true,
		Description: "Load a skill: the user's instructions for a kind of task. " +
			"When a task fits one, load it first and follow it." + list.String(),
		Schema: []byte(`{"type":"object","required":["name"],"properties":{
			"name":{"type":"string"},
			"file":{"type":"string","description":"Read this file of the skill's folder instead."}}}`),
	}
	tool.Title = func(call Call) string {
		var args skillArgs
		_ = json.Unmarshal([]byte(call.Arguments), &args) // Run reports what is wrong.
		return filepath.Join(args.Name, cmp.Or(args.File, "SKILL.md"))
	}
	tool.Run = func(ctx context.Context, call Call) (Result, error) {
		var args skillArgs
		if err := decode(tool.Schema, call.Arguments, &args); err != nil {
			return Result{}, err
		}
		i := slices.IndexFunc(skills, func(s library.Entry) bool { return strings.EqualFold(s.Name, args.Name) })
		if i < 0 {
			return Result{}, fmt.Errorf("there is no skill %q; this tool's description lists them", args.Name)
		}
		return args.load(ctx, call, skills[i])
	}
	return tool
}

type skillArgs struct{ Name, File string }

func (a skillArgs) load(ctx context.Context, c Call, skill library.Entry) (Result, error) {
	folder := filepath.Dir(skill.Path)
	if err := c.heedRules(ctx, policy.Action{Kind: policy.Tool, Target: "skill:" + skill.Name}); err != nil {
		return Result{}, err
	}
	if a.File == "" {
		return Result{Text: skill.Body, Note: skill.Origin()}, nil
	}
	path := filepath.Join(folder, a.File)
	if !workspace.Holds(workspace.RealPath(folder), workspace.RealPath(path)) {
		return Result{}, fmt.Errorf("%s lies outside the skill's folder; use read", a.File)
	}
	if err := c.heedRules(ctx, policy.Action{Kind: policy.Read, Target: path}); err != nil {
		return Result{}, err
	}
	text, err := library.ReadText(path, "")
	return Result{Text: text}, err
}
