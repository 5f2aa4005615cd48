package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"

	"golang.org/x/image/math/f64"
)

// header is what Go's decoders do not tell of a file.
type header struct {
	orientation orientation
	// progressive marks a progressive JPEG or an interlaced PNG.
	progressive bool
}

// readHeader is for a file whose config has been decoded.
func readHeader(content []byte, format string) (h header) {
	switch format {
	case "png":
		const interlaceMethod = 28 // Its offset in every PNG.
		_, exif, _ := bytes.Cut(content, []byte("eXIf"))
		return header{orientation: orientationIn(exif), progressive: content[interlaceMethod] != 0}
	case "jpeg":
		const app1, progressiveFrame, scan = 0xE1, 0xC2, 0xDA
		for rest := content[2:]; len(rest) > 4 && rest[1] != scan; {
			if rest[0] != 0xFF || rest[1] == 0xFF || rest[1] == 0 { // Decoders skip what lies between segments.
				rest = rest[1:]
				continue
			}
			end := min(2+int(binary.BigEndian.Uint16(rest[2:])), len(rest))
			if exif, found := bytes.CutPrefix(rest[4:max(end, 4)], []byte("Exif\x00\x00")); found && rest[1] == app1 {
				h.orientation = orientationIn(exif)
			}
			h.progressive = h.progressive || rest[1] == progressiveFrame
			rest = rest[end:]
		}
	}
	return h
}

// withoutBadExtras returns a PNG without the optional chunks whose checksum is wrong, and any other file as it is.
// Viewers skip such a chunk, so real files have them, but Go's decoder gives up.
func withoutBadExtras(content []byte) []byte {
	const signature, frame = "\x89PNG\r\n\x1a\n", 12 // A chunk has a length, a type and a checksum.
	rest, isPNG := bytes.CutPrefix(content, []byte(signature))
	if !isPNG {
		return content
	}
	mended := append(make([]byte, 0, len(content)), signature...)
	for len(rest) >= frame && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-frame) {
		end := int(binary.BigEndian.Uint32(rest)) + frame
		optional := rest[4] >= 'a'
		if !optional || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			mended = append(mended, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(mended, rest...)
}

// orientation tells how to set a camera's pixels upright: mirror them, and then swap the axes.
type orientation struct{ mirrorX, mirrorY, swap bool }

var upright orientation

// orientationIn reads the orientation from the first directory of EXIF data.
func orientationIn(exif []byte) orientation {
	var order binary.ByteOrder
	switch {
	case len(exif) < 8:
		return upright
	case string(exif[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(exif[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return upright
	}
	const tag, entrySize = 0x0112, 12
	start := int64(order.Uint32(exif[4:])) + 2
	if start > int64(len(exif)) {
		return upright
	}
	entries := exif[start:]
	for left := order.Uint16(exif[start-2:]); left > 0 && len(entries) >= entrySize; left-- {
		if order.Uint16(entries) == tag {
			value := order.Uint16(entries[8:])
			return orientation{
				mirrorX: value == 2 || value == 3 || value == 7 || value == 8,
				mirrorY: value == 3 || value == 4 || value == 6 || value == 7,
				swap:    5 <= value && value <= 8,
			}
		}
		entries = entries[entrySize:]
	}
	return upright
}

// size returns that of an image once it is upright.
func (o orientation) size(stored image.Point) image.Point {
	if o.swap {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// matrix maps stored pixels onto an upright image of this size.
func (o orientation) matrix(stored image.Rectangle, size image.Point) f64.Aff3 {
	axis := func(from, to, length int, mirror bool) (scale, shift float64) {
		if mirror {
			from, to = to, from
		}
		scale = float64(length) / float64(to-from)
		return scale, -scale * float64(from)
	}
	size = o.size(size)
	scaleX, shiftX := axis(stored.Min.X, stored.Max.X, size.X, o.mirrorX)
	scaleY, shiftY := axis(stored.Min.Y, stored.Max.Y, size.Y, o.mirrorY)
	if o.swap {
		return f64.Aff3{0, scaleY, shiftY, scaleX, 0, shiftX}
	}
	return f64.Aff3{scaleX, 0, shiftX, 0, scaleY, shiftY}
}
