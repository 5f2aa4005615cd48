package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// inBothModes runs a test through the daemon and without it.
func inBothModes(t *testing.T, test func(t *testing.T, flags ...string)) {
	t.Parallel()
	t.Run("daemon", func(t *testing.T) { test(t, "--stdio") })
	t.Run("standalone", func(t *testing.T) { test(t, "--standalone") })
}

func assertError(t *testing.T, reply testbed.Message, code int, reason problem.Reason) {
	t.Helper()
	if assert.NotNil(t, reply.Error, "got %s", reply.Result) {
		assert.Equal(t, code, reply.Error.Code, reply.Error.Message)
		assert.Equal(t, reason, reply.Error.Data.Reason)
	}
}

func awaitError(e *testbed.Editor, code int) testbed.Message {
	return e.Await(fmt.Sprint("error ", code), func(m testbed.Message) bool { return m.Error != nil && m.Error.Code == code })
}

func TestLifeCycle(t *testing.T) {
	inBothModes(t, func(t *testing.T, flags ...string) {
		w := newWorld(t)
		e := w.Serve(flags...)
		assertError(t, e.Request("session/list", object{}), -32002, problem.NotInitialized)
		result := decode[struct {
			Capabilities struct{ Experimental api.Experimental }
		}](t, string(e.Initialize(object{})))
		assert.Equal(t, 1, result.Capabilities.Experimental.Agentls.Version)
		assertError(t, e.Request("initialize", object{"capabilities": object{}}), -32600, problem.InvalidRequest)
		assert.JSONEq(t, "null", string(e.Request("shutdown", nil).Result))
		assertError(t, e.Request("session/list", object{}), -32600, problem.InvalidRequest)
		e.Notify("exit", nil)
		assert.Zero(t, e.Exited().Code)

		rude := w.Editor(flags...)
		rude.Notify("exit", nil)
		assert.Equal(t, 1, rude.Exited().Code)
		assert.Zero(t, w.Editor(flags...).Close().Code, "an editor that vanishes is no failure")
	})
}

func TestCancelRequest(t *testing.T) {
	w := newWorld(t)
	asked := make(chan struct{})
	announce := sync.OnceFunc(func() { close(asked) })
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		announce()
		<-r.Context().Done()
	}))
	defer silent.Close()
	w.Setenv("OPENAI_BASE_URL", silent.URL)
	s := w.session()
	id := s.Editor.Post("chat/complete", api.CompleteParams{SessionID: s.ID, Text: "/model "})
	await(t, asked)
	s.Editor.Notify("$/cancelRequest", object{"id": id})
	assertError(t, s.Editor.Reply(id), -32800, problem.Cancelled)
}

func TestRequestsBeforeTheEndOfInputAreAnswered(t *testing.T) {
	inBothModes(t, func(t *testing.T, flags ...string) {
		e := newWorld(t).Editor(flags...)
		id := e.Post("session/list", object{})
		e.Close()
		assert.JSONEq(t, `{"sessions": []}`, string(e.Reply(id).Result))
	})
}

func TestBadMessagesDisturbNobody(t *testing.T) {
	reply, gate := held("streaming")
	w := newWorld(t, reply)
	bystander := w.session()
	prompt := bystander.Send("go")
	await(t, gate.Reached())

	e := w.Editor()
	e.Frame(`{"jsonrpc": "2.0", "id": 1, "method": `)
	assertError(t, awaitError(e, -32700), -32700, problem.ParseError)
	e.Frame(`42`)
	assertError(t, awaitError(e, -32600), -32600, problem.InvalidRequest)
	assertError(t, e.Request("no/such", nil), -32601, problem.MethodNotFound)
	for _, wrong := range []any{
		nil, []int{1}, object{"text": "no session"}, object{"sessionId": 7, "text": "x"},
		object{"sessionId": bystander.ID, "text": " \n"}, object{"sessionId": bystander.ID, "text": "x", "delivery": "later"},
	} {
		assertError(t, e.Request("chat/send", wrong), -32602, problem.InvalidParams)
	}
	for _, method := range []string{"no/such", "$/cancelRequest", "draft/update", "textDocument/didChange"} {
		e.Notify(method, object{"id": []int{}})
	}
	e.Frame(`{"jsonrpc": "2.0", "id": "unasked", "result": null}`)
	for _, id := range []string{"", "nope", "../../escape"} {
		assert.Equal(t, problem.SessionNotFound, testbed.Refused(e, api.SessionAttach, api.AttachParams{SessionID: id}).Reason, id)
	}
	assert.Equal(t, problem.InvalidParams, testbed.Refused(e, api.SessionNew, api.NewParams{Cwd: "missing"}).Reason)
	assert.Equal(t, problem.InvalidParams, testbed.Refused(e, api.SessionNew, api.NewParams{Mode: "yolo"}).Reason)
	tooLong := api.SendParams{SessionID: bystander.ID, Text: strings.Repeat("x", 8<<20+1)}
	assert.Equal(t, problem.TooLarge, testbed.Refused(e, api.ChatSend, tooLong).Reason)

	gate.Release()
	assert.Equal(t, []string{"user done: go", "assistant done: streaming"}, outline(bystander.AwaitIdle(prompt)))
}

