package qr_test

import (
	"crypto/rand"
	"image"
	"image/draw"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/qr"
)

// screen draws lines black on white in the middle of a terminal, whose cells are not quite two squares.
func screen(lines []string, background image.Image) image.Image {
	const width, half = 9, 10
	picture := image.NewGray(image.Rect(0, 0, 80*width, 30*2*half))
	draw.Draw(picture, picture.Rect, background, image.Point{}, draw.Src)
	for row, line := range lines {
		for column, cell := range []rune(line) {
			for part, dark := range []string{"█▀", "█▄"} {
				ink := image.White
				if strings.ContainsRune(dark, cell) {
					ink = image.Black
				}
				at := image.Pt((column+5)*width, (2*(row+3)+part)*half)
				draw.Draw(picture, image.Rect(0, 0, width, half).Add(at), ink, image.Point{}, draw.Src)
			}
		}
	}
	return picture
}

func TestALinkFitsATerminalAndScans(t *testing.T) {
	for _, origin := range []string{"http://127.0.0.1:54321", "https://my-work-laptop.tail1a2b3c.ts.net:8443"} {
		assert.LessOrEqual(t, len(qr.Lines(origin+"/#link=agentls_link_"+rand.Text())), 21)
		link := origin + "/#link=agentls_link_N5XW4ZLTMVRXEZLUOR3W6MRTGQ"
		for _, background := range []image.Image{image.Black, image.White} {
			bitmap, err := gozxing.NewBinaryBitmapFromImage(screen(qr.Lines(link), background))
			require.NoError(t, err)
			read, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
			require.NoError(t, err)
			assert.Equal(t, link, read.GetText())
		}
	}
	assert.Empty(t, qr.Lines(strings.Repeat("x", 3000)))
}
