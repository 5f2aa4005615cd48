// Package policy decides whether an agent may do something, must ask, or may not.
// It is a guard rail, not isolation: it judges what a command says, not what the program then does.
package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/environ"
	"agentls/internal/base/rule"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Kind is a way to act.
type Kind = rule.Kind

// The kinds.
const (
	Read  = rule.Read
	Edit  = rule.Edit
	Shell = rule.Shell
	Tool  = rule.Tool
	Net   = rule.Net
)

// Action is something that an agent wants to do.
type Action struct {
	Kind Kind
	// Target is an absolute path, a command line that runs in Root, a host with its port, or a tool's name.
	Target string
	// Confined tells that a command runs in the sandbox. In mode edit only a deny or ask rule holds it up.
	Confined bool
	// ReadOnly tells that a command runs in the read-only sandbox, where one that seems only to look is free.
	ReadOnly bool
	// OtherShell tells that a command may run in PowerShell or cmd, where its words prove nothing.
	OtherShell bool
	// Masked tells that a file is read by agentls itself, which masks its secrets.
	Masked bool
}

// Rules is a session's mode and rules.
type Rules struct {
	Root, Home string
	// Own lists the folders of agentls's own settings and data, and the files that it takes rules from.
	// An edit there could loosen the rules.
	Own []string
	// Env tells where programs keep their credentials, as CODEX_HOME does.
	Env              environ.Env
	Mode             state.Mode
	Allow, Ask, Deny []string
	// Borrowed are allow rules of Claude Code's. They stop where that program would ask in spite of them,
	// and they free no secret, no protected file and no host for the sandbox.
	Borrowed []string
	Only     Only
}

// Decision is the answer to an action.
type Decision int

// The decisions, loosest first.
const (
	Allow Decision = iota + 1
	Ask
	Deny
)

// Verdict is a decision with its grounds.
type Verdict struct {
	Decision Decision
	// Reason tells why the action is not simply allowed, in words for the model or a person.
	Reason string
	// Why tells a person why they are asked. It is empty if the only cause is that no rule allows the action.
	Why string
	// Grants are narrow allow rules that together would allow an action that asks.
	// There are none where no rule could, as when an ask rule overrides them.
	Grants []string
	// Looks tells that a ReadOnly line is allowed because it only looks. It must then run in the read-only sandbox.
	Looks bool
}

// AskedByRule reports whether the person is asked whatever they have granted.
func (v Verdict) AskedByRule() bool { return v.Decision == Ask && len(v.Grants) == 0 }

// Restricted reports whether the action is denied, or an ask rule stands in its way.
func (v Verdict) Restricted() bool { return v.Decision == Deny || v.AskedByRule() }

// Denies reports whether an action is refused without asking.
func (rs Rules) Denies(action Action) bool { return rs.Judge(action).Decision == Deny }

// Judge decides on an action.
func (rs Rules) Judge(action Action) Verdict {
	j, err := newJudge(rs)
	if err != nil {
		return refuse("%v", err)
	}
	j.borrowed = rs.borrowedFor(action.Kind)
	var verdict Verdict
	switch action.Kind {
	case Read:
		j.masked = action.Masked
		verdict = j.file(Read, action.Target)
	case Edit:
		verdict = j.edit(action.Target)
	case Shell:
		if !rs.mayRun(action) {
			return refuse("this subagent may run only %s", rs.Only.describeCommands())
		}
		j.confined = action.Confined && rs.Mode == state.ModeEdit
		j.readOnly, j.otherShell = action.ReadOnly, action.OtherShell
		verdict = j.script(action.Target)
	case Net:
		verdict = j.host(action.Target)
	default:
		verdict = j.tool(action.Target)
	}
	if verdict.Decision == Ask && rs.Mode == state.ModeAuto {
		return allowed()
	}
	return verdict
}

// judge is Rules once parsed, with what is known of the action at hand.
type judge struct {
	Rules
	// root is Root with links resolved.
	root             string
	allow, ask, deny ruleList
	borrowed         ruleList
	confined         bool
	masked           bool
	readOnly         bool
	otherShell       bool
	// restrictedFiles returns the files that rules keep from being read, and hiddenFiles adds the secret ones.
	// Each searches the disk at most once for a line.
	restrictedFiles, hiddenFiles func() []string
	// protectedFolders looks at the disk once for a verdict, and is never kept for the next.
	protectedFolders func() []string
}

