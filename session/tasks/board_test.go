package tasks

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/guarded"
	"agentls/session/bound"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/terminal"
)

// world is the store and the manager of a board. Its tests run on synctest's clock.
type world struct {
	*Board
	sessions map[string]*fake
	records  []Record
	revision int64
	reads    int

	notified guarded.Value[[]string]
}

func newWorld() *world {
	w := &world{sessions: map[string]*fake{}}
	w.Board = NewBoard(w, w)
	return w
}

func (w *world) Tasks() ([]Record, error) {
	w.reads++
	return w.records, nil
}

func (w *world) Revision() (int64, error)      { return w.revision, nil }
func (w *world) Go(work func(context.Context)) { go work(context.Background()) }

func (w *world) With(id string, use func(Session)) error {
	use(w.sessions[id])
	return nil
}

func (*world) CountEarlierWork() {}

func (w *world) Notifier(_ *client.Client, event state.TaskEvent) Notifier {
	w.notified.With(func(all *[]string) { *all = append(*all, event.Text) })
	return Notifier{}
}

// after lets time pass, and returns what notify.command was to hear meanwhile.
func (w *world) after(d time.Duration) (notified []string) {
	time.Sleep(d)
	synctest.Wait()
	w.notified.With(func(all *[]string) { notified, *all = *all, nil })
	return notified
}

// fake is a session, with or without its lock.
type fake struct {
	stored.InMemory
	*Tracker
	view      state.Snapshot
	viewers   []*client.Client
	jobs      []Job
	holds     int
	operating bool
	told      []string
}

func (w *world) start(title string, attended bool) *fake {
	f := &fake{view: state.Snapshot{Session: state.Session{ID: title, Title: title, TurnStartedAt: 1}}}
	f.Tracker = w.Track(f, f)
	w.sessions[title] = f
	f.Began(&client.Client{}, attended)
	return f
}

func (f *fake) View() *state.Snapshot                            { return &f.view }
func (f *fake) Info() state.Session                              { return f.view.Session }
func (f *fake) Viewers() []*client.Client                        { return f.viewers }
func (f *fake) Jobs() []Job                                      { return f.jobs }
func (f *fake) Operating() bool                                  { return f.operating }
func (*fake) Context() context.Context                           { return context.Background() }
func (*fake) Changes(*client.Client) ([]state.FileChange, error) { return nil, nil }

func (f *fake) Hold() func() {
	f.holds++
	return func() { f.holds-- }
}

func (f *fake) Tell(notice state.Item, note string) error {
	f.told = append(f.told, notice.Text, note)
	return nil
}

func (f *fake) StopServing() { f.serve() }

func (f *fake) serve(jobs ...Job) {
	f.jobs = jobs
	f.Serves()
}

func (f *fake) change(change state.Change) {
	f.view.Apply(change)
	f.Follow(change)
}

func (f *fake) ask(title string) {
	f.change(state.Change{Type: state.ChangeApproval, Approval: &state.Approval{ID: title, Title: title}})
}

func (f *fake) end(end Ending) {
	announce := f.Ended(end)
	f.view.Session.TurnStartedAt = 0
	f.Post()
	announce()
}

func TestRowsAreThrottledAndTextCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		f := w.start("one", true)
		view, statusLine := &client.Client{}, &client.Client{}
		wakes := map[*client.Client]int{}
		w.Watch(view, Attention{Rows: true}, func() { wakes[view]++ })
		w.Watch(statusLine, Attention{}, func() { wakes[statusLine]++ })
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			f.Follow(state.Change{Type: state.ChangeAppend})
			f.Follow(state.Change{Type: state.ChangeDraft})
		}))
		f.Post()
		w.after(time.Second)
		assert.Empty(t, wakes, "nothing has changed")

		for i := range 100 {
			tool := &state.Tool{Name: "read", Title: fmt.Sprint(i)}
			f.change(state.Change{Type: state.ChangeItem, Item: &state.Item{Status: state.ItemRunning, Tool: tool}})
			w.after(10 * time.Millisecond)
		}
		assert.Equal(t, map[*client.Client]int{view: 4}, wakes)
		task, _ := w.Find("one")
		assert.Equal(t, "read 99", task.Doing)

		f.ask("Run make")
		summary, events := w.Take(statusLine)
		assert.Equal(t, &state.TaskSummary{Waiting: []string{"one"}}, summary)
		assert.Len(t, events, 1)
		w.after(time.Second)
	})
}

