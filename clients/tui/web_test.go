//go:build unix

package tui_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/qr"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestWebShowsALinkThatIsGoneOnceClosed(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Model(scripted.List())
	bed.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	for _, opener := range []string{"xdg-open", "open"} {
		bed.Write("bin/"+opener, "#!/bin/sh\nprintf %s \"$1\" > "+bed.Path("opened")+"; exit 3")
		require.NoError(t, os.Chmod(bed.Path("bin/"+opener), 0o700))
	}
	bed.Setenv("PATH", bed.Path("bin")+string(filepath.ListSeparator)+bed.Env.Get("PATH"))
	w := open(t, bed.Command(), 80, 24)
	w.await(" mode")
	w.press("/web ", enter)
	w.await("lets one browser in", "c copy")
	link := regexp.MustCompile(`http://\S+#link=\w+`).FindString(w.screen())
	require.NotEmpty(t, link, w.screen())
	for _, line := range qr.Lines(link) {
		assert.Contains(t, w.screen(), strings.TrimRight(line, " "))
		assert.Contains(t, w.bytes(), qr.OnWhite(line))
	}

	w.press("c")
	w.awaitBytes(ansi.SetSystemClipboard(link))
	w.press("o")
	w.await("cannot open a browser")
	assert.Equal(t, link, bed.Read("opened"))
	w.press("n")
	w.awaitGone(link)
	w.resize(30, 24)
	w.await("scroll")
	w.press("q")
	w.await(" mode")
	assert.NotContains(t, w.text(), "link")
	assert.NotContains(t, w.text(), "▀")
}
