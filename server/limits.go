package server

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"agentls/internal/base/problem"
)

// maxValues bounds what params grow into: decoded, the three bytes of "{}," may take a hundred.
const maxValues = 250_000

func checkValues(params []byte) error {
	if len(params) < 2*maxValues {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(params),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for values := 0; values <= maxValues; {
		token, err := tokens.ReadToken()
		if err != nil {
			return nil //nolint:nilerr // It is the end, since the frame was valid.
		}
		container, length := tokens.StackIndex(tokens.StackDepth())
		isName := container == '{' && length%2 == 1
		opens := token.Kind() == '{' || token.Kind() == '[' // An object or an array is counted at its end.
		if !isName && !opens {
			values++
		}
	}
	return problem.TooLarge.Errorf("the params hold over 250,000 values; send less at a time")
}
