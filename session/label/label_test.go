package label

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestACallReadsAsWords(t *testing.T) {
	for want, tool := range map[string]state.Tool{
		"Search":               {Name: "grep", Kind: state.ToolSearch},
		"Run":                  {Name: "Bash", Kind: state.ToolCommand},
		"Edit":                 {Name: "apply_patch", Kind: state.ToolEdit, Diffs: []state.Diff{{Created: true}, {}}},
		"Create":               {Name: "write", Kind: state.ToolEdit, Diffs: []state.Diff{{Created: true}}},
		"Plan":                 {Name: "update_plan", Kind: state.ToolOther},
		"Subagent":             {Name: "Task", Kind: state.ToolOther},
		"List terminals":       {Name: "list_terminals", Kind: state.ToolOther},
		"github: create issue": {Name: "mcp__github__create_issue", Kind: state.ToolOther},
		"files: read":          {Name: "mcp__files__read", Kind: state.ToolRead},
		"":                     {},
	} {
		assert.Equal(t, want, Of(tool))
	}
}

func TestAHostedAgentsTitleDoesNotRepeatTheLabel(t *testing.T) {
	assert.Equal(t, "https://a.example", Trim(state.Tool{Name: "WebFetch", Title: "Fetch https://a.example"}))
	assert.Empty(t, Trim(state.Tool{Name: "mcp__a__b", Title: "mcp__a__b"}))
	assert.Equal(t, "x", Trim(state.Tool{Name: "execute", Kind: state.ToolCommand, Title: "Run x"}))
}

func TestArgumentsReadAsOneLine(t *testing.T) {
	assert.Equal(t, `(body: a b, draft: true, tags: ["x"])`, Arguments(`{"body":"a\nb","draft":true,"tags":["x"]}`))
	assert.Empty(t, Arguments("{}"))
}
