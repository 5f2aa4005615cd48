package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
	"agentls/internal/base/problem"
	"agentls/session/workspace"
)

var (
	// Some chat templates open the thinking themselves, so a reply may have only its end.
	thinking   = lazy.Regexp(`(?s)^\s*<` + thinkingTag + `.*?(?:</` + thinkingTag + `|$)|^.*?\n</think>`)
	tagged     = lazy.Regexp(`(?s)^.*<selection>(.*?)</selection>|^<selection>(.*)|^(.*)</selection>$`)
	fencedLine = lazy.Regexp("^```([^`\n]+)```$")
)

const thinkingTag = `(?:think|thinking|thought|reasoning)>`

// documents are the extensions of files in which sentences and fences are the content.
var documents = strings.Fields(".md .mdx .markdown .qmd .rmd .txt .rst .adoc .org .tex")

// reading takes the new text out of a reply. What the selection is decides what counts as wrapping.
type reading struct {
	old, instruction string
	// extension is the file's, without its dot.
	extension string
	// hasFences and hasSentences tell that the new text may have such of its own.
	hasFences, hasSentences bool
}

// fit takes off what models wrap a reply in, and ends it as the selection ends.
func (s Selection) fit(reply, instruction string) (string, error) {
	old := workspace.Plain(s.Text)
	extension := strings.ToLower(filepath.Ext(s.Path))
	inDocument := slices.Contains(documents, extension) && len(fences(s.Before))%2 == 0 || inDocstring(s.Before)
	text, err := reading{
		old: old, instruction: instruction, extension: strings.TrimPrefix(extension, "."),
		hasFences: inDocument, hasSentences: inDocument || s.isWording(old),
	}.newText(workspace.Plain(reply))
	if err != nil {
		return "", err
	}
	text = strings.Trim(text, "\n")
	if strings.Trim(old, "\n") == "" {
		return text + old, nil
	}
	start := len(old) - len(strings.TrimLeft(old, "\n"))
	end := len(strings.TrimRight(old, "\n"))
	return old[:start] + text + old[end:], nil
}

func (r reading) newText(reply string) (string, error) {
	if !thinking().MatchString(r.old) {
		reply = thinking().ReplaceAllString(reply, "")
	}
	reply = strings.Trim(reply, "\n")
	if strings.TrimSpace(reply) == "" {
		return "", problem.Failed.Errorf("the model gave no text, so nothing changed; ask again")
	}
	reply, wasTagged := r.untagged(reply)
	blocks := r.wrappers(reply)
	switch {
	case len(blocks) > 0:
		return r.pick(blocks)
	case wasTagged:
		return reply, nil
	}
	text := r.withoutTalk(fencedLine().ReplaceAllString(reply, "$1"))
	if strings.TrimSpace(text) == "" {
		return "", problem.Failed.Errorf("the model gave no new text, so nothing changed. It said: %s",
			cut.Head(strings.Join(strings.Fields(reply), " "), 300))
	}
	return text, nil
}

// untagged returns what stands between the tags of the prompt, if the reply repeats them.
func (r reading) untagged(reply string) (string, bool) {
	match := tagged().FindStringSubmatch(reply)
	if match == nil || strings.Contains(r.old, "selection>") {
		return reply, false
	}
	return strings.Trim(match[1]+match[2]+match[3], "\n"), true
}

// pick returns the one block that is the new text. Others may quote the old one, or show how to run it.
func (r reading) pick(blocks []block) (string, error) {
	for _, isAside := range []func(block) bool{
		func(b block) bool { return strings.TrimSpace(b.text) == strings.TrimSpace(r.old) },
		func(b block) bool { return b.language != r.extension && slices.Contains(asides, b.language) },
	} {
		if rest := slices.DeleteFunc(slices.Clone(blocks), isAside); len(rest) > 0 {
			blocks = rest
		}
	}
	switch {
	case len(blocks) > 1:
		return "", problem.Failed.Errorf("the model gave %d pieces of code, so nothing changed; "+
			"ask again, or ask in the chat", len(blocks))
	case blocks[0].language == "diff" && r.extension != "diff" && r.extension != "patch":
		return "", problem.Failed.Errorf("the model gave a diff and not the new text, so nothing changed; ask again")
	}
	return blocks[0].text, nil
}
