package reviewer

import (
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/spelling"
	"agentls/session/config"
	"agentls/session/scope"
	"agentls/session/state"
)

// Request is what /review is asked for. What is zero was not named.
type Request struct {
	Chosen config.Chosen
	Scope  *state.Scope
	Focus  string
}

// Names tells what the words of a request can mean.
type Names struct {
	Agents   []string
	IsCommit func(word string) bool
}

// Parse reads "[AGENT] [SCOPE] [WORDS]", where the first two may come in any order. Words that could
// be a slip in a name, or that may start with a scope's, must start with "for".
func (n Names) Parse(argument string) (r Request, _ error) {
	words := strings.Fields(argument)
	for len(words) > 0 && !strings.EqualFold(words[0], "for") && n.take(&r, words[0]) {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return r, nil
	case strings.EqualFold(words[0], "for"):
		words = words[1:]
	case strings.EqualFold(words[0], "stop"):
		const hint = `"/review stop" takes no more words; to start a review, put "for" before words on what to look for`
		return r, problem.InvalidParams.Errorf(hint)
	case r.Scope != nil, len(words) == 1, n.take(&Request{}, words[1]):
		known := append([]string{"turn", "session", "uncommitted"}, n.Agents...)
		const format = `%.40q is no agent, model, scope or branch (put "for" before words on what to look for); %s`
		return r, problem.InvalidParams.Errorf(format, words[0], spelling.Hint(words[0], known))
	}
	r.Focus = strings.Join(words, " ")
	return r, nil
}

// take makes a word the request's agent or scope, if it names one that is yet to be named.
func (n Names) take(r *Request, word string) bool {
	unnamed := r.Chosen == config.Chosen{}
	switch of := scope.Parse(word); {
	case unnamed && slices.Contains(n.Agents, strings.ToLower(word)):
		r.Chosen.Agent = strings.ToLower(word)
	case r.Scope == nil && (of.Kind != state.ScopeBranch || n.IsCommit(word)):
		r.Scope = &of
	case unnamed && strings.Contains(word, "/"):
		r.Chosen = config.Chosen{Agent: config.NativeAgent, Model: word}
	default:
		return false
	}
	return true
}