func TestBrokenFramingEndsOnlyThatConnection(t *testing.T) {
	inBothModes(t, func(t *testing.T, flags ...string) {
		w := newWorld(t, say("fine"))
		bystander := w.session(flags...)
		for header, reason := range map[string]problem.Reason{
			fmt.Sprintf("Content-Length: %d\r\n\r\n", 64<<20+1): problem.TooLarge,
			"Content-Length: -1\r\n\r\n":                        problem.ParseError,
			`{"jsonrpc": "2.0"}` + "\n":                         problem.ParseError,
		} {
			e := w.Editor(flags...)
			e.Write(header)
			e.Exited()
			assertError(t, awaitError(e, -32700), -32700, reason)
		}
		assert.Equal(t, "fine", last(bystander.Turn("hi")).Text)
	})
}

func TestMessagesTakeEffectInOrder(t *testing.T) {
	s := newWorld(t).session()
	for i := range 300 {
		s.Editor.Post("session/configure", api.ConfigureParams{SessionID: s.ID, Title: fmt.Sprint(i)})
	}
	testbed.Call(s.Editor, api.SessionList, api.ListParams{})
	next := 0
	for _, change := range s.Changes() {
		assert.Equal(t, fmt.Sprint(next), change.Session.Title)
		next++
	}
	assert.Equal(t, 300, next)
}

func TestEveryClientReducesToTheSameState(t *testing.T) {
	long := strings.Repeat("naïve 漢字 ", 200)
	reply, gate := held(long)
	reply.Chunk, reply.Reasoning, reply.Calls = 7, "hmm", write("a.txt", "x\n").Calls
	w := newWorld(t, reply, say("done"))
	first := w.session("--mode", "edit")
	prompt := first.Send("go")
	awaitText(t, first, "naïve")
	second := w.Editor().Attach(first.ID)
	second.Editor.Attach(first.ID) // A second subscription would double the appends.
	gate.Release()

	want := first.AwaitIdle(prompt)
	assert.Equal(t, []string{
		"user done: go", "reasoning done: hmm", "assistant done: " + long, "tool done: a.txt", "assistant done: done",
	}, outline(want))
	assert.Equal(t, want, second.AwaitIdle(prompt))
	assert.Equal(t, want, w.Editor().Attach(first.ID).State())
	assert.Positive(t, want.Session.Usage.OutputTokens)
	changes := first.Changes()
	assert.Equal(t, state.ChangeSession, changes[len(changes)-1].Type, "idle follows the last item")
}

func TestDetachEndsUpdates(t *testing.T) {
	w := newWorld(t, say("hi"))
	left := w.session()
	stayed := w.Editor().Attach(left.ID)
	testbed.Call(left.Editor, api.SessionDetach, params(left))
	stayed.Turn("hello")
	draft(left, 1, "a last flush")
	assert.Empty(t, left.Changes())
	stayed.Await("the flush", func(now state.Snapshot) bool { return now.Draft.Text == "a last flush" })
}

func TestAStalledClientSlowsNobodyAndCatchesUp(t *testing.T) {
	w := newWorld(t, scripted.Reply{Text: "then this", Calls: shell("touch a").Calls})
	quick := w.session()
	slow := w.Editor().Attach(quick.ID)
	resume := slow.Editor.Stall()
	// Far more than the pipes and the server's queue hold.
	for i := range 40 {
		draft(quick, int64(i), strings.Repeat("x", 256<<10))
	}
	draft(quick, 40, "")
	quick.Send("go")
	quick.AwaitApproval()

	resume()
	slow.AwaitApproval()
	assert.Equal(t, quick.State(), slow.State())
	assert.True(t, slices.ContainsFunc(slow.Changes(), func(c state.Change) bool { return c.Type == state.ChangeSnapshot }))
}

func TestPagingAndListing(t *testing.T) {
	w := newWorld(t, say("apple"), say("banana"), say("cherry"))
	w.Write("other/keep", "")
	older := w.session()
	older.Turn("one")
	whole := older.Turn("two")
	e := older.Editor
	newer := e.NewSession(api.NewParams{Cwd: w.Path("other")})
	newer.Turn("three")
	unused := e.NewSession(api.NewParams{})

	tail := testbed.Call(e, api.SessionAttach, api.AttachParams{SessionID: older.ID, Limit: 1})
	assert.Equal(t, whole.Items[3:], tail.Items)
	require.True(t, tail.HasMore)
	page := testbed.Call(e, api.SessionItems, api.ItemsParams{SessionID: older.ID, Before: tail.Items[0].ID, Limit: 2})
	assert.Equal(t, api.ItemsResult{Items: whole.Items[1:3], HasMore: true}, page)
	page = testbed.Call(e, api.SessionItems, api.ItemsParams{SessionID: older.ID, Before: page.Items[0].ID})
	assert.Equal(t, api.ItemsResult{Items: whole.Items[:1]}, page)

	titles := func(p api.ListParams) (titles []string) {
		for _, session := range testbed.Call(e, api.SessionList, p).Sessions {
			titles = append(titles, session.Title)
		}
		return titles
	}
	assert.ElementsMatch(t, []string{"", "three", "one"}, titles(api.ListParams{}))
	assert.Equal(t, []string{"three", "one"}, titles(api.ListParams{Used: true}))
	testbed.Call(e, api.SessionDetach, api.SessionParams{SessionID: unused.ID})
	assert.Equal(t, []string{"three", "one"}, titles(api.ListParams{}))
	assert.Equal(t, []string{"one"}, titles(api.ListParams{Cwd: w.Dir}))
	assert.Equal(t, []string{"one"}, titles(api.ListParams{Query: "BANANA"}))
	assert.Empty(t, titles(api.ListParams{Query: `" OR * -(`}))
}
