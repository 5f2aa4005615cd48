package scenarios

import (
	"cmp"
	"fmt"
	"strings"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// serveAs starts the scripted model. A scenario's provider section makes it a provider/model of that name,
// which decides the API and what the server refuses, and may name another API after a space.
func serveAs(bed *testbed.Bed, t scripted.T, section string, script scripted.Script) *scripted.Server {
	name, api, _ := strings.Cut(strings.TrimSpace(section), " ")
	provider, _, _ := strings.Cut(name, "/")
	if name == "" {
		return bed.Model(script)
	}
	config := scripted.Config{Script: script}
	if provider == "ollama" { // Its default is halved, so that a short conversation outgrows it.
		config.Ollama = &scripted.Ollama{Default: 2048, Trained: 131_072, Capabilities: []string{"tools"}}
	}
	server := scripted.Serve(t, config)
	if provider == "anthropic" {
		api = "messages"
	}
	bed.Configure(fmt.Sprintf("model = %q\n[providers.%s]\nbase_url = %q\napi = %q\n",
		name, provider, server.URL, cmp.Or(api, "chat")))
	return server
}

// sortOut returns the requests that reached the script, and a line for each that the server refused.
func sortOut(all []scripted.Request) (accepted []scripted.Request, refused string) {
	for _, request := range all {
		if request.Refusal == nil {
			accepted = append(accepted, request)
		} else {
			refused += fmt.Sprintf("request %d: %v\n", request.Index+1, request.Refusal)
		}
	}
	return accepted, refused
}
