package ledger

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"agentls/session/state"
)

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

func (t *table) addMisses(kept record, zone *time.Location) {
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
		when := time.UnixMilli(m.Sent).In(zone).Format("Jan 2 15:04")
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
