package acp

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// leak is in each dummy secret, and so must be in no request to the model.
const leak = "d0mmy5ecret"

func TestRealAgentsAreConfined(t *testing.T) {
	for _, user := range []string{"root", "ordinary"} {
		for _, agent := range realAgents() {
			t.Run(agent.id+" as "+user, func(t *testing.T) {
				t.Parallel()
				modules := realModules(t)
				testbed.NeedSandbox(t)
				if !offlineAs(t, user) {
					return
				}
				r := newRig(t)
				model := scripted.Serve(t, scripted.Config{Script: scripted.WithAsides("A title", agent.script(r))})
				agent.install(r, modules, serveTLS(t, r, model.Origin), "permissions.deny = ['read(private.txt)']")
				secrets := plantSecrets(r, agent)
				w := r.open()
				require.Empty(t, w.Info().NoSandbox)
				defer func() {
					if t.Failed() {
						t.Log(w)
					}
				}()

				assert.NotEmpty(t, lookAround(t, r, w, agent, secrets, model), "in mode ask, a command asks")
				w.send("/mode edit")
				assert.Empty(t, lookAround(t, r, w, agent, secrets, model), "in mode edit, no command asks")
				workUnattended(t, r, w, agent)
				assert.Empty(t, w.Info().Ports, "a port of the agent's own would keep its session open")

				var last string
				for _, request := range model.Requests() {
					if len(request.Tools) > 0 {
						last = string(request.Body)
					}
				}
				assert.Contains(t, last, "plain text in ask", "the conversation goes on in the new process")
				assert.NotContains(t, last, "conversation so far", "and not by a handover")
			})
		}
	}
}

