package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"

	"agentls/internal/base/cut"
	"agentls/session/history"
	"agentls/session/notice"
	"agentls/session/patch"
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
	t.addMisses(kept)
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

// addWindow divides the context. counted is the provider's figure for the latest request with its reply, or 0.
func (t *table) addWindow(prefix []Part, past []history.Message, counted int64) {
	t.section("Window", "Share")
	var total, uncounted int64
	add := func(what string, tokens int64, remark string) {
		t.addEstimate(what, tokens, remark)
		total += tokens
	}
	for _, part := range prefix {
		what, remark := part.row()
		add(what, int64(part.Bytes/history.BytesPerToken), remark)
	}
	tokens, messages, images := map[history.Role]int64{}, map[history.Role]int{}, 0
	for _, m := range past {
		tokens[m.Role] += m.Tokens() - int64(len(m.Images))*history.ImageTokens
		messages[m.Role]++
		images += len(m.Images)
		uncounted += m.Tokens()
		if m.Role == history.RoleAssistant {
			uncounted = 0
		}
	}
	add("Prompts", tokens[history.RoleUser], "with their attached text")
	add("Replies", tokens[history.RoleAssistant], english.Plural(messages[history.RoleAssistant], "reply", ""))
	add("Tool results", tokens[history.RoleTool], english.Plural(messages[history.RoleTool], "result", ""))
	add("Images", int64(images)*history.ImageTokens, english.Plural(images, "image", ""))

	if counted == 0 {
		t.addEstimate("In use", total, t.ofWindow())
		return
	}
	t.addEstimate("The rest", counted+uncounted-total, "reasoning, and what the estimates miss")
	t.add("In use", humanize.Comma(counted), t.share(counted), t.ofWindow()+", as counted at the last reply")
}

func (p Part) row() (what, remark string) {
	switch p.Kind {
	case Instructions:
		return "Instructions", p.Name
	case Tools:
		return "Tools", fmt.Sprint(p.Tools, " built in")
	case Skills:
		return "Skills", "their descriptions"
	case Server:
		return "MCP server", p.Name + ", with " + english.Plural(p.Tools, "tool", "")
	default:
		return "System prompt", ""
	}
}

func (t *table) addLargest(past []history.Message, mask func(string) string) {
	type result struct {
		call   history.Call
		tokens int64
	}
	var results []result
	calls := map[string]history.Call{}
	for _, m := range past {
		for _, call := range m.Calls {
			calls[call.ID] = call
		}
		if m.Role == history.RoleTool {
			results = append(results, result{calls[m.CallID], m.Tokens()})
		}
	}
	if len(results) == 0 {
		return
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.tokens, a.tokens) })
	t.section("Largest results", "Share")
	for i, r := range results[:min(len(results), t.limit)] {
		t.addEstimate(fmt.Sprint(i+1, "."), r.tokens, cut.Headline(mask(r.call.Name+" "+subjectOf(r.call))))
	}
}

// subjectOf returns the argument that tells most about a call.
func subjectOf(call history.Call) string {
	for _, found := range gjson.GetMany(call.Arguments, "command", "pattern", "path", "url") {
		if found.Type == gjson.String {
			return found.Str
		}
	}
	files, err := patch.Parse(gjson.Get(call.Arguments, "input").Str)
	if err != nil {
		return call.Arguments
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, ", ")
}

// addSpent divides the session's usage. That lacks a subagent's until it has ended, so the total is added up here.
func (t *table) addSpent(kept record, session state.Usage) {
	var total sum
	spent := []struct {
		what string
		sum
	}{{"Conversation", kept.Replies}, {"Compaction", kept.Summary}, {"Subagents", kept.Subagent}, {what: "Other"}}
	for _, s := range spent {
		total.add(s.Usage)
	}
	// Hosted agents tell only what they have used in all.
	other := &spent[len(spent)-1].Usage
	other.InputTokens = max(0, session.InputTokens-total.Usage.InputTokens)
	other.CachedTokens = max(0, session.CachedTokens-total.Usage.CachedTokens)
	other.OutputTokens = max(0, session.OutputTokens-total.Usage.OutputTokens)
	if cost := session.Cost - total.Usage.Cost; cost > roundingError {
		other.Cost = cost
	}
	total.add(*other)
	if total.Usage == (state.Usage{}) {
		return
	}
	t.section("Spent", "Cost")
	for _, s := range spent {
		if s.Usage != (state.Usage{}) && s.Usage != total.Usage {
			t.addUsage(s.what, s.sum)
		}
	}
	total.Requests = 0
	if *other == (state.Usage{}) {
		total.Requests = kept.Replies.Requests + kept.Summary.Requests + kept.Subagent.Requests
	}
	t.addUsage("In all", total)
}

// roundingError is the most by which two sums of the same costs differ.
const roundingError = 1e-9

func (t *table) addUsage(what string, s sum) {
	u := s.Usage
	var tokens string
	var remarks []string
	if s.Requests > 0 {
		remarks = append(remarks, english.Plural(s.Requests, "request", ""))
	}
	if u.InputTokens > 0 {
		tokens = humanize.Comma(u.InputTokens + u.OutputTokens)
		remarks = append(remarks, fmt.Sprintf("%d%% of the input cached", 100*u.CachedTokens/u.InputTokens),
			humanize.Comma(u.OutputTokens)+" out")
	}
	t.add(what, tokens, dollars("", u.Cost), strings.Join(remarks, ", "))
}

func (t *table) addMisses(kept record) {
	if kept.Missed.Requests == 0 {
		if kept.Replies.Requests > 1 {
			t.rows = append(t.rows, []string{""})
			remark := "none"
			if !kept.Last.Caches {
				remark = "not known: the provider reports no cache"
			}
			t.add("Cache misses", "", "", remark)
		}
		return
	}
	t.section("Cache misses", "Extra")
	for _, m := range kept.Misses[max(0, len(kept.Misses)-t.limit):] {
		when := time.UnixMilli(m.Sent).Format("Jan 2 15:04")
		t.add(fmt.Sprint("Request ", m.Request), "~"+humanize.Comma(m.Tokens), dollars("~", m.Cost),
			when+", "+cmp.Or(m.Why, "for no cause that we know"))
	}
	if all := kept.Missed; all.Requests > 1 {
		t.add("In all", "~"+humanize.Comma(all.Usage.InputTokens), dollars("~", all.Usage.Cost),
			fmt.Sprint(all.Requests, " of ", kept.Replies.Requests, " requests"))
	}
}

// dollars returns nothing for a cost that is not known.
func dollars(mark string, cost float64) string {
	if cost <= 0 {
		return ""
	}
	return fmt.Sprintf("%s$%.4f", mark, cost)
}
