package scripted

import (
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif" // The formats whose sides are checked.
	_ "image/jpeg"
	_ "image/png"
	"strings"

	"github.com/tidwall/gjson"
)

// Anthropic's limits.
const (
	maxBody       = 32_000_000
	maxImages     = 100
	maxImageBytes = 5 << 20
	maxSide       = 8000
	// A request with more than manyImages may have no side over maxSideOfMany.
	manyImages    = 20
	maxSideOfMany = 2000
)

// checkImages takes data that does not decode, so that a test may send a stub.
func checkImages(body gjson.Result) error {
	var images []string
	for _, block := range body.Get("messages.#.content|@flatten").Array() {
		for _, part := range append(block.Get("content").Array(), block) {
			if part.Get("type").Str == "image" {
				images = append(images, part.Get("source.data").Str)
			}
		}
	}
	if len(images) > maxImages {
		return fmt.Errorf("too much media: 0 document pages + %d images > %d", len(images), maxImages)
	}
	const tooLarge = "image.source.base64.data: At least one of the image dimensions exceed max allowed size"
	for _, data := range images {
		size, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
		switch side := max(size.Width, size.Height); {
		case len(data) > maxImageBytes:
			return fmt.Errorf("image exceeds 5 MB maximum: %d bytes > %d bytes", len(data), maxImageBytes)
		case side > maxSide:
			return fmt.Errorf("%s: %d pixels", tooLarge, maxSide)
		case side > maxSideOfMany && len(images) > manyImages:
			return fmt.Errorf("%s for many-image requests: %d pixels", tooLarge, maxSideOfMany)
		}
	}
	return nil
}
