package redact

import (
	"strings"

	"agentls/internal/base/lazy"
	"agentls/internal/base/safetext"
)

// How much is kept of what a person's terminal showed.
const (
	shownHead = 2 << 10
	shownTail = 14 << 10
	// rawMargin is how many times more is looked at, since escape sequences may make up most of it.
	rawMargin = 8
)

// zshLineEnd matches what zsh prints after each command, which would seem to overwrite an unfinished last line.
var zshLineEnd = lazy.Regexp(`(?:\x1b\[[0-9;]*m)+[%#](?:\x1b\[[0-9;]*m)+ +\r \r`)

// linkRest matches the second row of a wrapped link, whose first has scrolled away or lies beside another pane.
// It is long enough for all that Links leaves, which is a link whose first row has under minPart of the secret.
var linkRest = lazy.Regexp(`(?m)((?:^|│) *[a-z_]{0,13}_|(?:^|│) *)[A-Z2-7]{19,26}\b`)

// Excerpt returns the start and the end of a terminal's output as plain text, without the web page's links. It cuts
// between words, so that no torn piece of a secret gets past Mask.
func Excerpt(output string) string {
	output = zshLineEnd().ReplaceAllString(shorten(output, rawMargin), "")
	output = linkRest().ReplaceAllStringFunc(LinksAndCodes(safetext.Printed(output)), maskRest)
	return strings.TrimRight(shorten(output, 1), " \n")
}

func maskRest(match string) string {
	if !looksRandom(match) {
		return match
	}
	return linkRest().ReplaceAllString(match, "${1}"+maskNamed(LinkName))
}

func shorten(text string, scale int) string {
	if len(text) <= scale*(shownHead+shownTail) {
		return text
	}
	const spaces, longestSecret = " \t\r\n", 512
	head, tail := text[:scale*shownHead], text[len(text)-scale*shownTail:]
	head = head[:max(strings.LastIndexAny(head, spaces), len(head)-longestSecret)]
	if i := strings.IndexAny(tail[:longestSecret], spaces); i >= 0 {
		tail = tail[i+1:]
	} else {
		tail = tail[longestSecret:]
	}
	return strings.ToValidUTF8(head+"\n[… output omitted …]\n"+tail, "")
}
