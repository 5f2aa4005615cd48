package changes

import (
	"fmt"
	"strconv"
	"strings"

	"agentls/clients/conn"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

func scopeName(scope state.Scope) string {
	return map[state.ScopeKind]string{
		state.ScopeTurn:        "of the last turn",
		state.ScopeSession:     "of the session",
		state.ScopeUncommitted: "uncommitted",
		state.ScopeBranch:      "against " + scope.Branch,
		state.ScopeWorktree:    "of the worktree",
	}[scope.Kind]
}

// pickScope takes any query as the name of a branch too.
func (v *View) pickScope() {
	search := func(query string, found func([]state.Choice, error)) {
		var choices []state.Choice
		offer := func(scope state.Scope) {
			text := string(scope.Kind) + " " + scope.Branch
			choices = append(choices, state.Choice{Label: scopeName(scope), Text: text, Current: scope == v.scope})
		}
		query = strings.TrimSpace(query)
		for _, kind := range []state.ScopeKind{
			state.ScopeTurn, state.ScopeSession, state.ScopeUncommitted, state.ScopeWorktree,
		} {
			scope := state.Scope{Kind: kind}
			if strings.Contains(scopeName(scope), query) && (kind != state.ScopeWorktree || v.session.Origin != "") {
				offer(scope)
			}
		}
		if query != "" {
			offer(state.Scope{Kind: state.ScopeBranch, Branch: query})
		} else if v.scope.Kind == state.ScopeBranch {
			offer(v.scope)
		}
		found(choices, nil)
	}
	v.host.Pick("Which changes? Or type a branch", search, func(text string) {
		kind, branch, _ := strings.Cut(text, " ")
		v.wanted = state.Scope{Kind: state.ScopeKind(kind), Branch: branch}
		v.fetch()
	})
}

// pickAgent offers those that /agent does.
func (v *View) pickAgent() {
	v.host.Pick("Send the comments to", func(query string, found func([]state.Choice, error)) {
		params := api.CompleteParams{SessionID: v.session.ID, Text: "/agent " + query}
		conn.Go(v.host.Client(), api.ChatComplete, params, func(c state.Completions, err error) {
			found(c.Choices, err)
		})
	}, func(agent string) { v.send(strings.TrimSpace(agent)) })
}

func (v *View) pickPlace() {
	entries := v.shown.entries
	v.host.Pick("Go to a file, or search the lines", func(query string, found func([]state.Choice, error)) {
		sheet.Prepare(v.host, func() []state.Choice { return places(entries, query) }, func(choices []state.Choice) {
			found(choices, nil)
		})
	}, func(text string) {
		i, _ := strconv.Atoi(text) // It is our own.
		if at := v.shown.find(entries[i]); at >= 0 {
			v.goTo(at)
		}
	})
}

// places lists the files whose path has the query, in any case, and then the lines that have it.
func places(entries []entry, query string) []state.Choice {
	const maxLines = 500
	var files, lines []state.Choice
	query = strings.ToLower(query)
	matches := func(text string) bool { return strings.Contains(strings.ToLower(text), query) }
	for i, e := range entries {
		switch {
		case e.isFile() && matches(e.path):
			files = append(files, state.Choice{Label: e.path, Text: strconv.Itoa(i)})
		case e.isLine() && query != "" && len(lines) < maxLines && matches(e.line.Text):
			lines = append(lines, state.Choice{
				Label: fmt.Sprint(e.path, ":", e.line.Number), Text: strconv.Itoa(i),
				Detail: string(e.line.Sign) + " " + strings.TrimSpace(e.line.Text),
			})
		}
	}
	return append(files, lines...)
}
