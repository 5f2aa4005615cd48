package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

func TestLookupIsSmallAndOfferedWhereAServerCouldAnswer(t *testing.T) {
	for _, provider := range []string{"other/m chat", "other/m responses", "anthropic/claude-opus-4-6"} {
		bed := testbed.New(t)
		model := serveAs(bed, t, provider, scripted.List(scripted.Say("One."), scripted.Say("Two."), scripted.Say("Three.")))
		session := bed.Editor("--standalone").NewSession(api.NewParams{})
		session.Turn("one")
		assert.NotContains(t, lastRequest(model).Tools, "lookup")

		bed.Write(bed.Env.ConfigDir()+"/config.toml", bed.Read(bed.Env.ConfigDir()+"/config.toml")+
			"\n[language_servers.mine]\ncommand = ['true']\nfiles = ['*.x']\n")
		session.Turn("two")
		tools := gjson.GetBytes(lastRequest(model).Body, "tools")
		size := len(tools.Get(`#(name=="lookup")`).Raw + tools.Get(`#(function.name=="lookup")`).Raw + ",")
		assert.Greater(t, size, 100, provider)
		assert.Less(t, size, 600, provider)
		t.Log(provider, size)
	}
}
