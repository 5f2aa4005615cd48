//go:build unix

package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// Beds run side by side, since each mostly waits, but only with enough work for each.
const maxBeds, killsABed = 4, 25

// busyModel does what the first word of a prompt names.
func busyModel(request scripted.Request) scripted.Reply {
	prompt, step := request.Prompt()
	lines := strings.Split(prompt, "\n") // Notes for the model come first.
	switch verb, _, _ := strings.Cut(lines[len(lines)-1], " "); {
	case step > 0:
	case verb == "stream":
		return scripted.Reply{Text: strings.Repeat("more words ", 8), Chunk: 11, Pace: 4 * time.Millisecond}
	case verb == "run":
		return shell("sleep 6004 & echo started")
	case verb == "edit":
		return scripted.Use("edit", scripted.Args{"path": "edited", "old": "head", "new": "head+"})
	}
	return say("done")
}

func TestRandomKills(t *testing.T) {
	t.Parallel()
	chance := testbed.Seeded(t)
	kills := testbed.Number(t, "AGENTLS_TEST_KILLS", 5)
	beds := min(max(kills/killsABed, 1), maxBeds)
	done := make(chan bool)
	for i := range beds {
		seed := rand.NewPCG(chance.Uint64(), 0)
		go func() {
			done <- t.Run(fmt.Sprint(i), func(t *testing.T) { killOften(t, rand.New(seed), (kills+i)/beds) })
		}()
	}
	for range beds {
		<-done
	}
}

// promised is what the daemon has acknowledged in a session.
type promised struct {
	id      string
	prompts map[string]string // By item id.
	// drafts may be found after a kill: the newest that had to be on disk by then, and all later ones.
	drafts []typed
}

type typed struct {
	text         string
	acknowledged time.Time // Zero until it is.
}

// ordeal is a bed whose daemon is killed again and again.
type ordeal struct {
	*world
	chance   *rand.Rand
	sessions []*promised // The last two are in use.
	body     string      // Of the edited file, after the line that edits change.
	// draftAge is how old a draft may be and still get lost. A loaded machine cannot keep to the real limit.
	draftAge      time.Duration
	serial        int64
	sent, overdue int
}

func killOften(t *testing.T, chance *rand.Rand, kills int) {
	bed := testbed.New(t)
	o := &ordeal{
		world: &world{Bed: bed, t: t, model: bed.Model(busyModel)}, chance: chance, body: "\n" + strings.Repeat("a line of text\n", 2000),
		draftAge: time.Duration(testbed.Number(t, "AGENTLS_TEST_DRAFT_MS", 5000)) * time.Millisecond,
	}
	o.Write("edited", "head"+o.body)
	for range kills {
		o.round()
	}
	editor := o.Editor()
	for _, p := range o.sessions {
		o.takeTurn(o.reopen(editor, p), p)
	}
	// The bed looks for orphans as it closes.
	t.Logf("%d kills: %d sessions, %d acknowledged prompts, %d edits, %d drafts past their time",
		kills, len(o.sessions), o.sent, strings.Count(o.Read("edited"), "+"), o.overdue)
}

// round starts a daemon, checks what the last one left, and kills it in the midst of work.
func (o *ordeal) round() {
	editor := o.Editor("--mode", "auto")
	pid := decode[struct{ PID int }](o.t, o.Read(filepath.Join(o.Env.DataDir(), "daemon.json"))).PID
	for len(o.sessions) < 2 || o.chance.IntN(8) == 0 {
		o.sessions = append(o.sessions, &promised{id: editor.NewSession(api.NewParams{}).ID, prompts: map[string]string{}, drafts: []typed{{}}})
	}
	inUse := o.sessions[len(o.sessions)-2:]
	// The fuse is lit after some steps, so that a slow machine gets as far as a quick one.
	steps, pause, typingOnly := o.chance.IntN(12), 10*time.Millisecond, false
	killed, fuse := make(chan time.Time, 1), time.Duration(o.chance.Int64N(int64(15*time.Millisecond)))
	light := func() {
		time.AfterFunc(fuse, func() {
			killed <- time.Now()
			_ = syscall.Kill(pid, syscall.SIGKILL) // Should it have died by itself, that shows below.
		})
	}
	// The number of steps after that depends on the clock, so they draw from a source of their own.
	chance := rand.New(rand.NewPCG(o.chance.Uint64(), 0))
	switch o.chance.IntN(10) {
	case 0: // While it recovers from the last kill.
		for _, p := range inUse {
			editor.Post(string(api.SessionAttach), api.AttachParams{SessionID: p.id})
		}
		light()
		inUse = nil // What the last kill lost in time does not grow older.
	case 1: // With no prompt to take the draft to the disk.
		steps, pause, typingOnly = 10+steps, 100*time.Millisecond, true
		fallthrough
	default:
		for _, p := range inUse {
			o.takeTurn(o.reopen(editor, p), p)
		}
		for ; o.step(editor, inUse[chance.IntN(2)], typingOnly, chance); steps-- {
			if steps == 0 {
				light()
			}
			time.Sleep(time.Duration(chance.Int64N(int64(pause))))
		}
	}
	editor.Exited()
	require.NotEmpty(o.t, killed, "the daemon died by itself")
	o.expireDrafts(inUse, (<-killed).Add(-o.draftAge))
	require.Equal(o.t, "head"+o.body, strings.ReplaceAll(o.Read("edited"), "+", ""), "a file is half written")
}

