package mcp_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func realServer(t *testing.T, name string) string {
	testbed.Need(t, "node")
	return testbed.Need(t, filepath.Join(testbed.Tools(), "mcp", "node_modules", ".bin", "mcp-server-"+name))
}

// obedient is a model that makes the call in its prompt, "NAME JSON", and repeats the result or any other prompt.
func obedient(request scripted.Request) scripted.Reply {
	request = withoutNotes(request) // On a busy machine a server may join late.
	prompt, step := request.Prompt()
	if name, arguments, _ := strings.Cut(prompt, " "); step == 0 && strings.HasPrefix(name, "mcp__") {
		return scripted.Reply{Calls: []scripted.Call{{Name: name, Arguments: arguments}}}
	}
	return scripted.Say(request.Last().Text)
}

func withoutNotes(request scripted.Request) scripted.Request {
	isNote := func(message scripted.Message) bool { return strings.HasPrefix(message.Text, "<mcp") }
	request.Messages = slices.DeleteFunc(slices.Clone(request.Messages), isNote)
	return request
}

// say returns the text with which a turn ends.
func say(session *testbed.Session, prompt string) string {
	items := session.Turn(prompt).Items
	return items[len(items)-1].Text
}

func running(bed *testbed.Bed, program string) (pids []int) {
	for pid, command := range bed.Processes() {
		if strings.Contains(command, program) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestEverythingOverStdio(t *testing.T) {
	program := realServer(t, "everything")
	if !testbed.Offline(t) {
		return
	}
	bed := testbed.New(t)
	model := bed.Model(obedient)
	bed.Setenv("MINE", "given-on-purpose")
	bed.Configure(fmt.Sprintf(`permissions.deny = ['tool(mcp__all__get-sum)']
[mcp.all]
command = ['sh', '-c', 'echo "[info] a banner"; echo {}; exec "$0"', %q]
env = ['GIVEN=${MINE}']`, program))
	session := bed.Editor("--standalone").NewSession(api.NewParams{})
	assert.Empty(t, running(bed, program), "it starts when a turn needs it")

	assert.Equal(t, "What's weather in New York, NY?", say(session, `/all:args-prompt "New York" NY`))
	assert.Contains(t, say(session, "/all:args-prompt"), "CITY is missing; use /all:args-prompt CITY [state]")
	assert.NotContains(t, model.Requests()[0].Tools, "mcp__all__get-sum")
	for command, argument := range map[string]string{"/mcp": "[ACTION NAME]", "/all:args-prompt": "CITY [state]"} {
		found := testbed.Call(session.Editor, api.ChatComplete, api.CompleteParams{SessionID: session.ID, Text: command})
		assert.Equal(t, command+" "+argument, found.Choices[0].Label)
		assert.Equal(t, argument, found.Choices[0].Argument)
	}

	prompt := session.Send(`mcp__all__echo {"message":"hi"}`)
	approval := session.AwaitApproval()
	assert.Equal(t, `Use all: echo {"message":"hi"}`, approval.Title)
	session.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(prompt)
	assert.Equal(t, "Echo: hi", model.Requests()[2].Last().Text)

	session.Turn("/mode auto")
	environment := say(session, "mcp__all__get-env {}")
	assert.Contains(t, environment, "given-on-purpose")
	assert.NotContains(t, environment, testbed.Key)
	uri, _, _ := strings.Cut(say(session, "mcp__all__resources {}"), " ")
	assert.Contains(t, say(session, fmt.Sprintf(`mcp__all__resources {"uri":%q}`, uri)), "# Everything Server")
	assert.Contains(t, say(session, `mcp__all__echo {"message":true}`), "expected string")
	assert.Regexp(t, `^all: connected, with \d+ tools, \d+ prompts and resources\n  echo, `, say(session, "/mcp"))
	session.Turn("mcp__all__get-tiny-image {}")
	requests := model.Requests()
	assert.Contains(t, string(requests[len(requests)-1].Body), "data:image/png;base64,")
	assert.Equal(t, requests[0].System, requests[len(requests)-1].System)

	assert.Regexp(t, `MCP server +~[\d,]+ +all, with \d+ tools`, say(session, "/context"))

	before := running(bed, program)
	say(session, "/mcp restart all")
	require.Len(t, running(bed, program), 1)
	assert.NotEqual(t, before, running(bed, program))
}

// listen starts a server and waits until it names its port. The namespace is the test's own.
func listen(t *testing.T, bed *testbed.Bed, port, program string, args ...string) {
	server := exec.Command(program, args...)
	server.Env = bed.Env.With("PORT", port)
	output, err := server.StderrPipe()
	require.NoError(t, err)
	server.Stdout = server.Stderr
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "port "+port); {
		require.True(t, lines.Scan(), "the server did not start")
	}
}

func TestOAuthWithTheSDKsServer(t *testing.T) {
	realServer(t, "everything") // The SDK is installed with it.
	if !testbed.Offline(t) {
		return
	}
	bed := testbed.New(t)
	example := filepath.Join(testbed.Tools(), "mcp/node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	listen(t, bed, "3000", testbed.Need(t, "node"), example, "--oauth", "--oauth-strict")
	bed.Model(obedient)
	bed.Configure("mcp.shop.url = 'http://localhost:3000/mcp'")
	session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeAuto})
	signIn(t, session)
	assert.Equal(t, "Hello, Ada!", say(session, `mcp__shop__greet {"name":"Ada"}`))
}

