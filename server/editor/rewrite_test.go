package editor_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

const source = "top\r\n\told\r\nend\r\n"

func rewriteOld(b *buffer) api.RewriteParams {
	return api.RewriteParams{URI: b.uri, Range: api.Range{Start: api.Position{Line: 1}, End: api.Position{Line: 2}}, Instruction: "renew it"}
}

func reach(t *testing.T, gate *scripted.Gate) {
	select {
	case <-gate.Reached():
	case <-time.After(testbed.Patience):
		t.Fatal("the model was not asked")
	}
}

func TestRewriteKeepsWhatIsTypedElsewhere(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", source)
	gate := scripted.NewGate()
	model := bed.Model(scripted.List(scripted.Reply{Text: "```go\n\tnew\n\tlines\n```\n", Gate: gate}))
	b := open(t, bed, withPlugin(), "a.go", source)

	request := b.Post(string(api.EditorRewrite), rewriteOld(b))
	reach(t, gate)
	b.Type(span(0, 0, 0), "mine\r\n")
	gate.Release()

	assert.Nil(t, b.Reply(request).Error)
	assert.Equal(t, "mine\r\ntop\r\n\tnew\r\n\tlines\r\nend\r\n", b.Text())
	assert.Equal(t, source, bed.Read("a.go"))
	assert.Empty(t, model.Requests()[0].Tools)
	assert.Regexp(t, `(?s)a\.go.*top\n<selection>\told\n</selection>end.*renew it`, told(model, 0))
}

func TestARewriteThatCannotBeUsedChangesNothing(t *testing.T) {
	bed := testbed.New(t)
	cancelled, overtaken := scripted.NewGate(), scripted.NewGate()
	bed.Model(scripted.List(scripted.Reply{Text: "half", Truncated: true}, scripted.Say(" "),
		scripted.Reply{Text: "new", Gate: cancelled}, scripted.Reply{Text: "new", Gate: overtaken}))
	b := open(t, bed, withPlugin(), "a.go", source)
	params := rewriteOld(b)
	params.SessionID = b.NewSession(api.NewParams{}).ID

	assert.Contains(t, testbed.Refused(b.Editor, api.EditorRewrite, params).Message, "output limit")
	assert.Contains(t, testbed.Refused(b.Editor, api.EditorRewrite, params).Message, "no text")

	request := b.Post(string(api.EditorRewrite), params)
	reach(t, cancelled)
	b.Notify("$/cancelRequest", object{"id": request})
	assert.Equal(t, problem.Cancelled, b.Reply(request).Error.Data.Reason)

	request = b.Post(string(api.EditorRewrite), params)
	reach(t, overtaken)
	b.Type(span(1, 1, 4), "mine")
	overtaken.Release()
	assert.Equal(t, problem.Conflict, b.Reply(request).Error.Data.Reason)

	bed.Configure("permissions.deny = ['read(a.go)']")
	assert.Equal(t, problem.Forbidden, testbed.Refused(b.Editor, api.EditorRewrite, params).Reason)
	params.URI += "x"
	assert.Contains(t, testbed.Refused(b.Editor, api.EditorRewrite, params).Message, "not open")
	assert.Empty(t, b.Applied())
}

func TestSeveralSelectionsAreRewrittenTogetherOrNotAtAll(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(func(request scripted.Request) scripted.Reply {
		_, rest, _ := strings.Cut(request.Last().Text, "<selection>")
		selected, _, _ := strings.Cut(rest, "</selection>")
		return scripted.Say(strings.ToUpper(strings.TrimPrefix(selected, "\told")))
	})
	b := open(t, bed, withPlugin(), "a.go", source)
	line := func(n, end int) api.Range {
		return api.Range{Start: api.Position{Line: n}, End: api.Position{Line: n, Character: end}}
	}
	params := api.RewriteParams{URI: b.uri, Range: line(2, 3), MoreRanges: []api.Range{line(0, 2), line(0, 3)}, Instruction: "shout"}
	testbed.Call(b.Editor, api.EditorRewrite, params)
	assert.Equal(t, "TOP\r\n\told\r\nEND\r\n", b.Text())
	assert.Len(t, model.Requests(), 2, "those that overlap are one")

	params.MoreRanges = slices.Repeat(params.MoreRanges, 10)
	assert.Equal(t, problem.TooLarge, testbed.Refused(b.Editor, api.EditorRewrite, params).Reason)
	b.Type(span(2, 0, 3), "end")
	params.MoreRanges = []api.Range{line(1, 4)}
	assert.Contains(t, testbed.Refused(b.Editor, api.EditorRewrite, params).Message, "no text")
	assert.Equal(t, "TOP\r\n\told\r\nend\r\n", b.Text())
}
