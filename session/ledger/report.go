package ledger

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"agentls/session/notice"
	"agentls/session/state"
)

// A report lists this many results and misses, and the larger number if it is asked for all.
const few, many = 5, maxMisses

// View chooses what a report shows.
type View struct {
	// All makes the lists longer.
	All bool
	// Prefix and Window stand in for those of the latest request, where there has been none.
	Prefix []Part
	Window int64
	// Mask keeps secrets out of the calls that it names.
	Mask func(string) string
	// Zone is the person's time zone.
	Zone *time.Location
}

// Report returns the table of /context for the native agent.
func (l Ledger) Report(view View) (state.Item, error) {
	past, err := l.Session.History()
	if err != nil {
		return state.Item{}, err
	}
	kept, usage := key.Get(l.Session), l.Session.Info().Usage
	t := table{window: cmp.Or(view.Window, usage.ContextWindow), limit: few}
	if view.All {
		t.limit = many
	}
	if view.Prefix == nil {
		view.Prefix = kept.Last.Prefix
	}
	counted := usage.ContextTokens
	if kept.Last.Rewritten != "" { // The session's figure is then an estimate too.
		counted = 0
	}
	t.addWindow(view.Prefix, past, counted)
	t.addLargest(past, view.Mask)
	t.addSpent(kept, usage)
	t.addMisses(kept, view.Zone)
	return notice.TableAbove("~ marks an estimate.", t.rows...), nil
}

// Totals returns the table of /context for a hosted agent.
func (l Ledger) Totals() state.Item {
	info := l.Session.Info()
	t := table{window: info.Usage.ContextWindow}
	if used := info.Usage.ContextTokens; used > 0 {
		t.section("Window", "Share")
		t.add("In use", humanize.Comma(used), t.share(used), t.ofWindow())
	}
	t.addSpent(key.Get(l.Session), info.Usage)
	if len(t.rows) == 0 {
		return notice.Text(info.Agent + " keeps its own history, and has not reported its use of tokens.")
	}
	return notice.TableAbove(info.Agent+" keeps its own history, and reports only these totals.", t.rows...)
}

// table has four columns: what, its tokens, its share or cost, and a remark.
type table struct {
	rows   [][]string
	window int64
	limit  int
}

func (t *table) add(what, tokens, amount, remark string) {
	t.rows = append(t.rows, []string{what, tokens, amount, remark})
}

func (t *table) section(title, amount string) {
	if len(t.rows) > 0 {
		t.rows = append(t.rows, []string{""})
	}
	if amount == "Share" && t.window == 0 {
		amount = ""
	}
	t.add(title, "Tokens", amount, "")
}

func (t *table) addEstimate(what string, tokens int64, remark string) {
	if tokens > 0 {
		t.add(what, "~"+humanize.Comma(tokens), t.share(tokens), remark)
	}
}

func (t *table) share(tokens int64) string {
	if t.window == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", 100*float64(tokens)/float64(t.window))
}

func (t *table) ofWindow() string {
	if t.window == 0 {
		return "of an unknown window"
	}
	return "of " + humanize.Comma(t.window)
}
