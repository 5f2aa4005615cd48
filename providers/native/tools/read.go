package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	defaultLines = 2000
	maxLine      = 2000
	// MaxImage is the size of the largest image for a model. It counts base64, as the strictest provider does.
	MaxImage = 5 << 20
)

func readTool() Tool {
	return define[readArgs](Tool{
		Name: "read", Kind: state.ToolRead, Parallel: true,
		Description: "Read a text file, or look at an image (PNG, JPEG, GIF, WebP). Each line comes after its number and a tab, " +
			"which are not part of the file. A long file comes in parts. You see the user's unsaved changes too. To list a folder, use glob.",
		Schema: []byte(`{"type":"object","required":["path"],"properties":{
			"path":{"type":"string","description":"From the working folder, or absolute."},
			"offset":{"type":"integer","description":"The first line to read, counting from 1."},
			"limit":{"type":"integer","description":"How many lines to read. The default is 2000."}}}`),
	})
}

type readArgs struct {
	Path          string
	Offset, Limit int
}

func (a readArgs) title(c Call) string { return c.display(a.Path) }

func (a readArgs) run(ctx context.Context, c Call) (Result, error) {
	if a.Offset < 0 || a.Limit < 0 {
		return Result{}, errors.New("offset and limit cannot be negative")
	}
	path := c.resolve(a.Path)
	consent, err := c.Authorize(ctx, c.request(policy.Read, a.Path))
	if err != nil {
		return Result{}, err
	}
	content, err := c.Turn.Files.ReadText(path)
	result := Result{Note: userNote(consent), locations: []state.Location{{Path: c.Turn.Files.Display(path), Line: a.Offset}}}
	if c.Turn.Files.Unsaved(path) {
		c.Turn.Files.MarkSeen(path, content)
		result.Note = paragraphs("This text is from the user's editor. It is not saved, so commands see another.", result.Note)
	}
	switch image := session.AsImage(content); {
	case err != nil && image != nil:
		return withImage(result, *image)
	case errors.Is(err, workspace.ErrTooLarge):
		return Result{}, fmt.Errorf("%w; look at parts of it with shell", err)
	case err != nil:
		return Result{}, err
	}
	return a.withLines(result, workspace.Plain(string(content)))
}

func withImage(result Result, image session.Image) (Result, error) {
	if len(image.Data) > MaxImage {
		return Result{}, fmt.Errorf("the image is over %d MiB in base64; scale a copy down first", MaxImage>>20)
	}
	result.Images = []session.Image{image}
	result.summary, result.Note = "image", paragraphs("The image is attached.", result.Note)
	return result, nil
}

func (a readArgs) withLines(result Result, text string) (Result, error) {
	first, limit := max(a.Offset, 1), cmp.Or(a.Limit, defaultLines)
	var out strings.Builder
	total, shown := 0, 0
	for line := range strings.Lines(text) {
		if total++; total >= first && shown < limit && out.Len() < maxOutput-2*maxLine {
			fmt.Fprintf(&out, "%d\t%s\n", total, clip(strings.TrimSuffix(line, "\n"), maxLine))
			shown++
		}
	}
	last := first + shown - 1
	result.Text, result.summary = out.String(), english.Plural(total, "line", "")
	switch {
	case total == 0:
		result.Note = paragraphs("The file is empty.", result.Note)
	case shown == 0:
		return Result{}, fmt.Errorf("offset %d is past the end; the file has %s", first, result.summary)
	case shown < total:
		result.summary = fmt.Sprintf("lines %d-%d of %d", first, last, total)
	}
	if last < total {
		result.Note = paragraphs(fmt.Sprintf("These are %s. Go on with offset %d.", result.summary, last+1), result.Note)
	}
	return result, nil
}
