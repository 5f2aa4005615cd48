package scenarios

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

const overflow = "This model's maximum context length is 32768 tokens."

// limited refuses a request that does not fit a window together with its output limit, as vLLM does.
func limited(window int, script scripted.Script) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		var output int
		if _, rest, found := strings.Cut(string(request.Body), `"max_completion_tokens":`); found {
			_, _ = fmt.Sscanf(rest, "%d", &output)
		}
		if len(request.Body)/4+output > window {
			return scripted.Fail(http.StatusBadRequest, overflow)
		}
		return scripted.WithAsides("NOTES", script)(request)
	}
}

// work makes a model take this many steps, each with a remark and a read of about 2,000 tokens.
func work(bed *testbed.Bed, steps int, remark string) scripted.Script {
	bed.Write("sub/AGENTS.md", "Mind the gap.")
	bed.Write("sub/file.txt", strings.Repeat(strings.Repeat("x", 96)+"\n", 80))
	return func(scripted.Request) scripted.Reply {
		if steps--; steps < 0 {
			return scripted.Say("Done.")
		}
		reply := scripted.Use("read", scripted.Args{"path": "sub/file.txt", "limit": 100 + steps})
		reply.Text = remark
		return reply
	}
}

func lastRequest(model *scripted.Server) scripted.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func TestOldOutputGoesBeforeAnythingIsSummarised(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(limited(32768, work(bed, 16, "")))
	bed.Configure("[[providers.openai.models]]\nid = 'scripted'\ncontext_window = 32768\nmax_output = 32768\n")
	seen := transcript(bed.Editor().NewSession(api.NewParams{}).Turn("read on"))

	assert.Len(t, model.Requests(), 17, "nothing is refused or summarised")
	assert.Equal(t, 1, strings.Count(seen, "notice: Dropped old tool output"))
	assert.Equal(t, 16, strings.Count(seen, "80\txxx"), "the transcript keeps everything")
	assert.Contains(t, history(lastRequest(model)), "tool: [This output was dropped")
	assert.Contains(t, lastRequest(model).Last().Text, "80\txxx")
	assert.Equal(t, 1, strings.Count(history(lastRequest(model)), "Mind the gap."), "dropped instructions are given again")
}

func TestALongTurnIsSummarisedAndKeepsItsTask(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(limited(32768, work(bed, 8, strings.Repeat("Hm. ", 2000))))
	bed.Configure("[[providers.openai.models]]\nid = 'scripted'\ncontext_window = 32768\n")
	seen := transcript(bed.Editor().NewSession(api.NewParams{}).Turn("read on"))

	assert.Equal(t, 1, strings.Count(seen, "compact the conversation: NOTES\nnotice: Compacted the conversation"))
	assert.True(t, strings.HasSuffix(seen, "assistant: Done.\n"))
	assert.Regexp(t, `^user: The conversation so far .*\n\n    NOTES\nuser: read on\nassistant: Hm`, history(lastRequest(model)))
}

func TestAnOverflowIsRecoveredFromOnce(t *testing.T) {
	bed := testbed.New(t)
	refusal := scripted.Fail(http.StatusBadRequest, overflow)
	model := bed.Model(scripted.WithAsides("NOTES", scripted.List(scripted.Say("One."), refusal, scripted.Say("Two."), refusal, refusal)))
	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("one")
	assert.True(t, strings.HasSuffix(transcript(session.Turn("two")), "assistant: Two.\n"))
	assert.Regexp(t, `NOTES\nuser: two\n$`, history(lastRequest(model)))

	assert.Contains(t, transcript(session.Turn("three")), "notice (failed): The conversation is too long")
	assert.Len(t, model.Requests(), 7)
}

func TestAPromptThatCannotFitDoesNotEndTheSession(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(limited(8000, scripted.List(scripted.Say("Hello."))))
	session := bed.Editor().NewSession(api.NewParams{})
	assert.Contains(t, transcript(session.Turn(strings.Repeat("ä word ", 10_000))), "too long")
	assert.Len(t, model.Requests(), 1)

	assert.True(t, strings.HasSuffix(transcript(session.Turn("hello")), "assistant: Hello.\n"))
	assert.Contains(t, string(model.Requests()[len(model.Requests())-2].Body), "notes_so_far", "it is summarised in parts")
}

func choose(session *testbed.Session, command, query string) state.Sent {
	choices := testbed.Call(session.Editor, api.ChatComplete, api.CompleteParams{SessionID: session.ID, Text: command + query}).Choices
	return testbed.Call(session.Editor, api.ChatSend, api.SendParams{SessionID: session.ID, Text: command + choices[0].Text, Force: true})
}

