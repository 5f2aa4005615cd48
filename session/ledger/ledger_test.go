package ledger

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/stored"
)

type session struct {
	stored.InMemory
	info state.Session
	past []history.Message
}

func (s *session) Info() state.Session                 { return s.info }
func (s *session) History() ([]history.Message, error) { return s.past, nil }
func (s *session) Notify(state.Item)                   {}

func report(t *testing.T, l Ledger, all bool) string {
	item, err := l.Report(View{All: all, Zone: time.Local, Mask: strings.NewReplacer("hunter2", "[secret]").Replace})
	require.NoError(t, err)
	return strings.Join(strings.Fields(item.Text), " ")
}

func first() Request {
	return Request{
		Sent: time.Now(), Model: "a/b", Messages: []history.Message{{ID: 1}},
		Prefix: []Part{{Kind: Instructions, Name: "AGENTS.md"}},
		Usage:  state.Usage{InputTokens: 30_000}, CacheWrites: 30_000,
	}
}

func TestAMissIsExplained(t *testing.T) {
	for why, change := range map[string]func(Ledger, *Request){
		"for no cause that we know":                   func(Ledger, *Request) {},
		"a pause of 12 minutes":                       func(_ Ledger, r *Request) { r.Sent = r.Sent.Add(12 * time.Minute) },
		"the model changed to a/c":                    func(_ Ledger, r *Request) { r.Model = "a/c" },
		"the effort changed":                          func(_ Ledger, r *Request) { r.Effort = "high" },
		"AGENTS.md changed":                           func(_ Ledger, r *Request) { r.Prefix[0].Add("more") },
		"the MCP server x changed; AGENTS.md changed": func(_ Ledger, r *Request) { r.Prefix[0] = Part{Kind: Server, Name: "x"} },
		"the conversation went back":                  func(_ Ledger, r *Request) { r.Messages[0].ID = 7 },
		"it was compacted": func(l Ledger, r *Request) {
			l.Rewritten("it was compacted")
			r.Messages = nil
		},
	} {
		l := Ledger{&session{}}
		l.AddRequest(first())
		next := first()
		// Of the 30,000 tokens that are not cached, 10,000 are new, and so no miss.
		next.Usage, next.CacheSaving = state.Usage{InputTokens: 40_000, CachedTokens: 10_000}, 0.3
		change(l, &next)
		l.AddRequest(next)
		assert.Regexp(t, `Request 2 ~20,000 ~\$0.2000 \w+ \d+ [\d:]+, `+why+" ~ marks", report(t, l, false))
	}
}

func TestWhatIsNoMiss(t *testing.T) {
	for want, c := range map[string]struct{ writes, cached int64 }{"none": {30_000, 29_900}, "not known": {}} {
		l, request := Ledger{&session{}}, first()
		request.CacheWrites = c.writes
		l.AddRequest(request)
		request.Usage = state.Usage{InputTokens: 90_000, CachedTokens: c.cached}
		l.AddRequest(request)
		assert.Contains(t, report(t, l, false), "Cache misses "+want)
	}
}

func TestOldMissesStillCount(t *testing.T) {
	l, request := Ledger{&session{}}, first()
	request.CacheSaving = 0.01
	for range 101 {
		l.AddRequest(request)
	}
	assert.Contains(t, report(t, l, false), "In all ~3,000,000 ~$1.0000 100 of 101 requests")
	assert.Equal(t, few, strings.Count(report(t, l, false), "Request "))
	assert.Equal(t, maxMisses, strings.Count(report(t, l, true), "Request "))
}

func TestTheLargestResultsAreNamedAndMasked(t *testing.T) {
	s := &session{info: state.Session{Usage: state.Usage{ContextWindow: 10_000}}, past: []history.Message{
		{Role: history.RoleAssistant, Calls: []history.Call{
			{ID: "1", Name: "read", Arguments: `{"path":"a.go"}`}, {ID: "2", Name: "shell", Arguments: `{"command":"login hunter2"}`},
		}},
		{Role: history.RoleTool, CallID: "1", Text: strings.Repeat("x", 384)},
		{Role: history.RoleTool, CallID: "2", Text: strings.Repeat("x", 3984)},
	}}
	assert.Contains(t, report(t, Ledger{s}, false), "1. ~1,000 10.0% shell login [secret] 2. ~100 1.0% read a.go")
}

func TestAPatchIsNamedByItsFiles(t *testing.T) {
	const arguments = `{"input":"*** Begin Patch\n*** Delete File: a\n*** Delete File: b\n*** End Patch"}`
	assert.Equal(t, "a, b", subjectOf(history.Call{Name: "apply_patch", Arguments: arguments}))
}

func TestWhatAHostedAgentSpentBeforeIsOther(t *testing.T) {
	l := Ledger{&session{info: state.Session{Usage: state.Usage{InputTokens: 300, Cost: 3}}}}
	l.AddRequest(Request{Usage: state.Usage{InputTokens: 100, Cost: 1}})
	assert.Regexp(t, `Conversation 100 \$1.0000 .* Other 200 \$2.0000 .* In all 300 \$3.0000`, report(t, l, false))
}
