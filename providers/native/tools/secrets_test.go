package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

const (
	dummyKey = "dummy0stripe1key2"
	keyMask  = "[secret: STRIPE_KEY]"
	dotenv   = "PORT=3000\r\nSTRIPE_KEY=" + dummyKey + "\r\nHOST=localhost\r\n"
)

func withDotenv(t *testing.T) *testbed.Bed {
	bed := testbed.New(t)
	bed.Write(".env", dotenv)
	bed.Write("app", "cat .env") // A program of the project that prints its settings.
	bed.Write(filepath.Join(bed.Env.Home(), ".aws", "credentials"), "aws_secret_access_key = dummy0aws1key\n")
	return bed
}

// inSteps makes one call in each reply, and returns what the model was told of each.
func inSteps(bed *testbed.Bed, mode state.Mode, calls ...scripted.Call) (told []string) {
	var replies []scripted.Reply
	for _, next := range calls {
		replies = append(replies, scripted.Reply{Calls: []scripted.Call{next}})
	}
	model := bed.Model(scripted.List(append(replies, scripted.Say("done"))...))
	session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: mode})
	session.Turn("go")
	for _, request := range model.Requests()[1:] {
		told = append(told, request.Last().Text)
	}
	return told
}

func TestASecretFileAsksBeforeItIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		call         scripted.Call
		answer, want string
	}{
		"once":           {call("read", args{"path": ".env"}), state.OptionAllow, "2\tSTRIPE_KEY=" + keyMask + "\n"},
		"the session":    {call("read", args{"path": ".env"}), state.OptionAllowSession, dummyKey},
		"denied":         {call("read", args{"path": "sub/../.env"}), state.OptionDeny, "denied"},
		"a link to it":   {call("read", args{"path": "notes.txt"}), state.OptionAllow, keyMask},
		"a link by name": {call("read", args{"path": "sub/.env"}), state.OptionAllow, "TOKEN=[secret: TOKEN]"},
		"grep":           {call("grep", args{"pattern": "KEY", "path": ".env"}), state.OptionAllow, keyMask},
		"edit":           {call("edit", args{"path": ".env", "old": "KEY=dummy0", "new": ""}), state.OptionDeny, "denied"},
		"credentials":    {call("read", args{"path": "~/.aws/credentials"}), state.OptionAllow, "dummy0aws1key"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := withDotenv(t)
			bed.Configure("permissions.allow = ['read(**)', 'read(~/**)', 'edit(**)']")
			bed.Write("sub/plain", "TOKEN=dummy0other1")
			require.NoError(t, os.Symlink(".env", bed.Path("notes.txt")))
			require.NoError(t, os.Symlink("plain", bed.Path("sub/.env")))
			turn := start(bed, state.ModeEdit, c.call)
			turn.Respond(turn.AwaitApproval(), state.Answer{OptionID: c.answer})
			told, _ := turn.finish()
			assert.Contains(t, told[0], c.want)
			assert.Equal(t, dotenv, bed.Read(".env"))
		})
	}
}

func TestModeAutoLetsNoSecretFlow(t *testing.T) {
	bed := withDotenv(t)
	bed.Write("state.tfstate", "{}")
	told := inSteps(bed, state.ModeAuto,
		call("read", args{"path": ".env"}), call("read", args{"path": "~/.aws/credentials"}), call("read", args{"path": "state.tfstate"}),
		call("grep", args{"pattern": "aws", "path": "~"}), call("glob", args{"pattern": "~/**"}), call("shell", args{"command": "cat .env"}))
	assert.Contains(t, told[0], "STRIPE_KEY="+keyMask)
	assert.Regexp(t, `denied.*the allow rule read\(.*/.aws/credentials\)`, told[1])
	assert.Contains(t, told[2], "the allow rule read(state.tfstate)")
	assert.Contains(t, told[3], "Skipped 1 path")
	assert.NotContains(t, told[3]+told[4], "credentials")
	assert.Contains(t, told[5], "the allow rule read(.env)")
}

