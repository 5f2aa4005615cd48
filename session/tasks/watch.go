package tasks

import (
	"reflect"
	"slices"
	"time"

	"agentls/session/client"
	"agentls/session/state"
)

const (
	// rowInterval is the least time between two signs that rows have changed.
	rowInterval = 250 * time.Millisecond
	// maxEvents bounds what waits for a client that does not read. The oldest goes first.
	maxEvents = 200
)

// Attention is what a watcher wants, and whether a person is at it.
type Attention struct {
	Rows, Away bool
	// AwayIn is the time after which the person counts as away, unless that is 0.
	AwayIn time.Duration
	// Since has a new watcher told of the later ends, unless it is nil.
	Since *int64
}

// audience is who hears of the tasks.
type audience struct {
	watchers map[*client.Client]*watcher
	// clients counts the person's, watchers or not. abandonment runs while jobs do and there is none.
	clients     int
	abandonment *time.Timer
	// rowsDue, tickDue and unheardDue are set while their timers run.
	rowsDue, tickDue, unheardDue bool
	// orphans tell of the turns that a crash has ended. Those are found before any client is back.
	orphans []state.TaskEvent
	// ends has the latest end of each session, oldest first, for a watcher that comes back.
	ends []state.TaskEvent
	// complaint is a failure of notify.command, for the next person who looks.
	complaint *state.TaskEvent
}

type watcher struct {
	Attention
	wake    func()
	changed bool
	events  []state.TaskEvent
	// lapse runs for AwayIn.
	lapse *time.Timer
}

// Watch has the board call wake, which must not block, when Take has something for the client.
// A later call replaces the attention.
func (b *Board) Watch(c *client.Client, attention Attention, wake func()) (summary state.TaskSummary) {
	b.state.With(func(s *board) {
		summary = s.summary()
		if c.Left.Load() { // Its connection closed while this request was under way.
			return
		}
		w := s.watchers[c]
		if w == nil {
			w = &watcher{wake: wake}
			s.watchers[c] = w
			if attention.Since != nil {
				for _, end := range s.endsAfter(*attention.Since) {
					w.push(end)
				}
			}
		}
		w.Attention = attention
		b.timeLapse(w)
		if s.complaint != nil && looks(c, w) {
			w.push(*s.complaint)
			s.complaint = nil
		}
		b.adoptOrphans(s)
		b.checkUnheardSoon(s)
	})
	return summary
}

// timeLapse ends a watcher's presence when its time is up. A phone that loses its network cannot say that it has gone.
func (b *Board) timeLapse(w *watcher) {
	if w.lapse != nil {
		w.lapse.Stop()
		w.lapse = nil
	}
	if w.Away || w.AwayIn <= 0 {
		return
	}
	var lapse *time.Timer
	lapse = time.AfterFunc(w.AwayIn, func() {
		b.state.With(func(s *board) {
			if w.lapse == lapse { // Otherwise it was renewed while this waited for the lock.
				w.Away = true
				b.checkUnheardSoon(s)
			}
		})
	})
	w.lapse = lapse
}

// Take returns what has gathered for a watcher. The summary is nil if nothing has changed.
func (b *Board) Take(c *client.Client) (summary *state.TaskSummary, events []state.TaskEvent) {
	b.state.With(func(s *board) {
		w := s.watchers[c]
		if w == nil {
			return
		}
		if w.changed {
			summary = new(s.summary())
		}
		events, w.events, w.changed = w.events, nil, false
	})
	return summary, events
}

func (s *board) summary() state.TaskSummary {
	waiting := []string{}
	for id, e := range s.entries {
		if e.task.State == state.TaskWaiting {
			waiting = append(waiting, id)
		}
	}
	slices.Sort(waiting)
	return state.TaskSummary{Waiting: waiting, LastEnd: s.lastEnd()}
}

func (w *watcher) push(event state.TaskEvent) {
	w.events = append(w.events[max(0, len(w.events)-maxEvents+1):], event)
	w.wake()
}

// changed tells the watchers that a row has changed: at once if it asks something else, and otherwise soon.
func (b *Board) changed(s *board, before, after state.Task) {
	if after.State == state.TaskWaiting {
		b.checkUnheardSoon(s) // A viewer may have left.
	}
	switch {
	case (before.State == state.TaskWaiting) != (after.State == state.TaskWaiting), askedID(before) != askedID(after):
		s.signal(func(*watcher) bool { return true })
	case s.rowsDue || !s.showsRows() || !isListed(before) && !isListed(after):
	case !reflect.DeepEqual(before, after):
		b.signalRowsSoon(s)
	}
}

func askedID(task state.Task) string {
	if task.Approval == nil {
		return ""
	}
	return task.Approval.ID
}

// Tick has the open views list again in a moment, for one that shows a running clock.
// It stops when that view stops listing.
func (b *Board) Tick() {
	b.state.With(func(s *board) {
		if s.tickDue || !s.showsRows() {
			return
		}
		s.tickDue = true
		time.AfterFunc(time.Second-rowInterval, func() {
			b.state.With(func(s *board) {
				s.tickDue = false
				if !s.rowsDue && s.showsRows() {
					b.signalRowsSoon(s)
				}
			})
		})
	})
}

func (b *Board) signalRowsSoon(s *board) {
	s.rowsDue = true
	time.AfterFunc(rowInterval, func() {
		b.state.With(func(s *board) {
			s.rowsDue = false
			s.signal(func(w *watcher) bool { return w.Rows })
		})
	})
}

func (a *audience) signal(wants func(*watcher) bool) {
	for _, w := range a.watchers {
		if wants(w) {
			w.changed = true
			w.wake()
		}
	}
}

func (a *audience) showsRows() bool {
	for _, w := range a.watchers {
		if w.Rows {
			return true
		}
	}
	return false
}
