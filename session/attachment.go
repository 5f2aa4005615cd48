package session

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/safetext"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxAttachedText is how much of a file goes along with a prompt. The agent can read the rest.
const maxAttachedText = 100 << 10

// mentionPattern finds @path, @"a path" and the bare path of an image.
var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[\s(])(?:@"([^"\n]+)"|@(\S+)|(\S+\.(?:png|jpe?g|gif|webp))\b)`)
})

// recordPrompt adds a prompt to the history, with its attachments and the notes that wait.
func (t *Turn) recordPrompt(p *prompt) error {
	message := history.Message{Role: history.RoleUser, ItemID: p.itemID}
	var parts []string
	t.update(func(s *Session) { parts, s.notes = s.notes, nil })
	if news := t.BufferNews(); news != "" {
		parts = append(parts, news)
	}
	parts = append(parts, t.terminalNotes(p)...)
	for _, attachment := range slices.Concat(p.Attachments, t.mentions(p)) {
		text, err := t.attach(attachment, &message, t.names(p, attachment.Path))
		if err != nil {
			text = fmt.Sprintf("%s is not attached: %v", attachment.Path, err)
			t.Notice(text)
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	if t.Mask(p.Text) != p.Text {
		t.Notice("Your prompt holds a secret, which the model gets as a mask.")
	}
	message.Text = strings.Join(append(parts, p.Text), "\n\n")
	return t.Record(message)
}

// mentions returns the files that a prompt's text names.
func (t *Turn) mentions(p *prompt) (found []state.Attachment) {
	named := map[string]bool{}
	for _, attachment := range p.Attachments {
		named[t.Files.Resolve(attachment.Path)] = attachment.Kind != state.AttachmentSelection
	}
	for _, name := range t.mentionedNames(p) {
		path := t.Files.Resolve(name)
		if named[path] || !t.isFile(path) {
			continue
		}
		// A program's text may be anyone's, so it cannot attach what the agent would have to ask for.
		if p.DraftSeq != nil || t.judgeRead(name).Decision != policy.Ask {
			named[path], found = true, append(found, state.Attachment{Kind: state.AttachmentFile, Path: name})
		}
	}
	return found
}

func (t *Turn) mentionedNames(p *prompt) (names []string) {
	for _, match := range mentionPattern().FindAllStringSubmatch(p.Text, maxAttachments) {
		name := match[1] + strings.TrimRight(match[2], `.,;:!?)'"`) + strings.TrimLeft(match[3], `'"`)
		names = append(names, t.Env.ExpandHome(name))
	}
	return names
}

// names reports whether the person has typed a file's name into a prompt. An editor may attach its active file unasked.
func (t *Turn) names(p *prompt, path string) bool {
	path = t.Files.Resolve(path)
	return p.DraftSeq != nil && slices.ContainsFunc(t.mentionedNames(p), func(name string) bool { return t.Files.Resolve(name) == path })
}

func (t *Turn) isFile(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().IsRegular()
	}
	_, err := t.Files.Read(path) // A buffer that was never saved.
	return err == nil
}

func (t *Turn) judgeRead(path string) policy.Verdict {
	return t.Rules().Judge(policy.Action{Kind: policy.Read, Target: path, Masked: true})
}

// attach returns an attachment as text for the model, or adds it to the message as an image.
func (t *Turn) attach(attachment state.Attachment, message *history.Message, named bool) (string, error) {
	content, err := t.attachmentContent(attachment, named)
	if err != nil {
		return "", err
	}
	switch image := history.AsImage(content); {
	case image != nil:
		message.Images = append(message.Images, *image)
		return "", nil
	case attachment.Kind == state.AttachmentImage || bytes.IndexByte(content, 0) >= 0:
		return "", errors.New("it is neither text nor a PNG, JPEG, GIF or WebP image")
	}

	label := "Attached"
	if attachment.Path != "" {
		label += " " + t.Files.Display(t.Files.Resolve(attachment.Path))
	}
	if attachment.StartLine > 0 {
		label += fmt.Sprintf(", lines %d-%d", attachment.StartLine, max(attachment.StartLine, attachment.EndLine))
	}
	content = t.maskAttached(attachment.Path, content)
	if len(content) > maxAttachedText {
		label += fmt.Sprintf(" (the first %d of %d bytes)", maxAttachedText, len(content))
		content = content[:maxAttachedText]
	}
	message.Seen = append(message.Seen, t.findInFile(attachment.Path, content)...)
	text := strings.ToValidUTF8(strings.TrimPrefix(string(content), "\uFEFF"), "\uFFFD")
	return label + ":\n" + safetext.Fenced("", strings.ReplaceAll(text, "\r\n", "\n")), nil
}

// maskAttached looks at the whole file too, since a selection may hold a value without its name.
func (t *Turn) maskAttached(name string, content []byte) []byte {
	if name == "" {
		return []byte(t.Mask(string(content)))
	}
	whole, _ := t.Files.Read(t.Files.Resolve(name)) // The client has sent the text of one that cannot be read.
	return []byte(t.MaskerFor(name, string(whole)+"\n"+string(content)).Mask(string(content)))
}

// findInFile returns where attached text lies in its file. A client may have sent text that the file no longer has.
func (t *Turn) findInFile(name string, attached []byte) []seen.Record {
	if name == "" {
		return nil
	}
	path := t.Files.Resolve(name)
	content, err := t.Files.Read(path)
	text := workspace.Plain(string(attached))
	start := strings.Index(workspace.Plain(string(content)), text)
	if err != nil || start < 0 {
		return nil
	}
	return []seen.Record{seen.Parts(path, content, seen.Span{Start: start, End: start + len(text)})}
}

func (t *Turn) attachmentContent(attachment state.Attachment, named bool) ([]byte, error) {
	path := t.Files.Resolve(attachment.Path)
	if err := checkShown(t.Rules(), attachment.Path, named); err != nil {
		return nil, err
	}
	switch {
	case attachment.Data != "":
		return base64.StdEncoding.DecodeString(attachment.Data)
	case attachment.Text != "":
		return []byte(attachment.Text), nil
	}
	content, err := t.Files.Read(path)
	if err != nil || attachment.StartLine <= 0 {
		return content, err
	}
	lines := bytes.SplitAfter(content, []byte("\n"))
	end := min(max(attachment.StartLine, attachment.EndLine), len(lines))
	return bytes.Join(lines[min(attachment.StartLine-1, end):end], nil), nil
}
