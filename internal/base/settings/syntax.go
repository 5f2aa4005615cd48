package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// checkEncoding keeps a decoder from turning what it cannot read into U+FFFD, which no rule would then match.
func (f file) checkEncoding() error {
	if bytes.IndexByte(f.data, 0) >= 0 || !utf8.Valid(f.data) {
		return f.errorf(0, "not UTF-8 text; save it as UTF-8")
	}
	return nil
}

// checkNothingIsDropped finds what the decoders pass over in silence, which could be a deny rule.
func (f file) checkNothingIsDropped() error {
	switch f.format() {
	case "json":
		_, err := jsontext.NewDecoder(bytes.NewReader(f.text())).ReadValue()
		if at, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
			return f.errorf(f.lineAt(int(at.ByteOffset)), "%q is set twice; merge the two", at.JSONPointer.LastToken())
		}
	case "yaml":
		documents := yaml.NewDecoder(bytes.NewReader(f.text()))
		var first, second any
		if documents.Decode(&first) == nil && documents.Decode(&second) == nil && second != nil {
			return f.errorf(0, `a line "---" starts a second document; remove that line`)
		}
	}
	return nil
}

func (f file) syntaxError(err error) error {
	cause := strings.TrimPrefix(oneLine(err.Error()), f.format()+": ")
	return f.errorf(f.lineOfError(err), "not valid %s (%s); correct the file", strings.ToUpper(f.format()), cause)
}

// lineOfError returns the line of a syntax error, or 0. YAML's errors have it in their text.
func (f file) lineOfError(err error) int {
	if tomlErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := tomlErr.Position()
		return line
	}
	if jsonErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return f.lineAt(int(jsonErr.Offset) - 1)
	}
	return 0
}
