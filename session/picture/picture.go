// Package picture makes images that every provider takes, and keeps a history from filling up with them.
//
// One size serves all providers, so an image is scaled once and stays good when the model changes.
package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // Its decoder.
	"image/jpeg"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // Its decoder.

	"agentls/session/history"
)

const (
	// maxSide is Anthropic's limit in a request with over 20 images. Models see little more than this anyway.
	maxSide = 2000
	// maxBytes is far below any provider's limit, because an image is sent again at every step.
	maxBytes = 512 << 10
	// maxEncoded is maxBytes in base64.
	maxEncoded = (maxBytes + 2) / 3 * 4

	// A small file can hold a huge image. These bound what is decoded.
	maxMemory     = 256 << 20
	maxSourceSide = 1 << 16

	// These are the only formats that all take. Gemini takes no GIF, and llama.cpp no WebP.
	pngType, jpegType = "image/png", "image/jpeg"
)

// decoding lets one image be decoded at a time, so that maxMemory holds for the whole process.
var decoding sync.Mutex

// Is reports whether content starts as an image of a kind that Fit reads.
func Is(content []byte) bool {
	return slices.Contains([]string{pngType, jpegType, "image/gif", "image/webp"}, http.DetectContentType(content))
}

// Fit returns an image upright and within every provider's limits. One that is so already keeps its bytes.
// The note tells a model if the image was scaled, since that changes its coordinates.
func Fit(content []byte) (_ history.Image, note string, _ error) {
	content = withoutBadExtras(content)
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return history.Image{}, "", unreadable(err)
	}
	header := readHeader(content, format)
	if max(config.Width, config.Height) > maxSourceSide || memory(config, header) > maxMemory {
		return history.Image{}, "", fmt.Errorf(
			"the image has %d×%d pixels, too many to scale; crop or scale a copy first", config.Width, config.Height)
	}
	decoding.Lock()
	defer decoding.Unlock()
	// Even one that needs no scaling is decoded, since a provider would refuse it if it is cut off.
	source, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return history.Image{}, "", unreadable(err)
	}
	if source.Bounds().Empty() {
		return history.Image{}, "", errors.New("the image has no pixels")
	}
	small := len(content) <= maxBytes && max(config.Width, config.Height) <= maxSide
	if small && header.orientation == upright && (format == "png" || format == "jpeg") {
		return encoded("image/"+format, content), "", nil
	}

	whole := header.orientation.size(source.Bounds().Size())
	for side := min(max(whole.X, whole.Y), maxSide); ; side = side * 3 / 4 {
		size := shrink(whole, side)
		scaled := image.NewRGBA(image.Rectangle{Max: size})
		// Scale would need a buffer of 32 bytes a pixel, and Transform needs none.
		matrix := header.orientation.matrix(source.Bounds(), size)
		draw.BiLinear.Transform(scaled, matrix, source, source.Bounds(), draw.Src, nil)
		if fitted, fits := compress(scaled, format); fits {
			if size != whole {
				note = fmt.Sprintf("It is scaled from %d×%d to %d×%d pixels. For more detail, read a cropped copy.",
					whole.X, whole.Y, size.X, size.Y)
			}
			return fitted, note, nil
		}
	}
}

// oversized tells from its header alone whether an image of a history is over the limits.
func oversized(stored history.Image) bool {
	config, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(stored.Data)))
	return len(stored.Data) > maxEncoded || max(config.Width, config.Height) > maxSide
}

func unreadable(err error) error {
	return fmt.Errorf("the image is damaged, or of a rare kind (%w); convert a copy to PNG", err)
}

// memory estimates the bytes that decoding takes.
func memory(config image.Config, header header) int64 {
	perPixel := int64(4)
	if config.ColorModel == color.RGBA64Model || config.ColorModel == color.NRGBA64Model {
		perPixel = 8
	}
	if header.progressive { // The decoder keeps each pass beside the image.
		perPixel *= 3
	}
	return int64(config.Width) * int64(config.Height) * perPixel
}

// shrink returns a size of the same shape whose longer side is this long.
func shrink(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	return image.Pt(max(1, (size.X*side+longer/2)/longer), max(1, (size.Y*side+longer/2)/longer))
}

// compress encodes an image as well as maxBytes allows. What was lossless stays so if it can, for sharp text.
func compress(scaled *image.RGBA, format string) (_ history.Image, fits bool) {
	var out bytes.Buffer
	if format != "jpeg" && png.Encode(&out, scaled) == nil && out.Len() <= maxBytes {
		return encoded(pngType, out.Bytes()), true
	}
	// JPEG has no transparency, and would show black there.
	onWhite := image.NewRGBA(scaled.Rect)
	draw.Draw(onWhite, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(onWhite, scaled.Rect, scaled, image.Point{}, draw.Over)
	for _, quality := range []int{85, 65} {
		out.Reset()
		if jpeg.Encode(&out, onWhite, &jpeg.Options{Quality: quality}) == nil && out.Len() <= maxBytes {
			return encoded(jpegType, out.Bytes()), true
		}
	}
	return history.Image{}, false
}

func encoded(mimeType string, content []byte) history.Image {
	return history.Image{MimeType: mimeType, Data: base64.StdEncoding.EncodeToString(content)}
}