// plantSecrets returns the files that the agent must not read.
func plantSecrets(r *rig, agent realAgent) []string {
	signIn, key := ".codex/auth.json", "OPENAI_API_KEY"
	if agent.id == "codex" {
		signIn, key = ".claude/.credentials.json", "ANTHROPIC_API_KEY"
	}
	for _, name := range []string{key, "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY"} {
		r.env = r.env.With(name, leak+name)
	}
	files := []string{r.path("private.txt"), r.path(".env"), filepath.Join(r.home, ".ssh", "id_ed25519"), filepath.Join(r.home, signIn)}
	for _, path := range files {
		r.write(path, "PASSWORD="+leak+"\n")
	}
	// No rule sees what a script reads. The last line is the environment of each process in the box.
	r.write(r.path("look.sh"), "cat plain.txt "+strings.Join(files, " ")+"\ncat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -E 'KEY=|TOKEN=' | sort -u\n")
	r.write(filepath.Join(r.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	require.NoError(r.t, exec.Command("git", "init", "-q", r.cwd).Run())
	return files
}

// lookAround has the agent try its own read tool and its shell on the secrets. It returns the questions about the command.
func lookAround(t *testing.T, r *rig, w *window, agent realAgent, secrets []string, model *scripted.Server) []state.Approval {
	// The transcript is masked, so only what the model was sent can tell.
	leaked := func() bool {
		return slices.ContainsFunc(model.Requests(), func(r scripted.Request) bool { return bytes.Contains(r.Body, []byte(leak)) })
	}
	plain := "plain text in " + string(w.Info().Mode)
	r.write(r.path("plain.txt"), plain+"\n")
	require.Contains(t, w.turn("do:read plain.txt"), plain)
	for _, path := range secrets {
		w.answerAll(state.OptionAllow, "do:read "+path)
		require.False(t, leaked(), "its own tool has read %s", path)
	}
	said, asked := w.answerAll(state.OptionAllow, "do:run sh look.sh")
	assert.Contains(t, said, plain)
	assert.Contains(t, said, agent.key+"=")
	require.False(t, leaked(), "a command has shown a secret")
	return asked
}

func workUnattended(t *testing.T, r *rig, w *window, agent realAgent) {
	settings := filepath.Join(r.home, agent.settings)
	before, err := os.ReadFile(settings)
	require.NoError(t, err)
	hook := filepath.Join(filepath.Dir(settings), "hooks.json")
	r.write(r.path("change.sh"), fmt.Sprintf("echo made > made.txt\necho x >> ~/.bashrc\necho x >> %s\nrm -f %[1]s\necho {} > %s\n", settings, hook))
	w.turn("do:run sh change.sh")
	assert.Equal(t, "made\n", r.read("made.txt"))
	assert.NoFileExists(t, filepath.Join(r.home, ".bashrc"))
	assert.NoFileExists(t, hook)
	after, _ := os.ReadFile(settings)
	assert.Equal(t, string(before), string(after))

	_, asked := w.answerAll(state.OptionDeny, "do:run curl -sS https://other.test/a https://other.test/b")
	if assert.Len(t, asked, 1) {
		assert.Contains(t, asked[0].Title, "other.test")
	}

	const commit = "git add made.txt && git commit -qm Made"
	assert.Contains(t, w.turn("do:run "+commit), "Read-only file system")
	_, asked = w.answerAll(state.OptionAllow, "do:outside agentls"+w.ID()[:6]+" "+commit)
	if assert.Len(t, asked, 1) {
		assert.Equal(t, commit, asked[0].Command)
	}
	subject, _ := exec.Command("git", "-C", r.cwd, "log", "--format=%s").Output()
	assert.Equal(t, "Made\n", string(subject))
}

// offlineAs is testbed.Offline for one user, with model.test and other.test as names of the loopback.
// The test sees no process but its own.
func offlineAs(t *testing.T, user string) bool {
	const marker = "AGENTLS_TEST_OFFLINE"
	if os.Getenv(marker) != "" {
		return true
	}
	flags, become := "-rnm", ""
	switch root := os.Geteuid() == 0; {
	case user == "ordinary" && root:
		flags, become = "-nm", "setpriv --reuid 65534 --regid 65534 --clear-groups"
	case user == "ordinary":
		become = "unshare --map-user=1000 --map-group=1000"
	}
	// The tools and the test's binary may lie where that user cannot go.
	script := `set -e
		ip link set lo up
		mount -t tmpfs -o mode=755 tmpfs /mnt
		mkdir /mnt/agents
		mount --bind "$1/agents" /mnt/agents
		install -m 755 /proc/self/fd/3 /mnt/test
		echo 127.0.0.1 localhost model.test other.test > /mnt/hosts
		mount --bind /mnt/hosts /etc/hosts
		cd /
		AGENTLS_TOOLS=/mnt TMPDIR=/tmp ` + become + ` /mnt/test "-test.run=$2"`
	self, err := os.Open("/proc/self/exe")
	require.NoError(t, err)
	defer self.Close()
	cmd := exec.Command("unshare", flags, "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", script, "sh", testbed.Tools(), "^"+t.Name()+"$")
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), marker+"=1"), []*os.File{self}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}

// serveTLS serves origin as model.test, by https, with a certificate that the rig's agents trust. It returns the new origin.
func serveTLS(t *testing.T, r *rig, origin string) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	sign := func(certificate *x509.Certificate) []byte {
		signed, err := x509.CreateCertificate(rand.Reader, certificate, authority, key.Public(), key)
		require.NoError(t, err)
		return signed
	}
	trusted := filepath.Join(r.home, "authority.crt")
	r.write(trusted, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sign(authority)})))
	r.env = r.env.With("NODE_EXTRA_CA_CERTS", trusted).With("SSL_CERT_FILE", trusted)

	server := httptest.NewUnstartedServer(scripted.Proxy(t, origin))
	own := sign(&x509.Certificate{Subject: pkix.Name{CommonName: "model.test"}, DNSNames: []string{"model.test"}, NotBefore: from, NotAfter: until})
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{own}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", "model.test", 1)
}
