package cloud

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"agentls/internal/base/lazy"
)

var (
	vertexHost = lazy.Regexp(`(?i)(^|-)aiplatform\.(\w+\.rep\.)?googleapis\.com$`)
	vertexPath = lazy.Regexp(`^(/v\w+/projects/[^/]+/locations/[^/]+)(/endpoints/[^/:]+)?`)
)

func isVertex(address url.URL) bool { return vertexHost().MatchString(address.Hostname()) }

func (r *Route) atVertex() error {
	parts := vertexPath().FindStringSubmatch(r.base.Path)
	if parts == nil {
		return errors.New("add /v1/projects/PROJECT/locations/LOCATION to it")
	}
	location, endpoint := parts[1], parts[2]
	r.keyHeader = func(key string) string {
		if strings.HasPrefix(key, "AIza") || strings.HasPrefix(key, "AQ.") { // an API key, and no access token
			return "X-Goog-Api-Key"
		}
		return "Authorization"
	}
	switch {
	case r.API == Messages || r.Maker == "anthropic":
		r.API, r.base.Path, r.exchange = Messages, location, r.rawPredict
	case endpoint == "":
		r.base.Path = location + "/endpoints/openapi"
	}
	if r.Maker == "gemini" && !strings.Contains(r.ID, "/") {
		r.ID = "google/" + r.ID
	}
	return nil
}

// rawPredict sends a request for Messages to the model's own address.
func (r *Route) rawPredict(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	request.URL.Path = r.base.Path + "/publishers/anthropic/models/" + r.ID + ":streamRawPredict"
	if err := reword(request, map[string]any{"anthropic_version": "vertex-2023-10-16"}, "model"); err != nil {
		return nil, err
	}
	return next.RoundTrip(request)
}
