package diagnose

import (
	"cmp"
	"context"
	"time"
)

const (
	// attendedWait and unattendedWait are how long the end of a turn waits for a check in the background.
	// A person can send another prompt, but after an unattended turn nobody would hear of its errors.
	attendedWait   = 5 * time.Second
	unattendedWait = 30 * time.Second
	// maxReminders is how often in a turn an agent that is done is sent back, since each attempt may break more.
	maxReminders = 3
)

// Parting is Collect for an agent that is done. It shows the errors, or that the check is not whole.
// It returns a note only if the agent is to go on.
func (c *Checker) Parting(ctx context.Context, notice func(text string)) (note string) {
	news, unfinished := c.settle(ctx)
	if len(news.Errors) == 0 {
		if cause := cmp.Or(unfinished, news.skipped); cause != "" && ctx.Err() == nil {
			notice("The agent's edits are not fully checked for errors: " + cause + ".")
		}
		return ""
	}
	news.Late = true
	notice(news.Notice())
	if c.reminders.Add(1) > maxReminders {
		notice("The agent is not sent back to its errors again in this turn.")
		return ""
	}
	return news.Note()
}

// settle collects until there are errors, nothing more is being checked, or the time is up.
// unfinished then tells why there may be more.
func (c *Checker) settle(ctx context.Context) (news News, unfinished string) {
	wait := unattendedWait
	if c.Attended {
		wait = attendedWait
	}
	timeUp := time.After(wait)
	for {
		news = c.Collect(ctx)
		done := c.Memory.awaited()
		if len(news.Errors) > 0 || done == nil {
			return news, news.abandoned
		}
		select {
		case <-done:
		case <-ctx.Done():
			return news, ""
		case <-timeUp:
			return c.lastLook(ctx)
		}
	}
}

// lastLook returns what the servers that are done have found, while the check in the background goes on.
func (c *Checker) lastLook(ctx context.Context) (news News, unfinished string) {
	w := c.Memory.take()
	if w == nil {
		return News{}, ""
	}
	report := c.ask(ctx, confirmWait, w.asked())
	news = c.compare(w, report)
	w.told(news.found)
	w.overdue = true
	c.Memory.put(w)
	return news, tidy(c.Masker(), cmp.Or(report.Partial, "the language server is still at work"))
}

// awaited returns the end of the check in the background, or nil if there is none to wait for.
func (m *Memory) awaited() (done <-chan struct{}) {
	m.state.With(func(m *memory) {
		if w := m.watch; w != nil && w.look != nil && !w.overdue {
			done = w.look.done
		}
	})
	return done
}