func TestEverythingOverHTTP(t *testing.T) {
	for transport, entry := range map[string]string{
		"streamableHttp": "url = 'http://127.0.0.1:3001/mcp'", "sse": "url = 'http://127.0.0.1:3001/sse'\nsse = true",
	} {
		t.Run(transport, func(t *testing.T) {
			program := realServer(t, "everything")
			if !testbed.Offline(t) {
				return
			}
			bed := testbed.New(t)
			listen(t, bed, "3001", program, transport)
			bed.Model(obedient)
			bed.Configure("[mcp.web]\n" + entry)
			session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeAuto})
			assert.Equal(t, "Echo: hi", say(session, `mcp__web__echo {"message":"hi"}`))
		})
	}
}

func TestFiftySessionsShareTheServerOfATrustedFolder(t *testing.T) {
	program := realServer(t, "filesystem")
	if !testbed.Offline(t) {
		return
	}
	bed := testbed.New(t)
	bed.Model(obedient)
	bed.Write("a.txt", "content")
	bed.Write(".mcp.json", fmt.Sprintf("\ufeff{\r\n\"mcpServers\": {\"Files\": {\"command\": %q, \"args\": [\"${DIR:-.}\"]}}}\r\n", program))
	read := fmt.Sprintf(`mcp__files__read_text_file {"path":%q}`, bed.Path("a.txt"))
	first := bed.Editor()
	assert.Contains(t, say(first.NewSession(api.NewParams{}), read), "there is no tool")
	assert.Empty(t, running(bed, program), "an untrusted folder starts nothing")
	require.Zero(t, bed.Run("trust").Code)

	bed.Setenv("TMUX_PANE", "%2")
	editors, prompts := []*testbed.Editor{first, bed.Editor()}, map[*testbed.Session]string{}
	for i := range 50 {
		session := editors[i%2].NewSession(api.NewParams{Mode: state.ModeAuto})
		prompts[session] = session.Send(read)
	}
	for session, prompt := range prompts {
		items := session.AwaitIdle(prompt).Items
		assert.Equal(t, "content", items[len(items)-1].Text)
	}
	pids := running(bed, program)
	require.Len(t, pids, 1)

	writer := first.NewSession(api.NewParams{Mode: state.ModeAuto})
	writer.Turn(fmt.Sprintf(`mcp__files__write_file {"path":%q,"content":"other"}`, bed.Path("a.txt")))
	assert.Equal(t, []string{"a.txt"}, testbed.Call(first, api.SessionUndo, api.SessionParams{SessionID: writer.ID}).Restored)
	assert.Equal(t, "content", bed.Read("a.txt"))

	process, err := os.FindProcess(pids[0])
	require.NoError(t, err)
	require.NoError(t, process.Kill())
	session := first.NewSession(api.NewParams{Mode: state.ModeAuto})
	session.Turn(read) // This one may still meet the dying process.
	assert.Equal(t, "content", say(session, read))
}
