package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// rowsOf returns the table that ends a transcript, a row to a line.
func rowsOf(t *testing.T, snapshot state.Snapshot) (text string) {
	table := snapshot.Items[len(snapshot.Items)-1].Notice
	require.NotNil(t, table, transcript(snapshot))
	for _, row := range table.Rows {
		text += strings.Join(row.Cells, "|") + "\n"
	}
	return text
}

func TestContextShowsWhereTheWindowAndTheMoneyWent(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("AGENTS.md", strings.Repeat("Be brief. ", 400))
	bed.Write("big.txt", strings.Repeat("a line of the big file\n", 1000))
	bed.Configure("[[providers.openai.models]]\nid = 'scripted'\ncontext_window = 100_000\n" +
		"price = { input = 10, cached = 1, output = 100 }\n")
	using := func(reply scripted.Reply, input, cached int) scripted.Reply {
		reply.Usage = scripted.Usage{Input: input, Cached: cached, Output: 100}
		return reply
	}
	held := using(scripted.Say("Again."), 12_000, 0)
	held.Gate = scripted.NewGate()
	model := bed.Model(scripted.List(
		using(scripted.Use("read", scripted.Args{"path": "big.txt"}), 4000, 0),
		using(scripted.Use("task", scripted.Args{"description": "look", "prompt": "look"}), 11_000, 4000),
		using(scripted.Say("Looked."), 3000, 0),
		using(scripted.Say("Done."), 11_500, 11_000),
		held,
		using(scripted.Say("Notes."), 2000, 0),
		using(scripted.Say("Short."), 5000, 1000),
	))
	editor := bed.Editor("--standalone")
	session := editor.NewSession(api.NewParams{Mode: state.ModeAuto})

	before := rowsOf(t, session.Turn("/context"))
	assert.Regexp(t, `Instructions\|~1,0\d\d\|1.0%\|AGENTS.md\nTools\|~[\d,]+\|[\d.]+%\|\d+ built in\nIn use\|~.*of 100,000\n$`, before)
	assert.Empty(t, model.Requests())
	assert.Equal(t, "read it", session.Turn("read it").Session.Title)

	bed.Write("AGENTS.md", "Be long.")
	again := session.Send("again")
	<-held.Gate.Reached()
	session.Send("/context")
	session.Await("the table, while the turn runs", func(now state.Snapshot) bool {
		return strings.Contains(transcript(now), "Largest results")
	})
	held.Gate.Release()
	session.AwaitIdle(again)

	table := rowsOf(t, session.Turn("/context"))
	assert.Contains(t, table, "In use|12,100|12.1%|of 100,000")
	assert.Regexp(t, `1\.\|~6,\d+\|6\.\d%\|read big.txt\n`, table)
	assert.Contains(t, table, "Conversation|38,900|$0.2900|4 requests, 38% of the input cached, 400 out\n"+
		"Subagents|3,100|$0.0400|1 request, 0% of the input cached, 100 out\nIn all|42,000|$0.3300|5 requests")
	assert.Regexp(t, `Cache misses.*\nRequest 4\|~11,500\|~\$0.1035\|.*, AGENTS.md changed\n$`, table)

	editor.Close()
	session = bed.Editor("--standalone").Attach(session.ID)
	assert.Equal(t, table, rowsOf(t, session.Turn("/context")), "after a restart")

	session.Turn("/compact")
	assert.Contains(t, rowsOf(t, session.Turn("/context")), "In use|~")
	session.Turn("go on")
	assert.Regexp(t, `(?s)Compaction\|2,100\|\$0.0300.*Request 5\|~4,000\|.*the conversation was compacted`, rowsOf(t, session.Turn("/context")))
}

func TestContextIsATableOnTheCommandLine(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List())
	assert.Regexp(t, `^Window +Tokens.*\nSystem prompt +~\d+`, bed.Run("run", "--standalone", "/context").Stdout)
}
