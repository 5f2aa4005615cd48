package loose

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// lineRange turns a first and a last line into an offset and a limit.
func lineRange(o *object, _ string) error {
	if given := o.take("view_range"); given != nil {
		ends, _ := given.items()
		if len(ends) != 2 {
			return errors.New("give the lines as offset and limit")
		}
		if err := errors.Join(o.add("offset", ends[0]), o.add("end_line", ends[1])); err != nil {
			return err
		}
	}
	end := o.take("end_line")
	if whole, _ := o.take("should_read_entire_file").boolean(); whole {
		o.take("offset")
		return nil
	}
	first, _ := o.get("offset").number()
	first = max(first, 1)
	switch last, ok := end.number(); {
	case end == nil, last == -1:
		return nil
	case !ok || last < first:
		return fmt.Errorf("%s cannot be the last line; give the lines as offset and limit", end)
	default:
		return o.add("limit", valueOf(last-first+1))
	}
}

// wholeFile refuses to append, and takes the content of a JSON file that a server has parsed.
func wholeFile(o *object, _ string) error {
	if o.get("append") != nil {
		return errors.New("write cannot append, and would replace the file; add to it with edit")
	}
	content := o.get("content")
	switch {
	case (content.isObject() || content.isArray()) && strings.HasSuffix(o.get("path").text(), ".json"):
		var text bytes.Buffer
		_ = json.Indent(&text, content, "", "  ") // It is valid.
		o.set("content", valueOf(text.String()+"\n"))
	case content.isArray():
		return errors.New(`the parameter "content" needs a string, but got array`)
	}
	return nil
}

// replacements takes Gemini's count of occurrences and Cline's blocks.
func replacements(o *object, _ string) error {
	if expected := o.take("expected_replacements"); expected != nil {
		if n, _ := expected.number(); n != 1 {
			return errors.New("edit cannot count occurrences; set all to replace every one, or give edits")
		}
		if err := o.add("all", valueOf(false)); err != nil {
			return err
		}
	}
	if diff := o.take("diff"); diff != nil {
		edits, ok := searchAndReplace(diff.text())
		if !ok {
			return errors.New("edit takes no diff; give the old and the new text")
		}
		return o.add("edits", arrayOf(edits))
	}
	return liftPath(o)
}

// liftPath takes the file that each of several edits names, if that is one file.
func liftPath(o *object) error {
	edits, _ := o.get("edits").items()
	for i, item := range edits {
		if !item.isObject() {
			continue
		}
		edit := parseObject(item)
		for _, f := range slices.Clone(edit.fields) {
			if !among(f.name, fileNames) || !f.value.isString() {
				continue
			}
			if o.add("path", edit.take(f.name)) != nil {
				return errors.New("the edits name several files; make one call for each")
			}
			edits[i] = edit.encode()
			o.set("edits", arrayOf(edits))
		}
	}
	return nil
}

// searchAndReplace reads SEARCH/REPLACE blocks. It fails if anything stands between them, or a marker within one.
func searchAndReplace(diff string) (edits []value, ok bool) {
	marker := regexp.MustCompile(`(?m)^(?:(?:<{3,}|-{3,}) SEARCH|={7}|(?:>{3,}|\+{3,}) REPLACE)(?:\n|\z)`)
	markers, parts := marker.FindAllString(diff, -1), marker.Split(diff, -1)
	for ; len(markers) >= 3; markers, parts = markers[3:], parts[3:] {
		inOrder := strings.Contains(markers[0], "SEARCH") && markers[1][0] == '=' &&
			strings.Contains(markers[2], "REPLACE")
		if !inOrder || strings.TrimSpace(parts[0]) != "" {
			return nil, false
		}
		edit := object{[]field{{"old", valueOf(parts[1])}, {"new", valueOf(parts[2])}}}
		edits = append(edits, edit.encode())
	}
	return edits, len(edits) > 0 && len(markers) == 0 && strings.TrimSpace(parts[0]) == ""
}