// step types or sends, and reports whether the daemon answered.
func (o *ordeal) step(editor *testbed.Editor, p *promised, typingOnly bool, chance *rand.Rand) bool {
	o.serial++
	if typingOnly || chance.IntN(2) > 0 {
		text := fmt.Sprint("draft ", o.serial)
		p.drafts = append(p.drafts, typed{text: text})
		_, answered := testbed.Attempt(editor, api.DraftUpdate, api.DraftParams{SessionID: p.id, DraftSeq: o.serial, Text: text})
		if answered {
			p.drafts[len(p.drafts)-1].acknowledged = time.Now()
		}
		return answered
	}
	text := fmt.Sprint([]string{"stream", "run", "edit"}[chance.IntN(3)], " ", o.serial)
	sent, answered := testbed.Attempt(editor, api.ChatSend, api.SendParams{SessionID: p.id, Text: text, Force: true})
	if answered {
		o.acknowledged(p, sent.ItemID, text)
	}
	return answered
}

// acknowledged notes a prompt, which took the draft to the disk with it.
func (o *ordeal) acknowledged(p *promised, itemID, text string) {
	p.prompts[itemID], p.drafts = text, p.drafts[len(p.drafts)-1:]
	o.sent++
}

func (o *ordeal) expireDrafts(sessions []*promised, due time.Time) {
	for _, p := range sessions {
		for len(p.drafts) > 1 && !p.drafts[1].acknowledged.IsZero() && p.drafts[1].acknowledged.Before(due) {
			p.drafts = p.drafts[1:]
			o.overdue++
		}
	}
}

// reopen attaches to a session, and checks that it is whole and at rest.
func (o *ordeal) reopen(editor *testbed.Editor, p *promised) *testbed.Session {
	found := testbed.Call(editor, api.SessionAttach, api.AttachParams{SessionID: p.id, Limit: 5000})
	require.Equal(o.t, state.SessionIdle, found.Session.Status)
	require.False(o.t, slices.ContainsFunc(found.Items, state.Item.Open), "an item is still open")
	draft := found.Draft.Text
	for id, text := range p.prompts {
		if i := found.ItemIndex(id); i >= 0 {
			require.Equal(o.t, text, found.Items[i].Text)
			continue
		}
		require.Contains(o.t, draft+"\n", text+"\n", "a prompt is neither in the transcript nor back in the draft")
		delete(p.prompts, id)
	}
	// Prompts come back ahead of the draft, also one that was stored and not acknowledged.
	require.True(o.t, slices.ContainsFunc(p.drafts, func(d typed) bool { return lastDraft(d.text) == lastDraft(draft) }),
		"the draft is %q, which is older than %q", draft, p.drafts[0].text)
	p.drafts = []typed{{text: found.Draft.Text}}
	return &testbed.Session{Editor: editor, ID: p.id}
}

// lastDraft returns what was typed into a draft, without the prompts that came back.
func lastDraft(text string) string {
	_, number, _ := strings.Cut(text, "draft ")
	return number
}

// takeTurn fails if the model refuses the history, as it does one with a call that has no result.
func (o *ordeal) takeTurn(s *testbed.Session, p *promised) {
	sent := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: p.id, Text: "go on", Force: true})
	o.acknowledged(p, sent.ItemID, "go on")
	require.Equal(o.t, "done", last(s.AwaitIdle(sent.ItemID)).Text)
}
