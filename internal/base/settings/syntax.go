package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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
		if twice, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
			return f.errorf(f.lineAt(int(twice.ByteOffset)), "%q is set twice; merge the two", twice.JSONPointer.LastToken())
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

// syntaxError adds to a decoder's words the likely cause, where that is one that the eye misses.
func (f file) syntaxError(err error) error {
	advice := "correct the file"
	for _, odd := range [][2]string{
		{`\r[^\n]`, "ends in CR alone; save the file with LF or CRLF"},
		{`[\x{a0}\x{200b}\x{202f}\x{3000}]`, "has a no-break or other odd space; type a plain one"},
		{`[“”‘’]`, "has curly quotes; type straight ones"},
		{`(?m)^ *\t`, "is indented with a tab; use spaces"},
	} {
		at := regexp.MustCompile(odd[0]).FindIndex(f.text())
		// YAML's errors may name a later line, and only YAML minds tabs.
		if at != nil && (f.format() == "yaml" || f.lineAt(at[0]) == f.lineOfError(err) && f.text()[at[1]-1] != '\t') {
			advice = fmt.Sprint("line ", f.lineAt(at[0]), " ", odd[1])
			break
		}
	}
	cause := strings.TrimPrefix(oneLine(err.Error()), f.format()+": ")
	return f.errorf(f.lineOfError(err), "not valid %s (%s); %s", strings.ToUpper(f.format()), cause, advice)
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
