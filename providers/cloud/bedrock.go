package cloud

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"agentls/internal/base/lazy"
)

// The name may also be that of a FIPS or a VPC endpoint.
var bedrockHost = lazy.Regexp(`(?i)(^|\.)bedrock-(mantle|runtime)[\w.-]*\.(api\.aws|amazonaws\.com(\.cn)?)$`)

func isBedrock(address url.URL) bool { return bedrockHost().MatchString(address.Hostname()) }

func (r *Route) atBedrock() {
	r.keyHeader = func(string) string { return "Authorization" }
	mantle := strings.Contains(r.base.Host, "bedrock-mantle")
	claude := r.API == Messages || r.API == "" && r.Maker == "anthropic"
	switch {
	case r.base.Path != "":
	case claude && mantle:
		r.base.Path = "/anthropic"
	case claude:
		r.API, r.exchange = Messages, r.invoke
	default:
		r.base.Path = "/openai/v1"
	}
	if strings.HasPrefix(r.base.Path, "/anthropic") {
		r.API = Messages
	} else if mantle && r.Maker == "openai" {
		r.API = cmp.Or(r.API, Responses)
	}
}

// invoke sends a request for Messages as bedrock-runtime's InvokeModelWithResponseStream.
func (r *Route) invoke(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	const action = "/invoke-with-response-stream"
	// The model's name may be an ARN, with a slash.
	request.URL.Path, request.URL.RawPath = "/model/"+r.ID+action, "/model/"+url.QueryEscape(r.ID)+action
	request.Header.Set("Accept", "application/json")
	fields := map[string]any{"anthropic_version": "bedrock-2023-05-31"}
	if betas := strings.Fields(strings.ReplaceAll(request.Header.Get("Anthropic-Beta"), ",", " ")); len(betas) > 0 {
		fields["anthropic_beta"] = betas
		request.Header.Del("Anthropic-Beta")
	}
	if err := reword(request, fields, "model", "stream"); err != nil {
		return nil, err
	}
	response, err := next.RoundTrip(request)
	if err == nil && strings.HasPrefix(response.Header.Get("Content-Type"), "application/vnd.amazon.eventstream") {
		response.Header.Set("Content-Type", "text/event-stream")
		response.Body = &frames{ReadCloser: response.Body}
	}
	return response, err
}
