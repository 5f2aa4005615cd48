package commands

import (
	"fmt"
	"strings"

	"agentls/session/attempts"
	"agentls/session/config"
	"agentls/session/state"
)

// tryChoices completes the name that is being typed, or an action on the session's attempts.
func tryChoices(c call) (all []state.Choice) {
	if set, found := attempts.Of(c.session); found {
		all = actionChoices(set, strings.ToLower(c.typed))
	}
	name, naming := attempts.Naming(c.typed)
	if !naming {
		return all
	}
	before := strings.TrimSuffix(c.typed, name)
	for _, entrant := range entrantChoices(c, name) {
		entrant.Text, entrant.Current = before+entrant.Text, false
		all = append(all, entrant)
	}
	return all
}

// entrantChoices lists the agents, and the models once a provider is named: listing those may ask servers.
func entrantChoices(c call, name string) []state.Choice {
	if !strings.Contains(name, "/") {
		c.argument = name
		return agentChoices(c)
	}
	next := c.session.NextTurn(c.client, config.Chosen{Agent: config.NativeAgent})
	if next.Agent == nil {
		return nil
	}
	return matching(next.Agent.Models(c.ctx, next.Config), name)
}

func actionChoices(set attempts.Set, typed string) (found []state.Choice) {
	offer := func(text, detail string) {
		if strings.HasPrefix(text, typed) {
			found = append(found, choice(text, detail))
		}
	}
	for i, member := range set.Members {
		offer(fmt.Sprint("diff ", i+1), "show the changes of "+member.Name)
	}
	for i, member := range set.Members {
		offer(fmt.Sprint("land ", i+1), "apply the changes of "+member.Name)
	}
	offer("check", "run the project's check again")
	offer("stop", "end the attempts that run")
	offer("discard", "throw away all that have not landed")
	return found
}
