package cloud

import (
	"cmp"
	"net/url"
	"strings"

	"agentls/internal/base/lazy"
)

var azureHost = lazy.Regexp(
	`(?i)\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)|api\.cognitive\.microsoft\.com)$`)

// isAzure also knows a company's gateway in front of Azure, by its api-version.
func isAzure(address url.URL) bool {
	return azureHost().MatchString(address.Hostname()) || address.Query().Has("api-version")
}

func (r *Route) atAzure() {
	path := r.base.Path
	// The first API, which names its version by a date, has a path for each deployment. That of /v1 has none.
	dated := strings.HasPrefix(r.base.Query().Get("api-version"), "20")
	root, inOpenAI := strings.CutSuffix(path, "/openai")
	isProject := strings.Contains(path, "/api/projects/") && !strings.HasSuffix(path, "/v1")
	isRoot := path == "" || inOpenAI || isProject
	switch {
	case path == "" && (r.API == Messages || r.API == "" && r.Maker == "anthropic"):
		path = "/anthropic"
	case isRoot && !dated:
		path = root + "/openai/v1"
	case isRoot && r.API == Responses:
		path = root + "/openai"
	case isRoot:
		path = root + "/openai/deployments/" + r.ID
	}
	r.base.Path = path
	keyHeader := "Api-Key"
	switch {
	case strings.Contains(path, "/anthropic"):
		r.API, keyHeader = Messages, "X-Api-Key"
	case r.Maker == "openai" && strings.HasSuffix(path, "/openai/v1"):
		r.API = cmp.Or(r.API, Responses)
	}
	r.keyHeader = func(key string) string {
		if strings.HasPrefix(key, "eyJ") { // a token of Entra ID, which is a JWT
			return "Authorization"
		}
		return keyHeader
	}
}
