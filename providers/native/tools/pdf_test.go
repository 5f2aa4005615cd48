package tools_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// pdfOf returns a PDF with a line of text on each page. It is all ASCII, so it could pass for a text file.
func pdfOf(trailer string, pages ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids []string
	for _, text := range pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		stream := "BT /F 12 Tf 50 700 Td (" + text + ") Tj ET"
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(stream), stream))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(kids, " "))
	file, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const end = "trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
	return file + table + fmt.Sprintf(end, len(objects)+1, trailer, len(file))
}

func TestAPDFGivesItsText(t *testing.T) {
	testbed.Need(t, "pdftotext")
	bed := withDotenv(t)
	report := pdfOf("", "The key is "+dummyKey, "", "The end")
	bed.Write("report.pdf", report)
	bed.Write("large.pdf", pdfOf("/Padding("+strings.Repeat(" ", 17<<20)+")", "Large"))
	bed.Write("scan.pdf", pdfOf("", ""))
	bed.Write("cut.pdf", report[:40])
	zeros := strings.Repeat("00", 32)
	bed.Write("locked.pdf", pdfOf("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+zeros+">/U<"+zeros+">>>", "x"))
	bed.Write("pdf.go", `const mark = "%PDF-"`)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(report)) }))
	defer web.Close()

	read := func(path string) scripted.Call { return call("read", args{"path": path}) }
	told := inSteps(bed, state.ModeAuto,
		read("report.pdf"), call("read", args{"path": "report.pdf", "offset": 4, "limit": 2}), read("large.pdf"),
		read("scan.pdf"), read("cut.pdf"), read("locked.pdf"), read("pdf.go"), call("fetch", args{"url": web.URL}),
		call("write", args{"path": "report.pdf", "content": "text"}))

	for i, want := range []string{
		"1\t[page 1]\n2\tThe key is " + keyMask + "\n3\t[page 2 of the PDF has no text]\n4\t[page 3]\n5\tThe end\n",
		"4\t[page 3]\n5\tThe end\n", "2\tLarge\n",
		"may be a scan", "is damaged", "needs a password", "1\tconst mark", "[page 1]\nThe key is " + keyMask, "Error",
	} {
		assert.Contains(t, told[i], want)
	}
	assert.Equal(t, report, bed.Read("report.pdf"), "to read its text is not to have seen the file")
}

func TestAnAttachedPDFGivesItsText(t *testing.T) {
	testbed.Need(t, "pdftotext")
	bed := withDotenv(t)
	bed.Write("report.pdf", pdfOf("", "The key is "+dummyKey))
	model := bed.Model(scripted.List(scripted.Say("done")))
	session := bed.Editor("--standalone").NewSession(api.NewParams{})
	pasted := state.Attachment{Kind: state.AttachmentFile, Data: base64.StdEncoding.EncodeToString([]byte(pdfOf("", "Pasted")))}
	session.AwaitIdle(testbed.Call(session.Editor, api.ChatSend,
		api.SendParams{SessionID: session.ID, Text: "see @report.pdf", Attachments: []state.Attachment{pasted}}).ItemID)

	sent := model.Requests()[0].Messages[0].Text
	assert.Contains(t, sent, "[page 1]\nPasted\n")
	assert.Contains(t, sent, "Attached report.pdf:\n```\n[page 1]\nThe key is "+keyMask)
	assert.NotContains(t, sent, "%PDF")
}

func TestAPDFWithoutAGoodProgram(t *testing.T) {
	for want, c := range map[string]struct {
		script   string
		inFolder bool
	}{
		"pdftotext is not installed":        {},
		"lies in the working folder":        {script: "echo ran", inFolder: true},
		"pdftotext gave up":                 {script: "kill -SEGV $$"},
		"too large or too slow":             {script: "while :; do printf %99999s; done"},
		"For later pages, run pdftotext -l": {script: `printf 'one\f'; while :; do printf %99999s; done`},
	} {
		t.Run(want, func(t *testing.T) {
			bed, bin := testbed.New(t), t.TempDir()
			if c.inFolder {
				bin = bed.Dir
			}
			if c.script != "" {
				require.NoError(t, os.WriteFile(filepath.Join(bin, "pdftotext"), []byte("#!/bin/sh\n"+c.script), 0o700))
			}
			bed.Setenv("PATH", bin)
			bed.Write("a.pdf", pdfOf("", "x"))
			told := inSteps(bed, state.ModeAsk, call("read", args{"path": "a.pdf"}))
			assert.Contains(t, told[0], want)
			assert.NotContains(t, told[0], "%PDF")
		})
	}
}
