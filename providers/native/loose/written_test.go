package loose_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/providers/native/loose"
)

func TestWrittenCalls(t *testing.T) {
	const inJSON = `{"name": "write_file", "arguments": {"path": "a", "content": "b"}}`
	for _, call := range []string{
		"<function=write>\n<parameter=path>\na\n</parameter>\n<parameter=content>\n```go\n",
		`<function=read>{"path": "a"}</function>`,
		"<tool_call>\n" + inJSON + "\n</tool_call>",
		"<tool_call>read\n<arg_key>path</arg_key>",
		"<function_calls>\n<invoke name=\"read\">\n<parameter name=\"path\">a",
		`[TOOL_CALLS]read[ARGS]{"path": "a"}`,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read",
		"<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0",
		`<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path": "a"}`,
		"*** Begin Patch\n*** Update File: a\n",
		"<write_to_file>\n<path>a</path>",
		inJSON,
		"[" + inJSON + "]",
	} {
		assert.True(t, loose.IsWritten(tools(), call), call)
		assert.True(t, loose.IsWritten(tools(), "See:\n```\nx\n```\nI will do `it`.\n\n"+call), call)
		assert.False(t, loose.IsWritten(tools(), "It looks like this:\n\n````xml\n"+call+"\n````\n"), call)
		assert.False(t, loose.IsWritten(tools(), "You wrote:\n> "+strings.ReplaceAll(call, "\n", "\n> ")), call)
	}
	assert.True(t, loose.IsWritten(tools(), "```json\n"+inJSON+"\n```"))
	assert.True(t, loose.IsWritten(tools(), "```tool_code\nprint(default_api.read(path='a'))\n```"))
	assert.True(t, loose.IsWritten(tools(), "```xml\n<function=write><parameter=path>a\n```"))
	assert.True(t, loose.IsWritten(tools(), "```\n*** Begin Patch\n*** Add File: a\n+b\n*** End Patch\n```"))
	for _, answer := range []string{
		"Qwen wraps calls in <tool_call> tags, or in <function=name> ones.",
		"The parser misses `<function=write><parameter=path>`.",
		"```go\nconst call = `<function=write><parameter=path>a`\n```",
		`{"name": "Ada", "parameters": {"age": 36}}`,
		`{"name": "read", "description": "Reads.", "parameters": {}}`,
	} {
		assert.False(t, loose.IsWritten(tools(), answer), answer)
	}
}
