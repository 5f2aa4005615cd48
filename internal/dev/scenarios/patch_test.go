package scenarios

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func counting(n int) scripted.Reply {
	input := fmt.Sprintf("*** Begin Patch\n*** Update File: n\n@@\n-%d\n+%d\n*** End Patch\n", n, n+1)
	reply := scripted.Use("apply_patch", scripted.Args{"input": input})
	reply.Reasoning = "Count on."
	return reply
}

func servePatches(t *testing.T, script scripted.Script) (*testbed.Bed, *scripted.Server, *testbed.Session) {
	bed, server := testbed.New(t), scripted.Serve(t, scripted.Config{Script: script})
	bed.Write("n", "0\n")
	bed.Configure(fmt.Sprintf(`model = "openai/gpt-5.5"
		providers.openai = {base_url = %[1]q, api = "responses", models = [{id = "prod", like = "gpt-5.5"}]}
		providers.gateway = {base_url = %[1]q, api = "chat"}
		providers.anthropic = {base_url = %[1]q, api = "messages"}`, server.URL))
	return bed, server, bed.Editor().NewSession(api.NewParams{Mode: state.ModeEdit})
}

// patchForm tells how a request offers apply_patch, or returns "".
func patchForm(request scripted.Request) string {
	tools := gjson.GetBytes(request.Body, "tools")
	if form := tools.Get(`#(name=="apply_patch").type`); form.Exists() {
		return form.Str
	}
	return tools.Get(`#(function.name=="apply_patch").type`).Str
}

func TestADeploymentGetsTheToolOfTheModelThatItIsLike(t *testing.T) {
	_, server, session := servePatches(t, scripted.List(scripted.Say("Done.")))
	session.Send("/model openai/prod")
	session.Turn("count")
	assert.Equal(t, "custom", patchForm(server.Requests()[0]))
}

func TestEachModelGetsApplyPatchInItsFormAndGoesOnFromAnyOthers(t *testing.T) {
	models := [][2]string{
		{"openai/gpt-5.5", "custom"}, {"openai/gpt-4.1", "function"}, {"gateway/openai/gpt-6.2-sol", "function"},
		{"anthropic/claude-sonnet-5", ""}, {"openai/gpt-4o", ""}, {"openai/gpt-5.3-codex", "custom"},
	}
	bed, server, session := servePatches(t, func(request scripted.Request) scripted.Reply {
		if request.Index%2 == 1 {
			return scripted.Say("Done.")
		}
		return counting(request.Index / 2)
	})
	for i, model := range models {
		session.Send("/model " + model[0])
		session.Turn("count")
		require.Len(t, server.Requests(), 2*i+2, model[0])
		last := server.Requests()[2*i+1]
		require.NoError(t, last.Refusal, model[0])
		assert.Equal(t, fmt.Sprintln(i+1), bed.Read("n"), model[0])
		assert.Equal(t, model[1], patchForm(last), model[0])
		assert.Equal(t, model[1] == "", gjson.GetBytes(last.Body, `tools.#(name=="edit")`).Exists(), model[0])
	}
	input := gjson.GetBytes(server.Requests()[2*len(models)-1].Body, "input")
	assert.Len(t, input.Get(`#(type=="custom_tool_call")#`).Array(), len(models))
	assert.Len(t, input.Get(`#(type=="reasoning")#`).Array(), 2, "the reasoning before custom calls goes back")
}

func TestAServerThatRefusesCustomToolsGetsAFunction(t *testing.T) {
	for _, refusal := range []string{
		"Unsupported Responses tool type: 'custom'",
		"Invalid value: 'custom'. Supported values are: 'function'.",
		"tools[2].type: unknown variant `custom`",
	} {
		replies := scripted.List(counting(0), scripted.Say("Done."), counting(1), scripted.Say("Done."))
		bed, server, session := servePatches(t, func(request scripted.Request) scripted.Reply {
			if patchForm(request) == "custom" {
				return scripted.Fail(400, refusal)
			}
			return replies(request)
		})
		session.Turn("count")
		session.Turn("again")
		assert.Equal(t, "2\n", bed.Read("n"), refusal)
		assert.Len(t, server.Requests(), 5, "it is refused once")
	}
}

func TestOpenAIsDefaultModelAndItsSubagentsGetApplyPatch(t *testing.T) {
	bed := testbed.New(t)
	task := scripted.Use("task", scripted.Args{"title": "Look", "prompt": "look"})
	server := scripted.Serve(t, scripted.Config{Script: scripted.List(task, scripted.Say("Seen."), scripted.Say("Done."))})
	bed.Setenv("OPENAI_BASE_URL", server.URL)
	bed.Setenv("OPENAI_API_KEY", testbed.Key)
	final := bed.Editor().NewSession(api.NewParams{}).Turn("go")
	require.Contains(t, transcript(final), "Done.")
	require.Len(t, server.Requests(), 3)
	for _, request := range server.Requests() {
		assert.Contains(t, request.Tools, "apply_patch", request.Model)
	}
}
