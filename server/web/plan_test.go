package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/internal/base/webport"
	"agentls/internal/dev/testbed"
)

const withTLS = "certificate = '~/cert.pem'\nkey = '~/key.pem'\n"

// certify writes a new certificate for box.example, and has the browser trust that one alone.
func (r *rig) certify() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(r, err)
	template := &x509.Certificate{DNSNames: []string{"box.example"}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(r, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(r, err)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	r.write(r.env.ExpandHome("~/cert.pem"), "\ufeff"+strings.ReplaceAll(string(certificate), "\n", "\r\n"))
	r.write(r.env.ExpandHome("~/key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	r.tls = &tls.Config{RootCAs: x509.NewCertPool()}
	r.tls.RootCAs.AppendCertsFromPEM(certificate)
}

func (r *rig) remarks() string {
	link, err := r.tryLink()
	require.NoError(r, err)
	return strings.Join(link.Remarks, "\n")
}

func TestUnsafeSettingsAreRefusedWithTheirRemedy(t *testing.T) {
	r := newRig(t)
	r.certify()
	for set, want := range map[settings.Web]string{
		{Listen: "0.0.0.0:7427"}:                                                 "needs TLS; set web.certificate and web.key",
		{Listen: ":7427"}:                                                        "needs TLS",
		{Listen: "[::]:7427"}:                                                    "needs TLS",
		{Listen: "192.0.2.1:7427", URL: "https://a"}:                             "needs TLS",
		{Listen: "box.example:7427"}:                                             `write it as "127.0.0.1:7427"`,
		{Listen: "7427"}:                                                         "not an IP address with a port",
		{Listen: "127.0.0.1:65536"}:                                              "not an IP address with a port",
		{URL: "http://box.example"}:                                              "start it with https://",
		{URL: "http://localhost.evil.example"}:                                   "start it with https://",
		{URL: "https://box.example/agentls"}:                                     "an origin of its own",
		{URL: "https://me:secret@box.example"}:                                   "an origin of its own",
		{URL: "https://bücher.example"}:                                          "xn--",
		{Certificate: "~/cert.pem"}:                                              "TLS needs both",
		{Certificate: "~/gone.pem", Key: "~/key.pem"}:                            "gone.pem",
		{Certificate: "~/key.pem", Key: "~/cert.pem"}:                            "as PEM files",
		{Certificate: "~/cert.pem", Key: "~/key.pem", Listen: ":7427"}:           "set web.url",
		{Certificate: "~/cert.pem", Key: "~/key.pem", URL: "http://127.0.0.1:1"}: "start web.url with https://",
	} {
		_, err := planOf(set, r.env)
		assert.ErrorContains(t, err, want, "%+v", set)
	}
}

func TestByDefaultItListensOnLoopbackAtOnePort(t *testing.T) {
	if !testbed.Offline(t) { // The port is surely free there.
		return
	}
	r := newRig(t)
	r.configure("# no listen")
	r.link()
	assert.Equal(t, "http://127.0.0.1:7427", r.origin)
	assert.Regexp(t, `(?s)environment.*in /work at.*once the daemon has restarted.*A phone needs web.url`, r.remarks())
	other, err := net.Listen("tcp", "127.0.0.2:7427")
	require.NoError(t, err, "it has that one address, and not all")
	require.NoError(t, other.Close())

	second := newRig(t)
	second.configure("# no listen")
	second.connect(second.pair())
	assert.NotEqual(t, r.origin, second.origin)

	all := newRig(t)
	all.certify()
	all.configure(withTLS + "listen = '0.0.0.0:8443'\nurl = 'https://box.example:8443'")
	all.dial = func() (net.Conn, error) { return net.Dial("tcp", "127.0.0.2:8443") }
	all.connect(all.pair())
}

func TestWhenAnotherProgramHasThePort(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p, taken := r.pair(), r.host
	require.NoError(t, r.Stop())
	squatter, err := net.Listen("tcp", taken)
	require.NoError(t, err)
	defer squatter.Close()

	for _, table := range []string{"listen = '" + taken + "'", "url = 'https://box.example'"} {
		r.configure(table)
		_, err = r.tryLink()
		assert.ErrorContains(t, err, "end the program that has the port", table)
	}
	r.configure("")
	assert.Contains(t, r.remarks(), "each device needs a new link")
	r.connect(r.pair())
	assert.Equal(t, fmt.Sprint("127.0.0.1:", webport.Last(r.DataDir)), r.host)
	assert.NotEqual(t, taken, r.host)
	assert.Equal(t, revoked, r.socket().challenge(p).closed(), "it could pass a challenge on, to get the credential")
}

func TestBehindAProxyThePageKeepsToTheUsualPort(t *testing.T) {
	const movedTo = 38059
	assert.Equal(t, movedTo, plan{}.port(movedTo))
	assert.Equal(t, webport.Default, plan{public: "https://box.example"}.port(movedTo))
}

func TestChangedSettingsCountFromTheNextLink(t *testing.T) {
	r := newRig(t)
	p := r.pair()
	open, local := r.connect(p), r.origin
	assert.NotContains(t, r.remarks(), "changed")
	assert.Contains(t, r.remarks(), fmt.Sprintf("`ssh -L %d:%s`", webport.Last(r.DataDir), r.host))

	r.configure("url = 'http://box.example'")
	_, err := r.tryLink()
	require.Error(t, err)
	open.works()

	r.configure("url = 'https://box.example'")
	remarks := r.remarks()
	assert.Contains(t, remarks, "settings have changed")
	assert.Contains(t, remarks, "must lead from https://box.example to "+local)
	assert.NotContains(t, remarks, "A phone needs")
	assert.Equal(t, turnedOff, open.closed())
	assert.Equal(t, "https://box.example/", r.URL())
	r.connect(p)
}

func TestTLSTakesUpARenewedCertificate(t *testing.T) {
	r := newRig(t)
	r.certify()
	r.configure(withTLS + "url = 'https://box.example'")
	p := r.pair()
	open := r.connect(p)

	r.write(r.env.ExpandHome("~/key.pem"), "half written")
	r.connect(p)
	r.certify()
	r.connect(p)
	open.works()

	r.tls = nil
	assert.Contains(t, r.request("GET", "/", "").body, "HTTP request to an HTTPS server")
}

func TestThePolicyCanForbidThePage(t *testing.T) {
	r := newRig(t)
	p := r.pair()
	r.write(filepath.Join(r.PolicyDir, "policy.toml"), "allow_web = false")
	_, err := r.tryLink()
	assert.ErrorContains(t, err, "does not allow the web page")
	assert.Equal(t, turnedOff, r.socket().show(p).closed())
	require.NoError(t, r.Stop())
	require.NoError(t, r.Revoke([]string{p.DeviceID}))

	r.write(filepath.Join(r.PolicyDir, "policy.toml"), "allow_web = ")
	_, err = r.tryLink()
	assert.ErrorContains(t, err, "policy.toml")
	assert.Empty(t, r.URL())
}
