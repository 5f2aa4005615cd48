package loose_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/providers/native/loose"
)

// The real schemas are in the scenarios. These have their names and types.
func tools() []loose.Tool {
	own := func(name, properties string) loose.Tool {
		var fields []string
		for property := range strings.FieldsSeq(properties) {
			name, kind, _ := strings.Cut(property, ":")
			if !strings.HasPrefix(kind, "{") {
				kind = `{"type":"` + kind + `"}`
			}
			fields = append(fields, `"`+name+`":`+kind)
		}
		return loose.Tool{Name: name, Own: true, Schema: []byte(`{"properties":{` + strings.Join(fields, ",") + `}}`)}
	}
	list := func(tool loose.Tool) string {
		return `{"type":"array","items":{"type":"object",` + string(tool.Schema[1:]) + `}`
	}
	const choices = `question:string multiple:boolean choices:{"type":"array","items":{"type":"string"}}`
	const status = `status:{"type":"string","enum":["pending","running","done"]}`
	return []loose.Tool{
		own("read", "path:string offset:integer limit:integer"),
		own("write", "path:string content:string"),
		own("edit", "path:string old:string new:string all:boolean edits:"+list(own("", "old:string new:string all:boolean"))),
		own("apply_patch", "input:string"),
		own("shell", "command:string workdir:string background:boolean outside:boolean timeout:number"),
		own("job", "id:integer wait:number stop:boolean until:string"),
		own("grep", "pattern:string path:string glob:string literal:boolean ignore_case:boolean context:integer files_only:boolean"),
		own("glob", "pattern:string path:string"),
		own("lookup", "operation:string name:string path:string line:integer new_name:string"),
		own("fetch", "url:string"),
		own("task", "title:string prompt:string subagent_type:string"),
		own("update_plan", "steps:"+list(own("", "text:string "+status))),
		own("request_user_input", choices+" questions:"+list(own("", choices))),
		{Name: "mcp__db__query", Schema: []byte(`{"required":["table_name"],"properties":{
			"table_name":{"type":"string"},"row_id":{"type":"integer"},"dry":{"type":"boolean"},"any":true,
			"note":{"type":["string","null"]},"order":{"type":"string","enum":["ASC","DESC"]},
			"tags":{"type":"array","items":{"type":"string"}},"where":{"type":"object"},"bag":{"type":"array"}}}`)},
	}
}

func parseCall(line string) loose.Call {
	name, arguments, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ")
	return loose.Call{Name: name, Arguments: arguments}
}

// cases returns pairs of lines: a call, and what becomes of it.
func cases(t testing.TB) (pairs [][2]string) {
	text, err := os.ReadFile("testdata/calls.txt")
	require.NoError(t, err)
	var lines []string
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	require.Zero(t, len(lines)%2)
	for ; len(lines) > 0; lines = lines[2:] {
		pairs = append(pairs, [2]string{lines[0], lines[1]})
	}
	return pairs
}

func TestMend(t *testing.T) {
	for _, pair := range cases(t) {
		given := parseCall(pair[0])
		got, err := loose.Mend(tools(), given)
		if cause, refused := strings.CutPrefix(pair[1], "refused: "); refused {
			assert.ErrorContains(t, err, cause, pair[0])
			continue
		}
		assert.NoError(t, err, pair[0])
		if pair[1] == "same" {
			assert.Equal(t, given, got)
		} else {
			assert.Equal(t, pair[1], got.Name+" "+got.Arguments, pair[0])
		}
	}
}

// Providers refuse a history with any other arguments than an object.
func FuzzMendLeavesAnObject(f *testing.F) {
	for _, pair := range cases(f) {
		call := parseCall(pair[0])
		f.Add(call.Name, call.Arguments)
	}
	all := tools()
	f.Fuzz(func(t *testing.T, name, arguments string) {
		got, _ := loose.Mend(all, loose.Call{Name: name, Arguments: arguments})
		assert.True(t, got.Arguments[0] == '{' && json.Valid([]byte(got.Arguments)), got.Arguments)
	})
}
