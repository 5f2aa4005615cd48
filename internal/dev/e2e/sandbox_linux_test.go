package e2e_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func zipped(t *testing.T, files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, err = file.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

func tarred(t *testing.T, files map[string]string) string {
	var data bytes.Buffer
	compressor := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressor)
	for name, content := range files {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressor.Close())
	return data.String()
}

// serveRegistries plays three registries under their own names, each with one package.
func serveRegistries(t *testing.T) {
	pages := map[string]string{
		"pypi.org/simple/dep/": `<!DOCTYPE html><a href="http://files.pythonhosted.org/dep-1.0-py3-none-any.whl">dep</a>`,
		"files.pythonhosted.org/dep-1.0-py3-none-any.whl": zipped(t, map[string]string{
			"dep.py": "answer = 42", "dep-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
			"dep-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n", "dep-1.0.dist-info/RECORD": "",
		}),
		"npm.example/dep": `{"name": "dep", "dist-tags": {"latest": "1.0.0"},
			"versions": {"1.0.0": {"name": "dep", "version": "1.0.0", "dist": {"tarball": "http://npm.example/dep.tgz"}}}}`,
		"npm.example/dep.tgz": tarred(t, map[string]string{
			"package/package.json": `{"name": "dep", "version": "1.0.0"}`, "package/index.js": "exports.answer = 42", "package/.vscode/tasks.json": "{}",
		}),
		"go.example/example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"go.example/example.com/dep/@v/v1.0.0.mod":  "module example.com/dep",
		"go.example/example.com/dep/@v/v1.0.0.zip": zipped(t, map[string]string{
			"example.com/dep@v1.0.0/go.mod": "module example.com/dep", "example.com/dep@v1.0.0/dep.go": "package dep\nconst Answer = 42",
		}),
	}
	testbed.Internet(t, testbed.Public+" pypi.org files.pythonhosted.org npm.example go.example")
	listener, err := net.Listen("tcp", testbed.Public+":80")
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, found := pages[r.Host+r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(page))
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
}

// allowAll answers a turn's questions with "once", and returns their titles.
func allowAll(s *testbed.Session, prompt string) (titles []string) {
	s.Send(prompt)
	for answered := ""; ; {
		now := s.Await("a question or the end", func(now state.Snapshot) bool {
			return len(now.Approvals) > 0 && now.Approvals[0].ID != answered || now.Session.Status == state.SessionIdle && last(now).Text == "Done"
		})
		if len(now.Approvals) == 0 {
			return titles
		}
		titles, answered = append(titles, now.Approvals[0].Title), now.Approvals[0].ID
		s.Respond(now.Approvals[0], state.Answer{OptionID: state.OptionAllow})
	}
}

