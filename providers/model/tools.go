package model

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxTools is the lowest of the limits that servers put on a request's tools.
const maxTools = 128

// omission is the tools that a model is not offered, and the reasons.
type omission struct{ names, reasons []string }

func (o omission) describe(model string) string {
	return fmt.Sprintf("%s works without %s. %s.", model, strings.Join(o.names, ", "), strings.Join(o.reasons, ". "))
}

// dispensable reports whether a turn can go on without a tool, as it can without an MCP server's.
func (t Tool) dispensable() bool { return strings.HasPrefix(t.Name, "mcp__") }

func digestTools(tools []Tool) (sum uint32) {
	for _, tool := range tools {
		sum = crc32.Update(digest(sum, tool.Name, tool.Description), crc32.IEEETable, tool.Schema)
	}
	return sum
}

// omitted returns what is left out of the offered tools: those that were refused, and the last of too many.
func (l *lessons) omitted(offered []Tool) (o omission) {
	if len(l.leftOut) > 0 {
		o = l.leftOut[digestTools(offered)]
	}
	excess := len(offered) - len(o.names) - maxTools
	if excess <= 0 || !l.quirks.Has(FewTools) {
		return o
	}
	var last []string
	for _, tool := range offered {
		if tool.dispensable() && !slices.Contains(o.names, tool.Name) {
			last = append(last, tool.Name)
		}
	}
	reason := fmt.Sprintf("It takes %d tools; to choose which, deny others in [permissions]", maxTools)
	return o.with(last[max(len(last)-excess, 0):], reason)
}

func (o omission) with(names []string, reason string) omission {
	return omission{slices.Concat(o.names, names), append(slices.Clip(o.reasons), reason)}
}

func (l *lessons) toolsToSend(offered []Tool) []Tool {
	names := l.omitted(offered).names
	if len(names) == 0 {
		return offered
	}
	return slices.DeleteFunc(slices.Clone(offered), func(tool Tool) bool { return slices.Contains(names, tool.Name) })
}

// learnTools leaves out the tools that a refusal is about.
func (l *lessons) learnTools(fault *Fault, offered []Tool) bool {
	names := blamed(fault.Cause, l.toolsToSend(offered))
	if len(names) == 0 {
		return false
	}
	key := digestTools(offered)
	leftOut := map[uint32]omission{}
	maps.Copy(leftOut, l.leftOut)
	leftOut[key] = leftOut[key].with(names, fault.Cause)
	l.leftOut = leftOut
	return true
}

// blamed returns the dispensable tools that a refusal points at, by their place or name.
// Where it finds fault with a schema and does not say whose, that is all of them.
func blamed(refusal string, sent []Tool) (names []string) {
	const (
		// Gemini has all functions in tools[0], so the last number counts.
		place    = `.*\b(?:tools|function_declarations)[.\[](\d+)`
		ofSchema = `invalid (json |tool )?schema|input_schema|schema conversion failed|struct field \S*tools\.`
	)
	suspects := sent
	if found := submatches(place, refusal); found != nil {
		if i, err := strconv.Atoi(found[1]); err == nil && i < len(sent) {
			suspects = sent[i : i+1]
		}
	} else if !matches(ofSchema, refusal) {
		return nil
	}
	words := strings.FieldsFunc(refusal, func(r rune) bool { return strings.ContainsRune(" '\"`\\:,.()", r) })
	named := func(tool Tool) bool { return tool.dispensable() && slices.Contains(words, tool.Name) }
	if i := slices.IndexFunc(sent, named); i >= 0 {
		suspects = sent[i : i+1]
	}
	for _, tool := range suspects {
		if tool.dispensable() {
			names = append(names, tool.Name)
		}
	}
	return names
}
