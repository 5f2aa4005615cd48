package loose

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// value is valid JSON without space around it, or nil for one that is absent. It stays as it was written,
// so that no number is rounded on its way to a tool.
type value []byte

func valueOf(v any) value {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // It gets only strings, finite numbers and booleans.
	return bytes.TrimSpace(out.Bytes())
}

func arrayOf(items []value) value {
	out := value("[")
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

func (v value) startsWith(c byte) bool { return len(v) > 0 && v[0] == c }
func (v value) isString() bool         { return v.startsWith('"') }
func (v value) isArray() bool          { return v.startsWith('[') }
func (v value) isObject() bool         { return v.startsWith('{') }
func (v value) isNull() bool           { return v.startsWith('n') }

// text returns what a string holds, and any other value as it is written.
func (v value) text() string {
	var text string
	if v.isString() && json.Unmarshal(v, &text) == nil {
		return text
	}
	return string(v)
}

// number also reads one that stands in a string.
func (v value) number() (float64, bool) {
	var n float64
	text := value(strings.TrimSpace(v.text()))
	err := json.Unmarshal(text, &n)
	return n, err == nil && !text.isNull()
}

// boolean also reads "true", "False", 1 and 0.
func (v value) boolean() (yes, ok bool) {
	yes, err := strconv.ParseBool(strings.TrimSpace(v.text()))
	return yes, err == nil
}

// items returns the elements of an array, also of one that stands in a string.
func (v value) items() (items []value, ok bool) {
	array, ok := repair(string(v))
	var raw []json.RawMessage
	if !ok || !array.isArray() || json.Unmarshal(array, &raw) != nil {
		return nil, false
	}
	for _, item := range raw {
		items = append(items, value(item))
	}
	return items, true
}

// object keeps its fields in order, also two of one name.
type object struct{ fields []field }

type field struct {
	name  string
	value value
}

// parseObject takes a valid JSON object, so nothing in it fails.
func parseObject(text value) *object {
	o := &object{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token()
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		o.fields = append(o.fields, field{name, value(raw)})
	}
	return o
}

func (o *object) encode() value {
	out := value("{")
	for i, f := range o.fields {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, valueOf(f.name)...), ':'), f.value...)
	}
	return append(out, '}')
}

func (o *object) index(name string) int {
	return slices.IndexFunc(o.fields, func(f field) bool { return f.name == name })
}

func (o *object) get(name string) value {
	if i := o.index(name); i >= 0 {
		return o.fields[i].value
	}
	return nil
}

// take removes a field and returns its value.
func (o *object) take(name string) value {
	v := o.get(name)
	o.fields = slices.DeleteFunc(o.fields, func(f field) bool { return f.name == name })
	return v
}

// add fails if the field has another value already.
func (o *object) add(name string, v value) error {
	switch old := o.get(name); {
	case old == nil:
		o.fields = append(o.fields, field{name, v})
	case old.text() != v.text():
		return fmt.Errorf("the parameter %q is given twice, with different values", name)
	}
	return nil
}

// set gives a field a value, whatever it had.
func (o *object) set(name string, v value) {
	if i := o.index(name); i >= 0 {
		o.fields[i].value = v
	} else {
		o.fields = append(o.fields, field{name, v})
	}
}