func newJudge(rs Rules) (j judge, err error) {
	j = judge{Rules: rs, root: workspace.RealPath(rs.Root)}
	j.protectedFolders = sync.OnceValue(j.findProtectedFolders)
	if j.allow, err = parseRules(rs.Allow, rule.Parse); err != nil {
		return j, err
	}
	if j.ask, err = parseRules(rs.Ask, rule.ParseRestriction); err != nil {
		return j, err
	}
	j.deny, err = parseRules(rs.Deny, rule.ParseRestriction)
	return j, err
}

func (j judge) tool(name string) Verdict {
	if tool, _, _ := strings.Cut(name, ":"); !j.Only.Has(tool) {
		return refuse("this subagent does not have the tool %s", tool)
	}
	words := rule.Join([]string{strings.ToLower(name)})
	matches := func(r rule.Rule) bool { return r.Words.Matches(words) }
	if verdict, ok := j.restricted(Tool, "the tool "+name, matches); ok {
		return verdict
	}
	if j.allow.has(Tool, matches) || j.borrowsTool(name) {
		return allowed()
	}
	return askFor("the tool "+name, rule.Rule{Kind: Tool, Pattern: rule.Quote([]string{name})})
}

// restricted applies the deny and ask rules.
func (j judge) restricted(kind Kind, what string, matches func(rule.Rule) bool) (Verdict, bool) {
	if r, ok := j.deny.find(kind, matches); ok {
		return refuse("%s is denied by the rule %s", what, r), true
	}
	if r, ok := j.ask.find(kind, matches); ok {
		return askBecause("%s needs approval by the rule %s", what, r), true
	}
	return Verdict{}, false
}

// doubt is the verdict on what a deny rule may or may not cover. A person can
// tell; in mode auto nobody is asked, and the rule must still hold.
func (j judge) doubt(what string, r rule.Rule) Verdict {
	verdict := askBecause("%s cannot be checked against the deny rule %s", what, r)
	verdict.Reason += "; write it out in plain words"
	if j.Mode == state.ModeAuto {
		return refuse("%s", verdict.Reason)
	}
	return verdict
}

type ruleList []rule.Rule

func parseRules(texts []string, parse func(string) (rule.Rule, error)) (parsed ruleList, err error) {
	parsed = make(ruleList, len(texts))
	for i, text := range texts {
		if parsed[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func (l ruleList) find(kind Kind, matches func(rule.Rule) bool) (rule.Rule, bool) {
	for _, r := range l {
		if r.Kind == kind && matches(r) {
			return r, true
		}
	}
	return rule.Rule{}, false
}

func (l ruleList) has(kind Kind, matches func(rule.Rule) bool) bool {
	_, found := l.find(kind, matches)
	return found
}

func anyRule(rule.Rule) bool { return true }

func allowed() Verdict { return Verdict{Decision: Allow} }

func refuse(format string, args ...any) Verdict {
	return Verdict{Decision: Deny, Reason: fmt.Sprintf(format, args...)}
}

// askFor asks because nothing allows an action yet. The grants would allow it.
func askFor(what string, grants ...rule.Rule) Verdict {
	verdict := Verdict{Decision: Ask, Reason: what + " needs approval"}
	for _, grant := range grants {
		verdict.Grants = append(verdict.Grants, grant.String())
	}
	return verdict
}

// askBecause asks whatever the allow rules say, and tells the person why.
func askBecause(format string, args ...any) Verdict {
	reason := fmt.Sprintf(format, args...)
	return Verdict{Decision: Ask, Reason: reason, Why: strings.ToUpper(reason[:1]) + reason[1:]}
}

// and returns the verdict on doing both things: the stricter one, with the grants of both.
func (v Verdict) and(other Verdict) Verdict {
	switch {
	case other.Decision > v.Decision:
		return other
	case other.Decision < v.Decision || len(v.Grants) == 0:
		return v
	case len(other.Grants) == 0:
		return other
	}
	for _, grant := range other.Grants {
		if !slices.Contains(v.Grants, grant) {
			v.Grants = append(v.Grants, grant)
		}
	}
	return v
}
