package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/pdf"
	"agentls/session/policy"
	"agentls/session/replace"
	"agentls/session/secret"
	"agentls/session/seen"
)

// maxNearLine bounds, in bytes, each of the lines that a miss shows.
const maxNearLine = 500

// errTornSecret is for an edit that would spoil a secret, whose pieces would then escape their mask.
var errTornSecret = errors.New("the edit would cut into a secret; quote more of the line, with the secret's mask")

// readToEdit returns a file in which the model wants to find text that it quotes.
func (c Call) readToEdit(ctx context.Context, name string) ([]byte, error) {
	// Whether old text matches tells what a file holds, so a rule against reading counts too.
	for _, kind := range []policy.Kind{policy.Edit, policy.Read} {
		if err := c.refuseIfDenied(ctx, kind, name); err != nil {
			return nil, err
		}
	}
	content, err := c.Turn.Files.ReadText(c.resolve(name))
	if err != nil {
		return nil, err
	}
	return content, c.askIfSecret(ctx, name)
}

// rework changes a file's content by text that the model quotes. That may hold masks, since the model copies lines as
// it saw them. The note tells it of text that it did not quote exactly.
func (c Call) rework(
	name string, content []byte, quoted []string, change func(string) (replace.Outcome, error),
) (after []byte, note string, err error) {
	if pdf.Is(name, content) { // The model has seen its text, and a miss would show raw bytes.
		return nil, "", errors.New("it is a PDF, whose text cannot be edited; change what it was made from")
	}
	masker, text := c.masker(name, content), string(content)
	quotesMask := slices.ContainsFunc(quoted, secret.MayHoldMask)
	if quotesMask {
		text = masker.Mask(text)
	}
	outcome, err := change(text)
	if miss, ok := errors.AsType[replace.Miss](err); ok && c.mayShow(name) {
		err = fmt.Errorf("%w%s", err, nearestLines(replace.NewText(name, masker.Mask(text)), miss))
	}
	if err != nil {
		return nil, "", err
	}
	if quotesMask {
		outcome.Content = masker.Restore(string(content), outcome.Content)
	} else if masker.Count(strings.Join(quoted, "\n")) == 0 && masker.Count(outcome.Content) < masker.Count(text) {
		return nil, "", errTornSecret
	}
	return []byte(outcome.Content), looseNote(c.display(name), outcome.Loose), nil
}

// mayShow reports whether the model could read a file unasked, or has been allowed to.
func (c Call) mayShow(name string) bool {
	path, rules := c.resolve(name), c.Turn.Rules()
	asks := func(action policy.Action) bool { return rules.Judge(action).Decision != policy.Allow }
	isRead := func(record seen.Record) bool { return record.Path == path && len(record.Spans) > 0 }
	return !slices.ContainsFunc(c.request(policy.Read, name).Actions, asks) ||
		slices.ContainsFunc(known(c.Turn.History()), isRead)
}

func nearestLines(text *replace.Text, miss replace.Miss) string {
	start, end := text.Nearest(miss)
	if start == end {
		return ""
	}
	var listed strings.Builder
	listed.WriteString(". The nearest lines are:")
	for i := start; i < end; i++ {
		fmt.Fprintf(&listed, "\n%d\t%s", i+1, clip(text.Lines[i], maxNearLine))
	}
	return listed.String()
}

func looseNote(file string, lines []int) string {
	if len(lines) == 0 {
		return ""
	}
	var numbers []string
	for _, line := range lines {
		numbers = append(numbers, strconv.Itoa(line))
	}
	return fmt.Sprintf("Your text differed from %s of %s in white space, quotes or line numbers. "+
		"The change was made in the file's own style.",
		english.PluralWord(len(lines), "line", "")+" "+english.WordSeries(numbers, "and"), file)
}
