package loose

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// schema is as much of a JSON Schema as can justify a change.
type schema struct {
	// Type is a name or a list of them. Only a single name leaves no doubt.
	Type                 any
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties any
	Items                *schema
	Enum                 []any
	Nullable             bool
}

func parseSchema(raw json.RawMessage) *schema {
	var s schema
	_ = json.Unmarshal(raw, &s) // A part in another form stays empty, and justifies nothing.
	return &s
}

func (s *schema) is(kind string) bool { return s != nil && s.Type == kind }

func (s *schema) refusesNull() bool {
	if s == nil {
		return false
	}
	_, single := s.Type.(string)
	return single && !s.is("null") && !s.Nullable
}

// spelling returns the one property that differs from a name only in case and separators, or "".
func (s *schema) spelling(name string) (found string) {
	for property := range s.Properties {
		if fold(property) == fold(name) {
			if found != "" {
				return ""
			}
			found = property
		}
	}
	return found
}

// fitter fits the values of one call to its schema.
type fitter struct {
	tool     Tool
	calledAs string
}

// object fits an object in place. Its place is the tool's name, and then the properties that lead to it.
func (f fitter) object(o *object, s *schema, place string) (err error) {
	if f.tool.Own {
		err = dialectOf(place).translate(o, s, f.calledAs)
	} else {
		err = respell(o, s)
	}
	if err != nil {
		return err
	}
	for _, given := range slices.Clone(o.fields) {
		property, known := s.Properties[given.name]
		switch {
		case !known && f.tool.Own:
			return unknown(given.name, s, place)
		case !slices.Contains(s.Required, given.name) && isUnset(given.value, property):
			o.take(given.name)
		case property != nil:
			fitted, err := f.value(given.value, property, place+"."+given.name)
			if err != nil {
				return err
			}
			o.set(given.name, fitted)
		}
	}
	return nil
}

func unknown(name string, s *schema, place string) error {
	known := strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ")
	if _, list, nested := strings.Cut(place, "."); nested {
		return fmt.Errorf("%q is not a field of %s; the fields are %s", name, list, known)
	}
	if known == "" {
		return fmt.Errorf("%q is not a parameter; there are none", name)
	}
	return fmt.Errorf("%q is not a parameter; the parameters are %s", name, known)
}

// respell renames a field of another's tool, where the tool could not take it as it is.
func respell(o *object, s *schema) error {
	given := o.fields
	o.fields = nil
	for _, f := range given {
		if _, known := s.Properties[f.name]; !known {
			name := s.spelling(f.name)
			if name != "" && (s.AdditionalProperties == false || slices.Contains(s.Required, name)) {
				f.name = name
			}
		}
		if err := o.add(f.name, f.value); err != nil {
			return err
		}
	}
	return nil
}

// isUnset tells whether a value stands for none, in a property that could not hold it.
func isUnset(v value, s *schema) bool {
	if !s.refusesNull() {
		return false
	}
	return v.isNull() || !s.is("string") && v.isString() && (v.text() == "" || among(v.text(), "null none"))
}

// value returns a value in its schema's type. One that has no such form stays, for the tool to refuse.
func (f fitter) value(v value, s *schema, place string) (value, error) {
	switch {
	case v.isNull():
	case s.is("object"):
		return f.nested(v, s, place)
	case s.is("array"):
		return f.array(v, s, place)
	case s.is("string"):
		return f.member(asString(v), s), nil
	case s.is("boolean"):
		if yes, ok := v.boolean(); ok {
			return valueOf(yes), nil
		}
	case s.is("number"), s.is("integer"):
		return asNumber(v, s.is("integer")), nil
	}
	return v, nil
}

func (f fitter) nested(v value, s *schema, place string) (value, error) {
	text, ok := repair(string(v))
	if !ok || !text.isObject() || !strings.Contains(string(v), "{") {
		return v, nil
	}
	o := parseObject(text)
	before := o.encode()
	if err := f.object(o, s, place); err != nil || string(o.encode()) == string(before) {
		return text, err
	}
	return o.encode(), nil
}

func (f fitter) array(v value, s *schema, place string) (value, error) {
	items, ok := v.items()
	if !ok {
		single := s.Items.is("object") && strings.HasPrefix(v.text(), "{") ||
			f.tool.Own && s.Items.is("string") && v.isString() && !strings.HasPrefix(v.text(), "[")
		if !single {
			return v, nil
		}
		items = []value{v}
	}
	before := arrayOf(items)
	for i := range items {
		var err error
		if items[i], err = f.value(items[i], s.Items, place); err != nil {
			return nil, err
		}
	}
	if v.isArray() && string(arrayOf(items)) == string(before) {
		return v, nil
	}
	return arrayOf(items), nil
}

// asString takes a whole number and a list of one string. A server that has parsed 1.10 or True has lost
// how they were written, so those stay.
func asString(v value) value {
	if v.isArray() {
		if items, _ := v.items(); len(items) == 1 && items[0].isString() {
			return items[0]
		}
	}
	if strings.Trim(string(v), "-0123456789") == "" {
		return valueOf(string(v))
	}
	return v
}

// maxExact is the size up to which a float64 holds every whole number.
const maxExact = 1 << 53

func asNumber(v value, whole bool) value {
	n, ok := v.number()
	switch {
	case !ok:
		return v
	case whole && n == math.Trunc(n) && math.Abs(n) < maxExact:
		return valueOf(int64(n))
	}
	return value(strings.TrimSpace(v.text()))
}

// member returns the one value of an enum that a string stands for, or else the string.
func (f fitter) member(v value, s *schema) value {
	if len(s.Enum) == 0 || slices.Contains(s.Enum, any(v.text())) {
		return v
	}
	var found []string
	for _, member := range s.Enum {
		name, ok := member.(string)
		if ok && (strings.EqualFold(name, v.text()) || f.tool.Own && among(v.text(), name+" "+synonyms(name))) {
			found = append(found, name)
		}
	}
	if len(found) != 1 {
		return v
	}
	return valueOf(found[0])
}