func TestWhichEndsAreNews(t *testing.T) {
	done, failed := Ending{Status: state.ItemDone}, Ending{Status: state.ItemFailed, Why: "no key"}
	for name, c := range map[string]struct {
		start Start
		end   Ending
		news  []string
		row   state.TaskState
	}{
		"done":            {"", done, []string{"“one” is done"}, state.TaskDone},
		"failed":          {"", failed, []string{"“one” has stopped: no key"}, state.TaskFailed},
		"cancelled":       {"", Ending{Status: state.ItemCancelled}, nil, state.TaskDone},
		"more is queued":  {"", Ending{Status: state.ItemDone, More: true}, nil, state.TaskDone},
		"a script awaits": {"", Ending{Status: state.ItemDone, Awaited: true}, nil, state.TaskDone},
		"an attempt":      {InSet, done, nil, state.TaskDone},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld()
			f := w.start("one", true)
			c.start.Mark(f)
			f.end(c.end)
			assert.Equal(t, c.news, w.after(time.Second), name)
			task, _ := w.Find("one")
			assert.Equal(t, c.row, task.State, name)
			f.Seen()
			assert.Empty(t, f.Stored(), "no mark stays for the store to find")
		})
	}
}

func TestAQuestionIsNotifiedOnceWhenThePersonLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		editor, reloaded := &client.Client{}, &client.Client{}
		w.Watch(&client.Client{FromAgent: true}, Attention{}, func() {})
		w.Watch(editor, Attention{}, func() {})
		w.start("one", true).ask("Run make")
		answered := w.start("two", true)
		answered.ask("Run ls")
		undoing := w.start("three", true)
		undoing.operating = true
		undoing.ask("Undo?")
		assert.Empty(t, w.after(time.Hour))

		w.Leave(editor)
		w.after(time.Second)
		w.Watch(reloaded, Attention{}, func() {})
		assert.Empty(t, w.after(time.Hour))

		answered.change(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: "Run ls"})
		w.Watch(reloaded, Attention{Away: true}, func() {})
		assert.Equal(t, []string{"“one” needs your answer: Run make"}, w.after(absence))
		w.Leave(reloaded)
		assert.Empty(t, w.after(time.Hour))
	})
}

func TestABrowserLooksOnlyOnceItSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		phone := &client.Client{Browser: true}
		askOnPhone := func(title string) []string {
			attached := w.start(title, true)
			attached.viewers = []*client.Client{phone}
			attached.ask("Run make")
			return w.after(time.Hour)
		}
		assert.Equal(t, []string{"“one” needs your answer: Run make"}, askOnPhone("one"))
		w.Watch(phone, Attention{}, func() {})
		assert.Empty(t, askOnPhone("two"))
	})
}

func TestJobsEndAfterLongWithNoClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		c := &client.Client{}
		w.Arrive(c)
		f, script := w.start("one", true), w.start("script", false)
		f.serve(Job{1, "npm run dev", func() *terminal.Process { return nil }})
		script.serve(Job{1, "npm run dev", func() *terminal.Process { return nil }})
		assert.Equal(t, []int{1, 0}, []int{f.holds, script.holds})
		script.Close()
		f.end(Ending{Status: state.ItemDone})
		w.after(3 * abandonedAfter)

		w.Leave(c)
		w.after(abandonedAfter - time.Minute)
		w.Arrive(c)
		w.Leave(c)
		w.after(abandonedAfter - time.Minute)
		assert.Len(t, f.jobs, 1)

		w.Arrive(&client.Client{FromAgent: true})
		w.after(time.Minute)
		assert.Empty(t, f.jobs)
		assert.Zero(t, f.holds)
		const told = "Stopped after 8 hours with no client: job 1 (npm run dev)"
		assert.Equal(t, []string{told, told}, f.told)
		assert.Empty(t, f.Opened())
		assert.Contains(t, script.Opened(), "job 1 (npm run dev)")
	})
}

func TestTheStoreIsReadOnlyWhenItMayHaveChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		count := func() int {
			listed, err := w.List()
			require.NoError(t, err)
			return len(listed)
		}
		f := w.start("one", true)
		assert.Equal(t, 1, count())
		f.view.Session.Unlanded.Files = 1
		f.end(Ending{Status: state.ItemDone})
		f.Close()
		assert.Equal(t, 1, count())
		assert.Equal(t, 1, w.reads)

		// Another process has landed that, and left work of its own.
		other := state.Session{ID: "two", Title: "two", Status: state.SessionIdle, Unlanded: state.Lines{Files: 1}}
		w.records = []Record{{Session: other}}
		w.revision++
		assert.Equal(t, 1, count())
		f = w.start("two", true)
		f.view.Session = other
		f.Post()
		f.Delete()
		assert.Zero(t, count())
		assert.Equal(t, 2, w.reads)
		w.after(time.Second)
	})
}

func TestAListOfHugeApprovalsFitsAFrame(t *testing.T) {
	huge := strings.Repeat("\x01", 2<<20)
	tasks := make([]state.Task, 50)
	for i := range tasks {
		tasks[i].Approval = &state.Approval{Command: huge}
	}
	encoded, err := json.Marshal(Fit(tasks))
	require.NoError(t, err)
	assert.Less(t, len(encoded), bound.Frame)
	assert.NotNil(t, tasks[0].Approval)
}

func TestATornSecretIsNotPassedOn(t *testing.T) {
	title := inShort(strings.Repeat("word ", 12) + "hunter2-and-the-rest-of-it")
	require.Contains(t, title, "hunter2")
	assert.Equal(t, strings.Repeat("word ", 12)+"…", withoutTornWords(title))
}
