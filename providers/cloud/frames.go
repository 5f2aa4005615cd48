package cloud

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"

	"github.com/tidwall/gjson"
)

// A frame of AWS's event stream is a prelude, headers, a payload and a checksum of all those.
// The prelude has the size of the frame, that of its headers, and a checksum of the two.
const (
	preludeSize  = 12
	checksumSize = 4
	maxFrame     = 16 << 20
)

var errDamaged = errors.New("a frame of its stream is damaged")

// frames reads Bedrock's event stream as the server-sent events of Messages.
type frames struct {
	io.ReadCloser
	events bytes.Buffer
}

func (f *frames) Read(p []byte) (int, error) {
	if f.events.Len() == 0 {
		headers, payload, err := readFrame(f.ReadCloser)
		if err != nil {
			return 0, err
		}
		data, err := eventOf(headers, payload)
		if err != nil {
			return 0, err
		}
		f.events.WriteString("data: " + gjson.GetBytes(data, "@ugly").Raw + "\n\n")
	}
	return f.events.Read(p)
}

func readFrame(stream io.Reader) (headers, payload []byte, err error) {
	frame := make([]byte, preludeSize)
	if _, err := io.ReadFull(stream, frame); err != nil {
		return nil, nil, err
	}
	size, headersSize := int64(binary.BigEndian.Uint32(frame)), int64(binary.BigEndian.Uint32(frame[4:]))
	if !intact(frame) || size > maxFrame || preludeSize+headersSize+checksumSize > size {
		return nil, nil, errDamaged
	}
	frame = append(frame, make([]byte, size-preludeSize)...)
	if _, err := io.ReadFull(stream, frame[preludeSize:]); err != nil {
		return nil, nil, err
	}
	if !intact(frame) {
		return nil, nil, errDamaged
	}
	return frame[preludeSize:][:headersSize], frame[preludeSize+headersSize : size-checksumSize], nil
}

func intact(part []byte) bool {
	end := len(part) - checksumSize
	return crc32.ChecksumIEEE(part[:end]) == binary.BigEndian.Uint32(part[end:])
}

// eventOf returns the event that a frame carries. An exception becomes the error that Anthropic would send.
func eventOf(headers, payload []byte) ([]byte, error) {
	if chunk := gjson.GetBytes(payload, "bytes"); chunk.Exists() {
		return base64.StdEncoding.DecodeString(chunk.Str)
	}
	kind := "api_error"
	switch has := func(name string) bool { return bytes.Contains(headers, []byte(name)) }; {
	case !has(":exception-type") && !has(":error-code"):
		return []byte(`{"type":"ping"}`), nil
	case has("throttlingException"):
		kind = "rate_limit_error"
	case has("validationException"):
		kind = "invalid_request_error"
	}
	message := gjson.GetBytes(payload, "[message,Message].0").Str
	return json.Marshal(map[string]any{"type": "error", "error": map[string]string{"type": kind, "message": message}})
}
