package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

// These know a model's talk where sentences may be the new text too. Among code, any sentence is talk.
var (
	introduction = lazy.Regexp(`^(?:(?:Sure|Certainly|Of course|Okay|OK)[,.!].*|(?:Here|Below)(?: is| are|['’]s) .*` +
		`(?i:rewrit|updated|revised|new|corrected|version|text|code|selection).*:)\s*(?:\n|$)`)
	remark  = lazy.Regexp(`^(?:Let me know|I hope|Hope this|I(?:['’]ve| have)? (?:changed|made|kept|rewr|replaced))`)
	refusal = lazy.Regexp(`^(?:I(?:['’]m| am) (?:sorry|unable|not (?:able|sure))|Sorry,|I apologi[sz]e|` +
		`I (?:can['’]t|cannot|won['’]t)|(?:Could|Can) you (?:please )?(?:clarify|provide|specify)|` +
		`No changes? (?:is |are )?needed)`)
)

var (
	// A sentence starts in the first column with a capital, or in a script that has none.
	sentence   = lazy.Regexp(`(?s)^(?:\*\*)?(?:\p{Lu}[\p{Ll}'’ ].*[.:!?]|\p{Lo}.*[。：！？.:])(?:\*\*)?$`)
	listEntry  = lazy.Regexp(`(?m)^(?:[-*]|\d+\.) .*\n?`)
	inlineCode = lazy.Regexp("`[^`\n]*`")
)

// withoutTalk returns a reply that has no fences without what the model says before and after the new text.
func (r reading) withoutTalk(reply string) string {
	if refusal().MatchString(reply) && !refusal().MatchString(strings.TrimSpace(r.old)) {
		return ""
	}
	if r.introduces(reply) {
		reply = strings.TrimLeft(introduction().ReplaceAllString(reply, ""), "\n")
	}
	paragraphs := strings.Split(reply, "\n\n")
	for !r.hasSentences && len(paragraphs) > 0 && isTalk(paragraphs[0]) {
		paragraphs = paragraphs[1:]
	}
	for i := len(paragraphs) - 1; i > 0; i-- {
		switch last := paragraphs[i]; {
		case strings.Contains(r.old, last):
			return strings.Join(paragraphs, "\n\n")
		case remark().MatchString(last), !r.hasSentences && isTalk(last):
			paragraphs = paragraphs[:i]
		case !listEntry().MatchString(last): // A list is talk only below a sentence.
			return strings.Join(paragraphs, "\n\n")
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func (r reading) introduces(reply string) bool {
	return introduction().MatchString(reply) && !introduction().MatchString(strings.TrimSpace(r.old))
}

// isTalk reports whether a paragraph is sentences, with or without a list below them.
func isTalk(paragraph string) bool {
	text := strings.TrimRight(listEntry().ReplaceAllString(inlineCode().ReplaceAllString(paragraph, "x"), ""), " \n")
	return sentence().MatchString(text) && !strings.ContainsAny(text, "{}=") && !strings.Contains(text, `"""`)
}

// isWording reports whether a selection may be words for people, such as a message or a part of a comment.
// A whole line of a source file, such as "import os", is code although it has only words.
func (s Selection) isWording(old string) bool {
	inLine := strings.TrimSpace(s.Before[strings.LastIndexByte(s.Before, '\n')+1:]) != ""
	onlyWords := strings.TrimSpace(old) != "" && !strings.ContainsAny(old, "{}()[]<>=;_")
	return onlyWords && (inLine || filepath.Ext(s.Path) == "") ||
		slices.ContainsFunc(strings.Split(old, "\n\n"), isTalk)
}
