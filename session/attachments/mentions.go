package attachments

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Max is how many attachments a prompt may have, and how many of its mentions count.
const Max = 100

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
	type part struct {
		path        string
		first, last int
	}
	partOf := func(a state.Attachment) part {
		return part{p.Masks.Files.Resolve(p.locate(a.Path)), a.StartLine, a.EndLine}
	}
	attached := map[part]bool{}
	for _, a := range p.Attachments {
		attached[partOf(a)] = a.Kind != state.AttachmentSelection || a.StartLine > 0
	}
	for _, a := range p.named() {
		if part := partOf(a); !attached[part] && keep(a.Path) {
			attached[part] = true
			found = append(found, a)
		}
	}
	return found
}

// named returns what the text's mentions stand for. A missing file is among them, so that the person is told.
func (p Prompt) named() (all []state.Attachment) {
	for _, m := range findMentions(p.Text) {
		if a, found := p.settle(m); found {
			all = append(all, a)
		}
	}
	return all
}

func (p Prompt) settle(m mention) (_ state.Attachment, found bool) {
	locate := func(name string) string { return p.locate(p.Masks.Config.Env.ExpandHome(name)) }
	for _, reading := range m.readings {
		if reading.Path = locate(reading.Path); p.isFile(p.Masks.Files.Resolve(reading.Path)) {
			return reading, true
		}
	}
	// Without a slash, @test is more likely a decorator than a folder.
	written := m.meant.Path
	m.meant.Path = locate(written)
	inFolder := strings.Contains(strings.Trim(written, "/"), "/") && p.isFolder(filepath.Dir(m.meant.Path))
	isFolder := strings.HasSuffix(written, "/") && written != "/" && p.isFolder(m.meant.Path)
	return m.meant, hasExtension(written) || inFolder || isFolder
}

// names reports whether the person has typed a file's name. An editor may attach its active file unasked.
func (p Prompt) names(file string) bool {
	files := p.Masks.Files
	same := func(a state.Attachment) bool { return files.Resolve(a.Path) == files.Resolve(file) }
	return p.Typed && slices.ContainsFunc(p.named(), same)
}

func (p Prompt) isFolder(name string) bool {
	info, err := os.Stat(p.Masks.Files.Resolve(name))
	return err == nil && info.IsDir()
}

func (p Prompt) isFile(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().IsRegular()
	}
	_, err := p.Masks.Files.Read(path) // It may be a buffer that was never saved.
	return err == nil
}
