package redact_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/qr"
	"agentls/internal/base/redact"
)

const (
	linkSecret = "N5XW4ZLTMVRXEZLUOR3W6MRTGQ"
	link       = "http://127.0.0.1:4567/#link=agentls_link_" + linkSecret
)

func rowsOf(text string, width int) (rows []string) {
	for row := range slices.Chunk([]rune(text), width) {
		rows = append(rows, string(row))
	}
	return rows
}

// hidden counts the secret's characters that a text lacks. No other part of these tests' texts is in upper case.
func hidden(text string) int {
	text = strings.NewReplacer("127.0.0.1", "", "4567", "").Replace(strings.ReplaceAll(text, "\n", ""))
	return len(linkSecret) - len(strings.Map(func(r rune) rune {
		if strings.ContainsRune(linkSecret, r) {
			return r
		}
		return -1
	}, text))
}

func TestLinksAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"see " + link + ".":                         "see http://127.0.0.1:4567/#link=[secret: agentls link].",
		`{"c":"agentls_device_` + linkSecret + `"}`: `{"c":"[secret: agentls device]"}`,
		"agentls_link_" + linkSecret[:25]:           "[secret: agentls link]", // After one Backspace.
		"agentls_link_" + linkSecret + "\nNEXT":     "[secret: agentls link]\nNEXT",
	} {
		assert.Equal(t, want, redact.Links(text))
	}
	for _, text := range []string{"", "_", "agentls_link_SECRET", `prefix = "agentls_link_"`, "other_link_" + linkSecret} {
		assert.Equal(t, text, redact.LinksAndCodes(text))
	}
}

func TestAWrappedLinkIsMaskedAtEveryWidth(t *testing.T) {
	for width := 1; width < len(link); width++ {
		for _, between := range []string{"\n", "\r\n", " \n  ", "│\n│"} {
			text := strings.Join(rowsOf(link, width), between)
			masked := redact.Links(text)
			before, after, found := strings.Cut(masked, "[secret: agentls link]")
			assert.True(t, found && strings.HasPrefix(text, before), masked)
			assert.Empty(t, strings.TrimSpace(after), masked)
			assert.Equal(t, strings.Count(text, "\n"), strings.Count(masked, "\n"))
			assert.Equal(t, masked, redact.Links(masked))
		}
	}
}

func TestATerminalGivesNoTornLinkAway(t *testing.T) {
	for width := 35; width < len(link); width++ {
		rows := rowsOf(link, width)
		for name, text := range map[string]string{
			"scrolled away":    rows[1] + "\n$ ",
			"in the left pane": rows[0] + "│other\n" + rows[1] + "  │pane",
			"in the right one": "other│" + rows[0] + "\npane │" + rows[1],
		} {
			assert.GreaterOrEqual(t, hidden(redact.Excerpt(text)), 8, "%s at %d columns", name, width)
		}
	}
}

func TestALinksCodeIsMasked(t *testing.T) {
	lines := qr.Lines(link)
	code := strings.Join(lines, "\n")
	var coloured strings.Builder
	for _, line := range lines {
		coloured.WriteString(qr.OnWhite(line) + "\r\n")
	}
	for name, masked := range map[string]string{
		"beside its link":   redact.Links(code + "\n" + link),
		"alone":             redact.LinksAndCodes(code),
		"without its start": redact.LinksAndCodes(strings.Join(lines[2:], "\n")),
		"in a terminal":     redact.Excerpt(coloured.String()),
	} {
		assert.Contains(t, masked, "[secret: QR code]", name)
		assert.False(t, strings.ContainsAny(masked, "█▀▄"), name)
	}
	assert.Equal(t, code, redact.Links(code), "a file may have any other code")
	assert.Equal(t, "██████████ 50%", redact.Excerpt("██████████ 50%"))
}

func TestInnocentTextStays(t *testing.T) {
	const bars = "██████████ 50%\n████      ██ 9 MB"
	const banner = "▄▀█ █▀▀ █▀▀ █▄ █\n█▀█ █▄█ ██▄ █ ▀█"
	for _, text := range []string{
		"PYTHONDONTWRITEBYTECODE=1 pytest", "ACGTACGTACGTACGTACGTAC", "│ XXXXXXXXXXXXXXXXXXXXXX │",
		"23456723456723456723", bars, banner,
	} {
		assert.Equal(t, text, redact.Excerpt(text))
	}

	code := strings.Join(qr.Lines(link), "\n")
	masked := redact.LinksAndCodes(code)
	around := func(code string) string { return banner + "\nScan this:\n" + code + "\n" + bars }
	assert.Equal(t, around(masked), redact.LinksAndCodes(around(code)))
}

func TestTheRestOfEveryNewLinkIsKnown(t *testing.T) {
	for range 1000 {
		secret := redact.NewLinkSecret()
		assert.Equal(t, "[secret: agentls link]", redact.Excerpt(secret[len(secret)-19:]))
	}
}

func TestAStreamedLinkIsMaskedHoweverItIsCut(t *testing.T) {
	const text = "é " + link + " and agentls_link_ is its start"
	for size := 1; size <= len(text); size++ {
		var shown, held string
		for _, piece := range rowsOf(text, size) {
			if held += piece; !redact.EndsInLink(shown, held) {
				shown, held = shown+redact.Piece(shown, held), ""
			}
		}
		assert.Regexp(t, `^é http://\S+#link=[a-z_]*\[secret: agentls link\] and agentls_link_ is its start$`, shown)
	}
}

// Each key in a large draft pays this, and so does all output.
func BenchmarkLinksInSourceCode(b *testing.B) {
	source := strings.Repeat("some_snake_case = other_thing_here(a_b, c_d)\n", 23000)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		redact.LinksAndCodes(source)
	}
}