func TestCompactEditAndFork(t *testing.T) {
	bed := testbed.New(t)
	look := scripted.Use("glob", scripted.Args{"pattern": "*"})
	look.Text = "Looking."
	ok := scripted.Say("Ok.")
	model := bed.Model(scripted.List(look, scripted.Say("First."), ok, scripted.Say(""), scripted.Say("NOTES"), ok, ok, ok))
	editor := bed.Editor()
	session := editor.NewSession(api.NewParams{})
	assert.Contains(t, transcript(session.Turn("/compact")), "nothing to compact")
	session.Turn("one")
	session.Turn("two")
	assert.Contains(t, transcript(session.Turn("/compact")), "wrote no summary")
	session.Turn("/compact the tests")
	assert.Regexp(t, `(?s)one.*First.*two.*dwell on this: the tests`, lastRequest(model).Last().Text)
	session.Turn("three")
	assert.Regexp(t, `^user: .*\n\n    NOTES\nuser: three\n$`, history(lastRequest(model)))

	fork := editor.Attach(choose(session, "/fork ", "looking").SwitchTo)
	assert.Regexp(t, `assistant: Looking.\nglob .*\nuser: aside\nassistant: Ok.\n$`, transcript(fork.Turn("aside")))
	assert.Regexp(t, `(?s)^user: one\nassistant: Looking.\n.*\ntool: .*\nuser: aside\n$`, history(lastRequest(model)))

	before := editor.Attach(choose(session, "/fork ", "two").SwitchTo).State()
	assert.Equal(t, "two", before.Draft.Text)
	assert.True(t, strings.HasSuffix(transcript(before), "assistant: First.\n"))

	choose(session, "/edit ", "two")
	session.Await("the prompt in the draft", func(now state.Snapshot) bool { return now.Draft.Text == "two" })
	session.AwaitIdle(testbed.Call(editor, api.ChatSend, api.SendParams{SessionID: session.ID, Text: "2", Force: true}).ItemID)
	assert.Regexp(t, `(?s)^user: one\n.*assistant: First.\nuser: 2\n$`, history(lastRequest(model)), "it goes back past the summary")
}

func TestOversizedOutputCanBeReadWithoutAsking(t *testing.T) {
	bed := testbed.New(t)
	var path string
	model := bed.Model(func(request scripted.Request) scripted.Reply {
		switch request.Index {
		case 0:
			return scripted.Use("shell", scripted.Args{"command": "seq 50000"})
		case 1:
			path = regexp.MustCompile(`The whole output is in (\S+)\. `).FindStringSubmatch(request.Last().Text)[1]
			return scripted.Use("read", scripted.Args{"path": path, "offset": 25000, "limit": 1})
		}
		return scripted.Say("Done.")
	})
	bed.Configure("permissions.allow = ['shell(seq *)']")
	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("count")
	assert.Contains(t, lastRequest(model).Last().Text, "25000\t25000\n")

	require.FileExists(t, path)
	testbed.Call(session.Editor, api.SessionDelete, api.SessionParams{SessionID: session.ID})
	assert.NoDirExists(t, filepath.Dir(path))
}

func TestTheThirdIdenticalCallAsks(t *testing.T) {
	same := scripted.Use("glob", scripted.Args{"limit": 1, "pattern": "*"})
	reordered := scripted.Reply{Calls: []scripted.Call{{Name: "glob", Arguments: `{"pattern": "*", "limit": 1}`}}}
	bed := testbed.New(t)
	model := bed.Model(scripted.List(same, reordered, same, same, same, scripted.Say("Done."), same, same, same, same, same, same, same))
	session := bed.Editor().NewSession(api.NewParams{})
	answer := func(title string, answer state.Answer) {
		asked := session.Await(title, func(now state.Snapshot) bool {
			return len(now.Approvals) > 0 && strings.Contains(now.Approvals[0].Title, title)
		})
		session.Respond(asked.Approvals[0], answer)
	}

	prompt := session.Send("look")
	answer("glob call 3 times", state.Answer{Text: "try grep"})
	answer("glob call 4 times", state.Answer{OptionID: "1"})
	session.AwaitIdle(prompt)
	assert.Contains(t, model.Requests()[3].Last().Text, "The user says: try grep")

	prompt = session.Send("again")
	answer("glob call 3 times", state.Answer{OptionID: "2"})
	assert.Contains(t, transcript(session.AwaitIdle(prompt)), "so the turn was stopped")

	assert.Contains(t, bed.Run("run", "unattended").Stderr, "4 times in a row, so the turn was stopped")
}

func TestUsageOfTurnAndSession(t *testing.T) {
	bed := testbed.New(t)
	reply := scripted.Reply{Text: "Ok.", Usage: scripted.Usage{Input: 1000, Cached: 400, Output: 100}}
	bed.Setenv("OPENAI_BASE_URL", scripted.Serve(t, scripted.Config{Script: scripted.List(reply, reply)}).URL)
	session := bed.Editor().NewSession(api.NewParams{Model: "openai/gpt-4.1"})
	session.Turn("one")
	session.Turn("two")
	assert.Contains(t, transcript(session.Turn("/usage")), "Last turn  1,000 tokens in (400 cached), 100 out, $0.0022\n"+
		"    Session    2,000 tokens in (800 cached), 200 out, $0.0044\n    Context    1,100 tokens of 1,047,576")

	testbed.Call(session.Editor, api.SessionUndo, api.SessionParams{SessionID: session.ID})
	assert.Contains(t, transcript(session.Turn("/usage")), "Last turn  1,000 tokens in (400 cached), 100 out, $0.0022\n"+
		"    Session    2,000 tokens in (800 cached), 200 out, $0.0044\n    Context    not known until a reply tells it")
}
