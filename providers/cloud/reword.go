package cloud

import (
	"bytes"
	"io"
	"net/http"

	"github.com/tidwall/sjson"
)

// reword gives a request for Messages a cloud's own fields, and takes out those that its address now tells.
func reword(request *http.Request, with map[string]any, without ...string) error {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	for _, field := range without {
		if body, err = sjson.DeleteBytes(body, field); err != nil {
			return err
		}
	}
	for field, value := range with {
		if body, err = sjson.SetBytes(body, field, value); err != nil {
			return err
		}
	}
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, err = request.GetBody()
	return err
}
