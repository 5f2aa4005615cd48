package mcp

import "strings"

// A server's name stands between these, above its instructions in the system prompt.
const headingStart, headingEnd = "\n# What the MCP server ", " says of its tools\n\n"

func (s status) instructions() string {
	return headingStart + s.name + headingEnd + shorten(s.offer.instructions, maxDescription) + "\n"
}

// SplitInstructions returns a system prompt without what Equip gave for its end, and that by server.
func SplitInstructions(system string) (rest string, byServer map[string]string) {
	sections := strings.Split(system, headingStart)
	byServer = map[string]string{}
	for _, section := range sections[1:] {
		name, text, _ := strings.Cut(section, headingEnd)
		byServer[name] += text
	}
	return sections[0], byServer
}