func TestSearchesSkipSecretFiles(t *testing.T) {
	bed := withDotenv(t)
	bed.Write("web/.ENV.local", "STRIPE_KEY=")
	bed.Write(".env.example", "STRIPE_KEY=")
	bed.Write("freed/.env", "STRIPE_KEY=dummy0freed1")
	bed.Configure("permissions.allow = ['read(freed/.env)']")
	told := inSteps(bed, state.ModeAsk, call("grep", args{"pattern": "STRIPE"}), call("glob", args{"pattern": ".env*"}))
	assert.Equal(t, ".env.example:1:STRIPE_KEY=\nfreed/.env:1:STRIPE_KEY=dummy0freed1\n\nSkipped 2 paths that may hold secrets.", told[0])
	assert.Equal(t, ".env\n.env.example\n", told[1])
}

func TestValuesAreMaskedInWhateverReachesTheModel(t *testing.T) {
	bed := withDotenv(t)
	bed.Setenv("GITHUB_TOKEN", "dummy0github1token")
	bed.Write("AGENTS.md", "The key is "+dummyKey)
	bed.Write("log", strings.Repeat("x", 285)+" "+dummyKey+" "+strings.Repeat("x", 300))
	bed.Write("config.js", "port = 3000\nkey = '"+dummyKey+"'\n")
	calls := []scripted.Call{
		call("shell", args{"command": "sh app; echo $GITHUB_TOKEN"}),
		call("shell", args{"command": "sh app | head -c 25; sleep 0.1; sh app | tail -c +26"}),
		call("shell", args{"command": `yes "$(sh app)" | tr -d "\r\n" | head -c 70000`}),
		call("shell", args{"command": "sh app | grep --color=always stripe"}),
		call("read", args{"path": "log", "column": 287}),
		call("grep", args{"pattern": "^x{285} "}),
		call("shell", args{"command": "mv .env moved.txt"}),
		call("read", args{"path": "moved.txt"}),
		call("edit", args{"path": "config.js", "old": "3000", "new": "4000"}),
	}
	var replies []scripted.Reply
	for _, next := range calls {
		replies = append(replies, scripted.Reply{Calls: []scripted.Call{next}})
	}
	model := bed.Model(scripted.List(append(replies, scripted.Say("done"))...))
	session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeAuto})
	session.AwaitIdle(testbed.Call(session.Editor, api.ChatSend, api.SendParams{SessionID: session.State().Session.ID, Text: "!cat .env", DraftSeq: new(int64(1))}).ItemID)
	session.Turn("look at @config.js")

	requests := model.Requests()
	for _, i := range []int{0, 1, 2, 3, 4, 5, 6, 8} {
		assert.Contains(t, requests[i].Last().Text, "[secret: S", "step %d", i)
	}
	assert.Contains(t, requests[1].Last().Text, "PORT=3000\nSTRIPE_KEY="+keyMask+"\nHOST=localhost\n[secret: GITHUB_TOKEN]")
	spills, err := filepath.Glob(filepath.Join(bed.Env.DataDir(), "*", "*", "*.txt"))
	require.NoError(t, err)
	require.Len(t, spills, 1)
	for where, text := range map[string]string{
		"requests": fmt.Sprintf("%+v", requests), "spill": bed.Read(spills[0]), "changes": asJSON(t, session.Changes()),
	} {
		assert.Contains(t, text, keyMask, where)
		assert.NotRegexp(t, `0stripe|ipe1key|github1`, text, where)
	}
}

func TestJobsHooksAndSubagentsAreMaskedToo(t *testing.T) {
	bed := withDotenv(t)
	bed.Configure("[hooks.show]\nevent = 'before_tool'\ntools = ['glob']\ncommand = 'cat .env; exit 2'")
	model := bed.Model(scripted.List(
		scripted.Reply{Calls: []scripted.Call{
			call("shell", args{"command": "sh app", "background": true}), call("job", args{"id": 1, "wait": 60}),
			call("glob", args{"pattern": "*"}), call("task", args{"title": "look", "prompt": "look"}),
		}},
		scripted.Reply{Calls: []scripted.Call{call("shell", args{"command": "sh app"})}}, scripted.Say("looked"), scripted.Say("done")))
	bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeAuto}).Turn("go")
	requests := model.Requests()
	require.Len(t, requests, 4)
	assert.Contains(t, requests[2].Last().Text, keyMask, "the subagent")
	assert.Equal(t, 2, strings.Count(fmt.Sprintf("%+v", requests[3].Messages), keyMask), "the job and the hook")
	assert.NotContains(t, fmt.Sprintf("%+v", requests), dummyKey)
}

