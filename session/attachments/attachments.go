// Package attachments turns the files and images that go with a prompt into a message for the model.
package attachments

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"agentls/internal/base/safetext"
	"agentls/session/history"
	"agentls/session/masks"
	"agentls/session/pdf"
	"agentls/session/picture"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxText is how much of a file goes along with a prompt. The agent can read the rest.
const maxText = 100 << 10

// Prompt is a prompt in the folder of its masks.
type Prompt struct {
	Text        string
	Attachments []state.Attachment
	// Typed tells that a person wrote the text in a composer. A program's text may be anyone's.
	Typed bool
	Masks masks.Masks
	PDFs  pdf.Reader
}

// Attach adds the attached and the mentioned images to a message, and returns the files as paragraphs
// for its text. What cannot be attached gets a paragraph that says why, which is among the failures too.
func (p Prompt) Attach(ctx context.Context, message *history.Message) (paragraphs, failures []string) {
	for _, attachment := range slices.Concat(p.Attachments, p.Mentions()) {
		attachment.Path = p.locate(attachment.Path)
		text, err := p.attach(ctx, attachment, message)
		if err != nil {
			text = fmt.Sprintf("%s is not attached: %v", nameOf(attachment), err)
			failures = append(failures, text)
		}
		if text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	return paragraphs, failures
}

// nameOf names a range with its file, since other parts of that file may be attached.
func nameOf(attachment state.Attachment) string {
	name := cmp.Or(attachment.Path, "What was pasted")
	if attachment.Path != "" && attachment.StartLine > 0 {
		name += fmt.Sprintf(":%d", attachment.StartLine)
		if attachment.EndLine > attachment.StartLine {
			name += fmt.Sprintf("-%d", attachment.EndLine)
		}
	}
	return name
}

func (p Prompt) attach(ctx context.Context, attachment state.Attachment, message *history.Message) (string, error) {
	content, err := p.content(ctx, attachment)
	isBinary := attachment.Kind == state.AttachmentImage || bytes.IndexByte(content, 0) >= 0
	switch {
	case err != nil:
		return "", err
	case isBinary && picture.Is(content):
		return attachImage(content, message)
	case isBinary:
		return "", errors.New("it is neither text, a PDF nor a PNG, JPEG, GIF or WebP image")
	case attachment.StartLine > 0 && attachment.Text+attachment.Data == "":
		if content, err = cutToLines(content, &attachment); err != nil {
			return "", err
		}
	}

	files := p.Masks.Files
	label := "Attached"
	if attachment.Path != "" {
		label += " " + files.Display(files.Resolve(attachment.Path))
	}
	if attachment.StartLine > 0 {
		label += fmt.Sprintf(", lines %d-%d", attachment.StartLine, max(attachment.StartLine, attachment.EndLine))
	}
	text := p.mask(attachment, string(content))
	if len(text) > maxText {
		label += fmt.Sprintf(" (the first %d of %d bytes)", maxText, len(text))
		text = text[:maxText]
	}
	message.Seen = append(message.Seen, p.findInFile(attachment.Path, text)...)
	text = strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD")
	return label + ":\n" + safetext.Fenced("", strings.ReplaceAll(text, "\r\n", "\n")), nil
}

func attachImage(content []byte, message *history.Message) (string, error) {
	image, scaled, err := picture.Fit(content)
	if err != nil {
		return "", err
	}
	message.Images = append(message.Images, image)
	if scaled == "" {
		return "", nil
	}
	return fmt.Sprintf("Image %d is attached. %s", len(message.Images), scaled), nil
}

// content returns what is attached, and of a PDF its text.
func (p Prompt) content(ctx context.Context, attachment state.Attachment) ([]byte, error) {
	content, err := p.raw(attachment)
	var text string
	switch {
	case pdf.Is(attachment.Path, content):
		text, err = p.PDFs.Content(ctx, content)
	case errors.Is(err, workspace.ErrTooLarge) && pdf.Named(attachment.Path):
		text, err = p.PDFs.File(ctx, p.Masks.Files.Resolve(attachment.Path))
	default:
		return content, err
	}
	return []byte(text), err
}

func (p Prompt) raw(attachment state.Attachment) ([]byte, error) {
	if err := p.Masks.CheckShown(attachment.Path, p.names(attachment.Path)); err != nil {
		return nil, err
	}
	switch {
	case attachment.Data != "":
		return base64.StdEncoding.DecodeString(attachment.Data)
	case attachment.Text != "":
		return []byte(attachment.Text), nil
	case p.isFolder(attachment.Path):
		return p.list(p.Masks.Files.Resolve(attachment.Path))
	}
	content, err := p.read(attachment.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, p.missing(attachment.Path)
	}
	return content, err
}

func (p Prompt) read(name string) ([]byte, error) {
	return p.Masks.Files.Read(p.Masks.Files.Resolve(name))
}

// mask looks at the whole file too, since a selection may hold a value without its name, or the middle of a key.
func (p Prompt) mask(attachment state.Attachment, text string) string {
	name := attachment.Path
	if name == "" {
		return p.Masks.Mask(text)
	}
	whole, _ := p.read(name) // If it cannot be read, the client's text is all there is.
	masker := p.Masks.MaskerFor(name, string(whole)+"\n"+text)
	if attachment.StartLine > 0 {
		alone, _ := cutToLines(whole, &attachment) // Lines that the file lacks hide nothing.
		inFile, _ := cutToLines([]byte(masker.Mask(string(whole))), &attachment)
		if string(inFile) != masker.Mask(string(alone)) {
			return string(inFile)
		}
	}
	return masker.Mask(text)
}

// findInFile returns where attached text lies in its file. A client may have sent text that the file no longer has.
func (p Prompt) findInFile(name, attached string) []seen.Record {
	if name == "" {
		return nil
	}
	content, err := p.read(name)
	text := workspace.Plain(attached)
	start := strings.Index(workspace.Plain(string(content)), text)
	if err != nil || start < 0 {
		return nil
	}
	span := seen.Span{Start: start, End: start + len(text)}
	return []seen.Record{seen.Parts(p.Masks.Files.Resolve(name), content, span)}
}