func TestABugFixWithADependencyAndACommitAsksTwice(t *testing.T) {
	for program, project := range map[string]struct{ host, install, file, source, check string }{
		"python3": {
			"pypi.org", "/usr/bin/python3 -m pip install -q --target deps -i http://pypi.org/simple --trusted-host pypi.org --trusted-host files.pythonhosted.org dep",
			"a.py", "import dep; print(dep.answer - 1)", "PYTHONPATH=deps python3 a.py",
		},
		"npm": {"npm.example", "npm init -y >/dev/null && npm install --no-audit dep", "a.js", "console.log(require('dep').answer - 1)", "node a.js"},
		"go": {
			"go.example", "go mod init m && GOPROXY=http://go.example GOSUMDB=off go get example.com/dep@v1.0.0",
			"a.go", `package main; import "example.com/dep"; func main() { println(dep.Answer - 1) }`, "CGO_ENABLED=0 go run .",
		},
	} {
		t.Run(program, func(t *testing.T) {
			testbed.Need(t, program)
			if testbed.NeedSandbox(t); !testbed.Offline(t) {
				return
			}
			serveRegistries(t)
			const commit = "git add -A && git commit -qm Fix"
			w := newWorld(t, shell("git log --oneline | head -3; ls"), shell(project.install+" 2>&1 | tail"),
				scripted.Use("edit", scripted.Args{"path": project.file, "old": " - 1", "new": ""}), shell(project.check+" 2>&1"),
				scripted.Use("shell", scripted.Args{"command": commit, "outside": true}), scripted.Say("Done"))
			w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
			if program == "go" { // The overlay makes it warm.
				cache, err := exec.Command("go", "env", "GOCACHE").Output()
				require.NoError(t, err)
				w.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
			}
			w.Write(project.file, project.source)
			w.Write(w.Env.Home()+"/.npmrc", "registry=http://npm.example/\n//npm.example/:_authToken=dummy\n")
			git := exec.Command("sh", "-ec", "git init -q; git config user.name a; git config user.email a@b; git add -A; git commit -qm first")
			git.Dir, git.Env = w.Dir, w.Env
			require.NoError(t, git.Run())

			s := w.session("--mode", "edit")
			assert.Equal(t, []string{"Connect to " + project.host, "Outside the sandbox, run " + commit}, allowAll(s, "fix it"))
			var outside, output []string
			for _, item := range s.State().Items {
				if item.Tool != nil && item.Tool.Outside {
					outside = append(outside, item.Tool.Title+": "+string(item.Status))
				}
				output = append(output, item.Text)
			}
			assert.Contains(t, output, "42\n")
			assert.Equal(t, []string{commit + ": done"}, outside)
			assert.NotContains(t, string(w.model.Requests()[5].Body), "sandbox blocked")
		})
	}
}

func TestTheModelIsToldTheSandboxsLimits(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t, scripted.Say("1"), scripted.Say("2"), scripted.Say("3"), scripted.Say("4"), scripted.Say("5"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	s := w.session()
	for _, step := range []struct{ mode, told string }{
		{"ask", "go"}, {"edit", "asks the user about each new host"}, {"edit", "go"}, {"auto", "outside any sandbox"}, {"ask", "read-only sandbox"},
	} {
		s.Send("/mode " + step.mode)
		s.Turn("go")
		assert.Contains(t, w.told(), step.told, step.mode)
	}
	requests := w.model.Requests()
	assert.Contains(t, string(requests[0].Body), "read-only sandbox")
	assert.Equal(t, requests[0].Messages[0], requests[4].Messages[0], "the cached prefix")
}

func TestWhatAConfinedCommandLeavesRunningIsAJob(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t, shell("nohup sleep 6001 >/dev/null 2>&1 &"), scripted.Say("1"), scripted.Use("job", scripted.Args{"id": 1, "stop": true}), scripted.Say("2"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	s := w.session("--mode", "edit")
	s.Turn("start")
	assert.Contains(t, w.told(), "What the command left running is job 1")
	assert.True(t, w.running("sleep 6001"))
	s.Turn("stop")
	assert.Contains(t, w.told(), "Job 1: stopped")
	w.awaitGone("sleep 6001")
}

func TestTheDoctorLooksAtAnAgentThatCanBeConfined(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t)
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Configure("agents.claude.command = ['true']")
	assert.Contains(t, w.Run("doctor").Stdout, "claude is installed")
}

func TestAWorkdirDoesNotWidenTheSandbox(t *testing.T) {
	testbed.NeedSandbox(t)
	in := func(dir string) scripted.Reply {
		return scripted.Use("shell", scripted.Args{"command": "touch made", "workdir": dir})
	}
	w := newWorld(t, in("sub"), in("~"), in(".git"), scripted.Say("1"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Write("sub/a", "")
	w.Write(".git/HEAD", "ref: refs/heads/main\n")
	w.session("--mode", "edit").Turn("go")
	assert.FileExists(t, w.Path("sub/made"))
	assert.NoFileExists(t, w.Env.Home()+"/made")
	assert.NoFileExists(t, w.Path(".git/made"))
}
