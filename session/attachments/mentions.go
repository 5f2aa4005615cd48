package attachments

import (
	"os"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Max is how many attachments a prompt may have, and how many of its mentions count.
const Max = 100

const imageEnding = `\.(?:png|jpe?g|gif|webp)`

// mentionPattern finds @path, @"a path" and the bare path of an image. A terminal types the path of a dropped file
// in quotes, or with a backslash before each space.
var mentionPattern = lazy.Regexp(`(?i)(?:^|[\s(])(?:@"([^"\n]+)"|@((?:\\ |\S)+)|` +
	`['"]([^'"\n]+` + imageEnding + `)['"]|((?:\\ |\S)+` + imageEnding + `)\b)`)

// Mentions returns the files that the text names, and that are not attached already.
func (p Prompt) Mentions() []state.Attachment {
	return p.mentioned(func(name string) bool { return !p.withholds(name) })
}

// MentionsIn is Mentions for a text that the person keeps in a folder, whose files need no approval then.
func (p Prompt) MentionsIn(dir string) []state.Attachment {
	return p.mentioned(func(name string) bool {
		return workspace.Holds(dir, name) && !p.judge(name).AskedByRule() &&
			p.Masks.Rules().Secrecy(name) == policy.Public
	})
}

// Withheld returns the names of the files that the text mentions in vain.
func (p Prompt) Withheld() (names []string) {
	for _, file := range p.mentioned(p.withholds) {
		names = append(names, file.Path)
	}
	return names
}

// withholds keeps a program from attaching what the agent would have to ask for.
func (p Prompt) withholds(name string) bool {
	verdict := p.judge(name)
	if p.Typed || verdict.Decision != policy.Ask {
		return false
	}
	// A file that a worktree lacks is judged as it would be in the person's own folder.
	rest, theirs := workspace.Within(p.Masks.Origin, p.Masks.Files.Resolve(name))
	return !theirs || verdict.AskedByRule() || p.judge(rest).Decision != policy.Allow
}

func (p Prompt) judge(name string) policy.Verdict {
	return p.Masks.Rules().Judge(policy.Action{Kind: policy.Read, Target: name, Masked: true})
}

func (p Prompt) mentioned(keep func(name string) bool) (found []state.Attachment) {
	files := p.Masks.Files
	attached := map[string]bool{}
	for _, attachment := range p.Attachments {
		attached[files.Resolve(p.locate(attachment.Path))] = attachment.Kind != state.AttachmentSelection
	}
	for _, name := range p.mentionedNames() {
		if path := files.Resolve(name); !attached[path] && p.isFile(path) && keep(name) {
			attached[path] = true
			found = append(found, state.Attachment{Kind: state.AttachmentFile, Path: name})
		}
	}
	return found
}

func (p Prompt) mentionedNames() (names []string) {
	for _, match := range mentionPattern().FindAllStringSubmatch(p.Text, Max) {
		unquoted := strings.TrimRight(match[2], `.,;:!?)'"`) + strings.TrimLeft(match[4], `'"`)
		name := match[1] + match[3] + strings.ReplaceAll(unquoted, `\ `, " ")
		names = append(names, p.locate(p.Masks.Config.Env.ExpandHome(name)))
	}
	return names
}

// names reports whether the person has typed a file's name. An editor may attach its active file unasked.
func (p Prompt) names(file string) bool {
	files := p.Masks.Files
	same := func(name string) bool { return files.Resolve(name) == files.Resolve(file) }
	return p.Typed && slices.ContainsFunc(p.mentionedNames(), same)
}

func (p Prompt) isFile(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().IsRegular()
	}
	_, err := p.Masks.Files.Read(path) // It may be a buffer that was never saved.
	return err == nil
}
