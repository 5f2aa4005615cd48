package scenarios

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// gateway stands before the model, with TLS and a certificate of its own. A scenario's
// environment and settings name it as $GATEWAY, and its certificate's file as $CERTIFICATE.
type gateway struct {
	*httptest.Server
	mu   sync.Mutex
	sent string
}

// setUpClient gives the client a scenario's environment and settings, once the daemon runs without them.
func setUpClient(t *testing.T, bed *testbed.Bed, model *scripted.Server, environment, settings string) *gateway {
	g := &gateway{}
	if environment+settings == "" {
		return g
	}
	proxy := scripted.Proxy(t, model.Origin)
	g.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.record(r)
		r.Header.Set("X-Api-Key", testbed.Key)
		proxy.ServeHTTP(w, r)
	}))
	g.Config.ErrorLog = log.New(io.Discard, "", 0)
	g.StartTLS()
	t.Cleanup(g.Close)
	certificate := t.TempDir() + "/gateway.pem"
	bed.Write(certificate, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.Certificate().Raw})))

	bed.Editor()
	filled := strings.NewReplacer("$GATEWAY", g.URL, "$CERTIFICATE", certificate)
	for line := range strings.Lines(filled.Replace(environment)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		bed.Setenv(name, strings.ReplaceAll(value, `\n`, "\n"))
	}
	if settings != "" {
		bed.Configure(filled.Replace(settings))
	}
	return g
}

var everydayHeader = regexp.MustCompile(`^(Accept|Content-|User-Agent|X-Stainless|Anthropic-Version)`)

func (g *gateway) record(r *http.Request) {
	if r.Method != http.MethodPost {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent += r.URL.String() + "\n"
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if !everydayHeader.MatchString(name) {
			g.sent += fmt.Sprintf("    %s: %s\n", name, r.Header.Get(name))
		}
	}
}

// received returns the address and the headers of each request for a reply.
func (g *gateway) received() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.sent
}

// hide keeps the gateway's port out of an outcome.
func (g *gateway) hide(text string) string {
	if g.Server == nil {
		return text
	}
	return strings.ReplaceAll(text, g.URL, "$GATEWAY")
}
