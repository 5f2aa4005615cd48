package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"

	"agentls/session/history"
)

func asPNG(t testing.TB, source image.Image) []byte {
	var out bytes.Buffer
	require.NoError(t, png.Encode(&out, source))
	return out.Bytes()
}

func blank(t testing.TB, width, height int) []byte {
	return asPNG(t, image.NewGray(image.Rect(0, 0, width, height)))
}

func decode(t *testing.T, fitted history.Image) image.Image {
	content, err := base64.StdEncoding.DecodeString(fitted.Data)
	require.NoError(t, err)
	decoded, format, err := image.Decode(bytes.NewReader(content))
	require.NoError(t, err)
	assert.Equal(t, "image/"+format, fitted.MimeType)
	return decoded
}

func TestASmallImageKeepsItsBytes(t *testing.T) {
	content := blank(t, 2000, 10)
	fitted, note, err := Fit(content)
	require.NoError(t, err)
	assert.Equal(t, encoded("image/png", content), fitted)
	assert.Empty(t, note)
}

func TestAWrongChecksumOfAnOptionalChunkIsNoDamage(t *testing.T) {
	content := blank(t, 2, 2)
	fitted, _, err := Fit(slices.Concat(content[:33], []byte("\x00\x00\x00\x01iCCPx0000"), content[33:]))
	require.NoError(t, err)
	assert.Equal(t, encoded("image/png", content), fitted)
}

func TestALongSideIsScaled(t *testing.T) {
	for stored, want := range map[image.Point]image.Point{{8001, 400}: {2000, 100}, {1, 9000}: {1, 2000}} {
		fitted, note, err := Fit(blank(t, stored.X, stored.Y))
		require.NoError(t, err)
		assert.Equal(t, want, decode(t, fitted).Bounds().Size())
		assert.Equal(t, "image/png", fitted.MimeType)
		assert.Contains(t, note, "It is scaled from")
	}
}

func TestManyBytesBecomeAJPEGOnWhite(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 700, 700))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix[len(noise.Pix)/2:])
	fitted, _, err := Fit(asPNG(t, noise))
	require.NoError(t, err)
	assert.Equal(t, "image/jpeg", fitted.MimeType)
	assert.False(t, oversized(fitted))
	assert.Equal(t, color.Gray{Y: 255}, color.GrayModel.Convert(decode(t, fitted).At(5, 5)))
}

func TestAGIFOrWebPBecomesAPNG(t *testing.T) {
	var asGIF bytes.Buffer
	require.NoError(t, gif.Encode(&asGIF, image.NewGray(image.Rect(0, 0, 1, 1)), nil))
	const asWebP = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	for _, content := range [][]byte{asGIF.Bytes(), []byte(asWebP)} {
		require.True(t, Is(content))
		fitted, _, err := Fit(content)
		require.NoError(t, err)
		assert.Equal(t, "image/png", fitted.MimeType)
		assert.Equal(t, image.Pt(1, 1), decode(t, fitted).Bounds().Size())
	}
}

// photo is a JPEG of 64×32 whose first stored corner is white.
func photo(t testing.TB, orientation byte) []byte {
	source := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(source, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	var out bytes.Buffer
	require.NoError(t, jpeg.Encode(&out, source, nil))
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
		string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Insert(out.Bytes(), 2, []byte(exif)...)
}

func TestAPhotoIsSetUpright(t *testing.T) {
	// EXIF defines each orientation by where the first row and the first column are seen.
	for orientation, corner := range map[byte]image.Point{
		1: {4, 4}, 2: {60, 4}, 3: {60, 28}, 4: {4, 28}, 5: {4, 4}, 6: {28, 4}, 7: {28, 60}, 8: {4, 60},
	} {
		fitted, note, err := Fit(photo(t, orientation))
		require.NoError(t, err)
		assert.Empty(t, note)
		seen := decode(t, fitted)
		assert.Equal(t, orientation >= 5, seen.Bounds().Dx() == 32, orientation)
		light, _, _, _ := seen.At(corner.X, corner.Y).RGBA()
		assert.Greater(t, light, uint32(0xf000), orientation)
	}
}

func TestWhatCannotBeDecodedIsRefused(t *testing.T) {
	whole := blank(t, 100, 100)
	bomb := slices.Clone(whole)
	binary.BigEndian.PutUint32(bomb[16:], 50_000)
	binary.BigEndian.PutUint32(bomb[20:], 50_000)
	binary.BigEndian.PutUint32(bomb[29:], crc32.ChecksumIEEE(bomb[12:29]))
	for cause, content := range map[string][]byte{"50000×50000 pixels, too many": bomb, "damaged": whole[:len(whole)-20]} {
		_, _, err := Fit(content)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzFit(f *testing.F) {
	f.Add(photo(f, 6))
	f.Add(blank(f, 3, 3))
	f.Fuzz(func(t *testing.T, content []byte) {
		if fitted, _, err := Fit(content); err == nil {
			assert.False(t, oversized(fitted))
		}
	})
}
