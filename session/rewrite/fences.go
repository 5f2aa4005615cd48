package rewrite

import (
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

var (
	// An indented fence is part of the code, such as an example in a comment, unless the reply starts with it.
	fenceLine  = lazy.Regexp("(?m)(?:\\A[ \t]*|^)(```+|~~~+)[ \t]*([\\w+#-]*)[^`\n]*$\n?|^[ \t]+(```+)\\s*\\z")
	hereDoc    = lazy.Regexp(`<<[-~]?['"]?[A-Z]+['"]?\s`)
	wantsFence = lazy.Regexp(`(?i)fence|code ?block`)

	// asides are the languages of blocks that explain the code.
	asides = strings.Fields("sh bash shell console text plaintext output diff")
	// documentLanguages are those that a model names when it wraps a document's text.
	documentLanguages = strings.Fields("markdown md text plaintext")
)

// fence is a line that opens or closes a block, with its place in a text.
type fence struct {
	mark, language string
	start, end     int
}

type block struct{ language, text string }

func fences(text string) (all []fence) {
	for _, at := range fenceLine().FindAllStringSubmatchIndex(text, -1) {
		part := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		all = append(all, fence{part(1) + part(3), strings.ToLower(part(2)), at[0], at[1]})
	}
	return all
}

// wrappers returns the blocks whose fences are the model's wrapping, and no part of the new text.
func (r reading) wrappers(reply string) []block {
	all, own := fences(reply), fences(r.old)
	if len(all) == 0 || inLiteral(reply[:all[0].start]) {
		return nil
	}
	if !r.hasFences && len(own) == 0 {
		return blocks(reply, all)
	}
	// Models do not lengthen a fence around fences, so a wrapper reaches from the first to the last.
	first, last := all[0], all[len(all)-1]
	if len(all) < 2 || r.hasFences && !r.wrapsDocument(reply, first, last) {
		return nil
	}
	repeatsOwn := len(own) > 0 && own[0].language == first.language
	namesDocument := slices.Contains(documentLanguages, first.language) && !repeatsOwn
	if r.hasFences && !namesDocument && len(all) < len(own)+2 {
		return nil
	}
	return []block{{first.language, reply[first.end:last.start]}}
}

// wrapsDocument tells a wrapper from an example that the model has added to a document.
func (r reading) wrapsDocument(reply string, first, last fence) bool {
	lead, rest := reply[:first.start], strings.TrimSpace(reply[last.end:])
	introduced := r.introduces(lead) && !strings.Contains(strings.TrimSpace(lead), "\n")
	if !introduced && (lead != "" || rest != "" && !remark().MatchString(rest)) {
		return false
	}
	if first.language == "" {
		return !wantsFence().MatchString(r.instruction)
	}
	return first.language == r.extension || slices.Contains(documentLanguages, first.language)
}

// blocks pairs fences up. One that is never closed takes the rest.
func blocks(reply string, all []fence) (found []block) {
	for len(all) > 0 {
		open, depth, end := all[0], 1, len(reply)
		for all = all[1:]; len(all) > 0 && depth > 0; all = all[1:] {
			switch next := all[0]; {
			case !strings.HasPrefix(next.mark, open.mark):
			case next.language != "":
				depth++
			case inLiteral(reply[open.end:next.start]) && len(all) > 1:
				depth = 1
			default:
				depth--
				end = next.start
			}
		}
		found = append(found, block{open.language, reply[open.end:end]})
	}
	return found
}

// inLiteral reports whether code ends inside a string or a comment of several lines.
func inLiteral(code string) bool {
	comment := strings.LastIndex("\n"+code, "\n/*") > strings.LastIndex(code, "*/")
	return inDocstring(code) || comment || inHereDoc(code)
}

func inDocstring(code string) bool { return strings.Count(code, `"""`)%2 == 1 }

func inHereDoc(code string) bool {
	at := hereDoc().FindStringIndex(code)
	return at != nil && !strings.Contains(code[at[1]:], strings.Trim(code[at[0]:at[1]], "<-~'\" \t\n"))
}
