// Package cloud reads a provider's address as people paste it, and knows how Azure, Bedrock and
// Vertex want a request. It changes the path, the query and the key's header, and never the host.
package cloud

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"agentls/providers/model"
)

// The APIs, as the setting api names them.
const (
	Chat      = "chat"
	Responses = "responses"
	Messages  = "messages"
)

// Route is the way to one model.
type Route struct {
	// API is "" where neither the settings nor the address tell it.
	API string
	// ID is the server's name for the model, and Maker the built-in provider that made it, if one did.
	ID, Maker string

	// base is the address to which an API adds its own path.
	base url.URL
	// keyHeader returns the header for a key, or "" for the API's own.
	keyHeader func(key string) string
	// exchange stands between the API and the network, where a cloud has its own form of Messages.
	exchange func(*http.Request, http.RoundTripper) (*http.Response, error)
}

// Find completes a route, of which ID, Maker and perhaps API are set, from the provider's address.
func (r *Route) Find(address url.URL) error {
	r.base = address
	r.keyHeader = func(string) string { return "" }
	r.base.Path = strings.TrimRight(address.Path, "/")
	endings := map[string]string{"/chat/completions": Chat, "/responses": Responses, "/messages": Messages}
	for ending, api := range endings {
		if path, ok := strings.CutSuffix(r.base.Path, ending); ok {
			r.base.Path = path
			r.API = cmp.Or(r.API, api)
			break
		}
	}
	switch {
	case isAzure(address):
		r.atAzure()
	case isBedrock(address):
		r.atBedrock()
	case isVertex(address):
		return r.atVertex()
	}
	return nil
}

// Hosts reports whether one of the three clouds serves an address.
func Hosts(address url.URL) bool { return isAzure(address) || isBedrock(address) || isVertex(address) }

// Apply returns the endpoint as the API must use it to go this way.
func (r *Route) Apply(endpoint model.Endpoint) model.Endpoint {
	base := r.base
	base.RawQuery, base.Fragment = "", ""
	endpoint.BaseURL = base.String()
	endpoint.KeyHeader = cmp.Or(endpoint.KeyHeader, r.keyHeader(endpoint.Key))
	for name, values := range r.base.Query() {
		if name != "api-version" {
			endpoint.Secrets = append(endpoint.Secrets, values...)
		}
	}
	if r.base.RawQuery != "" || r.exchange != nil {
		client := *endpoint.Client
		client.Transport = transport{route: r, next: client.Transport}
		endpoint.Client = &client
	}
	return endpoint
}

// transport adds the address's query last, since it may hold a secret and errors quote a request's address.
type transport struct {
	route *Route
	next  http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.RawQuery = strings.Trim(t.route.base.RawQuery+"&"+request.URL.RawQuery, "&")
	if t.route.exchange != nil {
		return t.route.exchange(request, t.next)
	}
	return t.next.RoundTrip(request)
}
