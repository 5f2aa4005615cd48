package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/history"
	"agentls/session/pdf"
	"agentls/session/picture"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

const defaultLines = 2000

const (
	maskNote = "Each [secret: …] stands for a secret that you are not shown. " +
		"The file has the real value, and programs get that."
	unsavedNote = "This text is from the user's editor. It is not saved, so commands see another."
)

func readTool() Tool {
	return define[readArgs](Tool{
		Name: "read", Kind: state.ToolRead, Parallel: true,
		Description: "Read a text file or PDF, look at an image (PNG, JPEG, GIF, WebP) or list a folder. " +
			"Each line comes after its number and a tab, which are not part of the file. " +
			"You see the user's unsaved changes too.",
		Schema: []byte(`{"type":"object","required":["path"],"properties":{
			"path":{"type":"string"},
			"offset":{"type":"integer","description":"The first line, from 1."},
			"limit":{"type":"integer","description":"How many lines. Default 2000."},
			"column":{"type":"integer","description":"The byte to start at, in a line too long for one read."}}}`),
	})
}

type readArgs struct {
	Path                  string
	Offset, Limit, Column int
}

func (a readArgs) title(c Call) string { return c.display(c.existing(a.Path)) }

func (a readArgs) run(ctx context.Context, c Call) (Result, error) {
	if a.Offset < 0 || a.Limit < 0 || a.Column < 0 {
		return Result{}, errors.New("offset, limit and column cannot be negative")
	}
	a.Path = c.existing(a.Path)
	path := c.resolve(a.Path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return a.list(ctx, c)
	}
	consent, err := c.authorizeRead(ctx, a.Path)
	if err != nil {
		return Result{}, err
	}
	content, err := c.Turn.Files.ReadText(path)
	at := state.Location{Path: c.Turn.Files.Display(path), Line: a.Offset}
	result := Result{Note: userNote(consent), locations: []state.Location{at}}
	if c.Turn.Files.Unsaved(path) {
		result.Note = paragraphs(unsavedNote, result.Note)
	}
	tooLarge := errors.Is(err, workspace.ErrTooLarge)
	switch {
	case pdf.Is(path, content), tooLarge && pdf.Named(path):
		return a.withPDF(ctx, c, result)
	case err != nil && picture.Is(content):
		return withImage(result, content)
	case tooLarge:
		return Result{}, fmt.Errorf("%w; look at parts of it with shell", err)
	case err != nil:
		return Result{}, c.withNearNames(a.Path, err)
	}
	c.prepareForEdit(path)
	return a.withText(c, result, content)
}

func (a readArgs) withText(c Call, result Result, content []byte) (Result, error) {
	// Mask before cutting. A model that has seen masked text has not seen the file, so it may not replace it whole.
	if shown := c.masker(a.Path, content).Mask(string(content)); shown != string(content) {
		content = []byte(shown)
		result.Note = paragraphs(maskNote, result.Note)
	}
	return a.withLines(result, c.resolve(a.Path), content)
}

func (a readArgs) withPDF(ctx context.Context, c Call, result Result) (Result, error) {
	path := c.resolve(a.Path)
	text, err := c.pdfReader().File(ctx, path)
	if err != nil {
		return Result{}, c.Turn.Files.Explain("read", path, err)
	}
	result.locations[0].Line = 0
	result, err = a.withText(c, result, []byte(text))
	result.seen = nil // This text is not what the file holds.
	return result, err
}

func (c Call) pdfReader() pdf.Reader {
	return pdf.Reader{Runner: c.Turn.Shell.Runner, Config: c.Turn.Config}
}

func withImage(result Result, content []byte) (Result, error) {
	image, scaled, err := picture.Fit(content)
	if err != nil {
		return Result{}, err
	}
	result.Images = []history.Image{image}
	result.summary = "image"
	result.Note = paragraphs(strings.TrimSpace("The image is attached. "+scaled), result.Note)
	return result, nil
}

func (a readArgs) withLines(result Result, path string, content []byte) (Result, error) {
	first := max(a.Offset, 1)
	lines, total := pickLines(workspace.Plain(string(content)), first, cmp.Or(a.Limit, defaultLines))
	result.summary = english.Plural(total, "line", "")
	switch {
	case total == 0:
		result.Note = paragraphs("The file is empty.", result.Note)
		return result, nil
	case len(lines) == 0:
		return Result{}, fmt.Errorf("offset %d is past the end; the file has %s", first, result.summary)
	case a.Column > len(lines[0].text)+1:
		size := len(lines[0].text)
		return Result{}, fmt.Errorf("column %d is past the end; line %d has %d bytes", a.Column, first, size)
	}
	var shown listing
	if a.Limit == 1 || a.Column > 0 {
		shown.addAlone(lines[0], max(a.Column, 1)-1)
	} else {
		shown.addAll(lines)
	}
	result.Text = shown.text.String()
	result.seen = []seen.Record{seen.Parts(path, content, shown.spans...)}
	last := first + shown.lines - 1
	if shown.lines < total {
		result.summary = fmt.Sprintf("lines %d-%d of %d", first, last, total)
	}
	if last < total {
		goOn := fmt.Sprintf("These are %s. Go on with offset %d.", result.summary, last+1)
		result.Note = paragraphs(goOn, result.Note)
	}
	result.Note = paragraphs(shown.note, result.Note)
	return result, nil
}
