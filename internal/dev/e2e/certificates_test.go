package e2e_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// company serves handler behind a certificate of its own, which it writes to certs/ca.pem.
func company(t *testing.T, bed *testbed.Bed, handler http.Handler) (origin string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	bed.Write("certs/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server.URL
}

func TestCertificatesAreEachClientsOwn(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("Hello.") })
	bed.Setenv("OPENAI_BASE_URL", company(t, bed, scripted.Proxy(t, model.Origin))+"/v1")
	plain := bed.Env
	run := func(variables ...string) string {
		bed.Env = append(plain.Without("SSL_CERT_FILE", "SSL_CERT_DIR"), variables...)
		result := bed.Run("run", "hi")
		return result.Stdout + result.Stderr
	}
	bed.Setenv("SSL_CERT_FILE", bed.Path("certs/ca.pem"))
	bed.Editor() // starts the daemon, and keeps it

	assert.Contains(t, run(), "certificate in SSL_CERT_FILE or SSL_CERT_DIR")
	assert.Contains(t, run("SSL_CERT_DIR="+bed.Path("certs")), "Hello.")
	later := "SSL_CERT_FILE=" + bed.Path("later.pem")
	assert.Regexp(t, "SSL_CERT_FILE cannot be used .*later.pem: no such file", run(later))
	bed.Write("later.pem", "0\x82\x03")
	assert.Contains(t, run(later), "later.pem has no certificate in PEM format")
	bed.Write("later.pem", "\uFEFF"+bed.Read("certs/ca.pem"))
	assert.Contains(t, run(later), "Hello.")
	assert.NotContains(t, run(), "Hello.", "a trusted connection is not shared")
}

func TestCertificatesCountForMCPAndFetch(t *testing.T) {
	bed := testbed.New(t)
	tools := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	tools.AddTool(&mcp.Tool{Name: "search", InputSchema: map[string]any{"type": "object"}}, nil)
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true}))
	routes.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "The intranet.") })
	origin := company(t, bed, routes)
	bed.Configure("permissions.allow = ['tool(fetch:127.0.0.1)']\nmcp.wiki.url = '" + origin + "/mcp'")
	fetch := scripted.Use("fetch", scripted.Args{"url": origin + "/page"})
	model := bed.Model(scripted.List(fetch, scripted.Say("No."), fetch, scripted.Say("Yes.")))
	bed.Editor()

	assert.Regexp(t, "wiki.*SSL_CERT_FILE", bed.Run("run", "look").Stderr)
	assert.Contains(t, model.Requests()[1].Last().Text, "SSL_CERT_FILE")
	bed.Setenv("SSL_CERT_FILE", filepath.Join("certs", "ca.pem"))
	bed.Setenv("PWD", bed.Dir)
	bed.Run("run", "look")
	assert.Contains(t, model.Requests()[3].Last().Text, "The intranet.")
	assert.Contains(t, strings.Join(model.Requests()[3].Tools, " "), "search")
}

func TestAnUntrustedProjectCannotSendAVariable(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Say("One."), scripted.Say("Two.")))
	bed.Setenv("PASS", "open-sesame")
	bed.Write(".agentls/config.toml", "providers.openai.headers = ['X-Pass: ${PASS}']")
	bed.Run("run", "hi")
	assert.Empty(t, model.Requests()[0].Header.Get("X-Pass"))
	bed.Run("trust")
	bed.Run("run", "hi")
	assert.Equal(t, "open-sesame", model.Requests()[1].Header.Get("X-Pass"))
}
