package cloud

import (
	"bytes"
	"io"
	"net/http"

	"github.com/tidwall/sjson"
)

// reword gives a request for Messages a cloud's version, and takes out the fields that its address now tells.
func reword(request *http.Request, version string, without ...string) error {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	for _, field := range without {
		if body, err = sjson.DeleteBytes(body, field); err != nil {
			return err
		}
	}
	if body, err = sjson.SetBytes(body, "anthropic_version", version); err != nil {
		return err
	}
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, err = request.GetBody()
	return err
}
