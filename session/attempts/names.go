package attempts

import (
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/internal/base/problem"
	"agentls/internal/base/spelling"
	"agentls/session/config"
)

// Most is how many attempts one /try may have.
const Most = 8

const example = "/try claude,codex,native fix the failing test"

// namesPattern finds the names at the start of /try's argument. They end at a space with no comma beside it.
var namesPattern = lazy.Regexp(`^[^\s,]*(?:\s*,\s*[^\s,]*)*`)

// Request is what the person has asked /try to start.
type Request struct {
	Entrants []Entrant
	Prompt   string
}

// Entrant is who makes an attempt.
type Entrant struct {
	// Name differs from the others' in its request.
	Name   string
	Chosen config.Chosen
}

// Parse reads the argument of /try. agents are the ids of those that exist.
func Parse(argument string, agents []string) (Request, error) {
	list := namesPattern().FindString(argument)
	request := Request{Prompt: strings.TrimSpace(argument[len(list):])}
	names := strings.Split(list, ",")
	if len(names) > Most {
		return Request{}, problem.InvalidParams.Errorf("/try takes up to %d attempts, not %d", Most, len(names))
	}
	times := map[string]int{}
	for _, name := range names {
		entrant, err := entrantOf(strings.TrimSpace(name), agents)
		if err != nil {
			return Request{}, err
		}
		if times[entrant.Name]++; times[entrant.Name] > 1 {
			entrant.Name += fmt.Sprintf(" (%d)", times[entrant.Name])
		}
		request.Entrants = append(request.Entrants, entrant)
	}
	words := strings.Fields(request.Prompt)
	if len(words) == 0 {
		return Request{}, problem.InvalidParams.Errorf("there is no prompt after the names; write as in %s", example)
	}
	if next, _, _ := strings.Cut(words[0], ","); len(names) == 1 && slices.Contains(agents, strings.ToLower(next)) {
		return Request{}, problem.InvalidParams.Errorf("put commas between the names, as in %s", example)
	}
	return request, nil
}

func entrantOf(name string, agents []string) (Entrant, error) {
	// A server may tell its models apart by case.
	if provider, model, isModel := strings.Cut(name, "/"); isModel && provider != "" && model != "" {
		name = strings.ToLower(provider) + "/" + model
		return Entrant{name, config.Chosen{Agent: config.NativeAgent, Model: name}}, nil
	}
	id := strings.ToLower(name)
	switch {
	case id == "":
		return Entrant{}, problem.InvalidParams.Errorf("a name is missing beside a comma; write as in %s", example)
	case !slices.Contains(agents, id):
		const format = "%q is not an agent or a provider/model; %s (the names come first, as in %s)"
		return Entrant{}, problem.InvalidParams.Errorf(format, name, spelling.Hint(id, agents), example)
	}
	return Entrant{id, config.Chosen{Agent: id}}, nil
}

// Naming returns the name that is being typed at the end of /try's argument, unless the prompt has begun.
func Naming(argument string) (name string, naming bool) {
	if namesPattern().FindString(argument) != argument {
		return "", false
	}
	return strings.TrimSpace(argument[strings.LastIndex(argument, ",")+1:]), true
}
