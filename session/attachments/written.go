package attachments

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/state"
)

const (
	imageEnding = `\.(?:png|jpe?g|gif|webp)`
	// punctuation is what a sentence may put straight after a name.
	punctuation = ".,;:!?)]}>*'\"`…”’"
)

var (
	// mentionPattern finds @path, @"a path" and the bare path of an image. A terminal types the path of a dropped
	// file in quotes, or with a backslash before each space.
	mentionPattern = lazy.Regexp(`(?i)(?:^|[\s(\[（，、])(?:@"([^"\n]+)"([:#][L\d–-]+)?|@((?:\\ |[^\s，。、；：！？）])+)|` +
		`['"]([^'"\n]+` + imageEnding + `)['"]|((?:\\ |\S)+` + imageEnding + `)\b)`)
	// linesPattern splits off :2, :2-3, a compiler's :2:7, and the #L2-L3 of a link.
	linesPattern = lazy.Regexp(`(?i)^(.+?)[:#]L?(\d{1,9})(?::\d+|[-–]L?(\d{1,9}))?$`)
	// restOfName finds the further words of a name that has spaces and no quotes.
	restOfName = lazy.Regexp(`^(?: [^\s@]{1,80}){0,5}? [^\s@]{0,80}\.\w\S{0,40}`)
)

// extensions tell a missing file from a person, a package or a decorator, such as @ada.king or @app.route.
var extensions = strings.Fields(`bash bat c cc cfg cjs clj conf cpp cs css csv dart env erl ex exs gif go gradle h hpp
	hs htm html ini ipynb java jpeg jpg js json jsonl jsx kt lock log lua md mdx mjs mk ml nix pdf php pl png proto ps1
	py rb rs rst scala scss sh sql svelte svg swift tex tf toml ts tsv tsx txt vim vue webp xml yaml yml zig zsh`)

// A mention is a place in a prompt that may name a file.
type mention struct {
	// readings are what it may mean, the most literal first.
	readings []state.Attachment
	// meant is what it stands for if no reading exists. It is empty if that need be no file.
	meant state.Attachment
}

func findMentions(text string) (all []mention) {
	for _, at := range mentionPattern().FindAllStringSubmatchIndex(text, Max) {
		part := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		var m mention
		switch word := unescape(part(3)); {
		case part(1) != "":
			m.read(part(1) + part(2))
			m.meant = m.readings[len(m.readings)-1]
		case word != "":
			m.read(word)
			m.read(strings.TrimSuffix(strings.TrimRight(word, punctuation), "'s"))
			if !strings.ContainsAny(word, "(=") { // That would be a decorator with arguments.
				m.meant = m.readings[len(m.readings)-1]
			}
			if rest := restOfName().FindString(text[at[1]:]); rest != "" {
				m.read(strings.TrimRight(word+rest, punctuation))
			}
		default:
			m.read(part(4) + unescape(strings.TrimLeft(part(5), `'"`)))
		}
		all = append(all, m)
	}
	return all
}

// read adds a text as a whole name, since one may hold a colon, and then as a name with lines.
func (m *mention) read(written string) {
	m.readings = append(m.readings, state.Attachment{Kind: state.AttachmentFile, Path: written})
	if match := linesPattern().FindStringSubmatch(written); match != nil {
		first, _ := strconv.Atoi(match[2]) // The pattern has checked both.
		last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
		m.readings = append(m.readings, state.Attachment{
			Kind: state.AttachmentSelection, Path: match[1],
			StartLine: max(min(first, last), 1), EndLine: max(first, last, 1),
		})
	}
}

func unescape(word string) string { return strings.ReplaceAll(word, `\ `, " ") }

func hasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}