func TestAMaskIsNeverWrittenBack(t *testing.T) {
	bed := withDotenv(t)
	line := "STRIPE_KEY=" + keyMask
	told := inSteps(bed, state.ModeAuto,
		call("read", args{"path": ".env"}),
		call("write", args{"path": ".env", "content": "PORT=1\n" + line + "\n"}),
		call("write", args{"path": ".env", "content": "PORT=1\nSTRIPE_KEY=\n"}),
		call("write", args{"path": "copy", "content": line, "verbatim": true}),
		call("edit", args{"path": ".env", "old": line, "new": "PAY_KEY=[secret: PAY_KEY]"}),
		call("shell", args{"command": "cat > .env <<EOF\n" + line + "\nEOF"}),
		call("edit", args{"path": ".env", "old": "3000\n" + line, "new": "4000\n" + line + "\nNEW=1"}),
		call("edit", args{"path": ".env", "old": "STRIPE_KEY=", "new": "PAY_KEY="}),
		call("write", args{"path": "own.env", "content": "TOKEN=dummy0own1\n"}),
		call("write", args{"path": "own.env", "content": "TOKEN=dummy0own2\n"}))
	for _, text := range told[1:3] {
		assert.Contains(t, text, "a write would lose them; use edit")
	}
	for _, text := range told[3:6] {
		assert.Contains(t, text, "is a mask that stands for a secret")
	}
	assert.NoFileExists(t, bed.Path("copy"))
	assert.Equal(t, "PORT=4000\r\nPAY_KEY="+dummyKey+"\r\nNEW=1\r\nHOST=localhost\r\n", bed.Read(".env"))
	assert.Equal(t, "TOKEN=dummy0own2\n", bed.Read("own.env"), "the model knows what it has written")
}

func TestInstructionsThatLinkToASecretAreLeftOut(t *testing.T) {
	bed := withDotenv(t)
	require.NoError(t, os.Symlink(".env", bed.Path("AGENTS.md")))
	turn := start(bed, state.ModeAsk, call("glob", args{"pattern": "*"}))
	turn.finish()
	assert.NotContains(t, fmt.Sprintf("%+v", turn.model.Requests()), "PORT=3000")
	assert.Contains(t, asJSON(t, turn.State()), "AGENTS.md: it links to a file that may hold secrets")
}

func TestAnEditorsActiveFileLeaksNothing(t *testing.T) {
	bed := withDotenv(t)
	credentials := filepath.Join(bed.Env.Home(), ".aws", "credentials")
	model := bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("done") })
	session := bed.Editor("--standalone").NewSession(api.NewParams{})
	send := func(params api.SendParams) string {
		params.SessionID = session.State().Session.ID
		params.Attachments = []state.Attachment{
			{Kind: state.AttachmentFile, Path: credentials}, {Kind: state.AttachmentFile, Path: ".env", Text: "UNSAVED_KEY=dummy0unsaved1"},
		}
		session.AwaitIdle(testbed.Call(session.Editor, api.ChatSend, params).ItemID)
		return model.Requests()[len(model.Requests())-1].Last().Text
	}
	told := send(api.SendParams{Text: "why is " + dummyKey + " refused?"})
	assert.Contains(t, told, "credentials is not attached: it may hold secrets")
	assert.Contains(t, told, "UNSAVED_KEY=[secret: UNSAVED_KEY]")
	assert.NotContains(t, told, "dummy0")
	assert.Contains(t, asJSON(t, session.State()), "Your prompt holds a secret")
	assert.Contains(t, send(api.SendParams{Text: "look at @~/.aws/credentials", DraftSeq: new(int64(1))}), "dummy0aws1key")
}

func TestFetchHeedsNetRules(t *testing.T) {
	bed := testbed.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the denied host was asked") }))
	defer server.Close()
	bed.Configure("permissions.deny = ['net(127.0.0.1)']")
	told := inSteps(bed, state.ModeAsk, call("fetch", args{"url": server.URL}))
	assert.Contains(t, told[0], "denied by the rule net(127.0.0.1)")
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
