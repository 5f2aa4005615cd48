package loose

import (
	"slices"
	"strings"
)

// dialect is how other agents say what one of our tools takes. Names stand in lists with spaces between
// them, and are compared without case and separators.
type dialect struct {
	// names has a list for each parameter: the name that it gets, and then the others that it goes by.
	// A name that the schema lacks is for convert.
	names []string
	// harmless are the extras that say nothing about what the call does.
	harmless string
	// usual are the extras, as name=value, that ask for what the tool does anyway.
	usual string
	// convert turns what is no mere other name into our parameters. What it leaves is refused.
	convert func(o *object, calledAs string) error
}

// remarks are harmless in every call.
const remarks = "description explanation reason reasoning rationale justification thought thoughts purpose intent " +
	"summary comment note title label why task_progress wait_for_previous tool_action tool_summary security_risk"

// translate gives an object our names.
func (d dialect) translate(o *object, s *schema, calledAs string) error {
	given := o.fields
	o.fields = nil
	var remarked []field
	for _, f := range given {
		name := d.nameOf(f.name, s)
		_, known := s.Properties[name]
		switch {
		case f.value.isNull(), !known && (string(f.value) == "[]" || d.isUsual(f)):
		case fold(name) != fold(f.name) && among(f.name, remarks):
			remarked = append(remarked, field{name, f.value})
		case !known && among(f.name, remarks+" "+d.harmless):
		default:
			if err := o.add(name, f.value); err != nil {
				return err
			}
		}
	}
	// A description is a task's title only if it has no other.
	for _, f := range remarked {
		if o.get(f.name) == nil {
			o.set(f.name, f.value)
		}
	}
	if d.convert == nil {
		return nil
	}
	return d.convert(o, calledAs)
}

func (d dialect) nameOf(given string, s *schema) string {
	if name := s.spelling(given); name != "" {
		return name
	}
	for _, list := range d.names {
		if among(given, list) {
			return strings.Fields(list)[0]
		}
	}
	return given
}

func (d dialect) isUsual(f field) bool {
	return slices.ContainsFunc(strings.Fields(d.usual+" dry_run=false"), func(pair string) bool {
		name, usual, _ := strings.Cut(pair, "=")
		return fold(name) == fold(f.name) && strings.EqualFold(usual, f.value.text())
	})
}
