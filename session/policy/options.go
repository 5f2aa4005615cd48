package policy

import (
	"slices"
	"strings"
)

// An option is one of a command's, such as -n or --lines.
type option struct{ name, value string }

// arguments are a command's words after the program, taken apart as getopt does.
type arguments struct {
	options  []option
	operands []string
	// maybeFiles are words that may be files too: the values of unknown options, and values
	// after the first operand, where BSD's programs no longer look for options.
	maybeFiles []string
	// unknown tells that an option is not in the list.
	unknown bool
}

// lookUp finds an option in a list such as "-abc -no= --long --other=". In a list, -0 stands for every digit.
func lookUp(list, name string) (found, valued bool) {
	long := strings.HasPrefix(name, "--")
	if !long && isNumber(name[1:]) {
		name = "-0"
	}
	for entry := range strings.FieldsSeq(list) {
		entry, valued := strings.CutSuffix(entry, "=")
		isShortRun := strings.HasPrefix(entry, "-") && !strings.HasPrefix(entry, "--")
		if long && entry == name || !long && isShortRun && strings.Contains(entry[1:], name[1:]) {
			return true, valued
		}
	}
	return false, false
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func parseArguments(list string, words []string) (a arguments) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "--" {
			a.operands = append(a.operands, words[i+1:]...)
			break
		}
		if len(word) < 2 || word[0] != '-' {
			a.operands = append(a.operands, word)
			continue
		}
		if wantsValue := a.add(list, word); wantsValue && i+1 < len(words) {
			i++
			a.options[len(a.options)-1].value = words[i]
			if len(a.operands) > 0 {
				a.maybeFiles = append(a.maybeFiles, words[i])
			}
		}
	}
	return a
}

// add takes a long option or a run of short ones. It reports whether the next word is the value.
func (a *arguments) add(list, word string) (wantsValue bool) {
	if strings.HasPrefix(word, "--") {
		name, value, attached := strings.Cut(word, "=")
		found, valued := lookUp(list, name)
		a.options = append(a.options, option{name, value})
		a.unknown = a.unknown || !found
		if !found && attached {
			a.maybeFiles = append(a.maybeFiles, value)
		}
		return valued && !attached
	}
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		found, valued := lookUp(list, name)
		a.unknown = a.unknown || !found
		if valued {
			a.options = append(a.options, option{name, word[i+1:]})
			return i == len(word)-1
		}
		a.options = append(a.options, option{name: name})
	}
	return false
}

// has tells whether any option of a list is there.
func (a arguments) has(list string) bool { return list == always || len(a.values(list)) > 0 }

func (a arguments) values(list string) (values []string) {
	for _, o := range a.options {
		if found, _ := lookUp(list, o.name); found {
			values = append(values, o.value)
		}
	}
	return values
}

// afterAny finds an entry of a comma-separated list that words start with, and returns the words after it.
func afterAny(list string, words []string) (rest []string, found bool) {
	for entry := range strings.SplitSeq(list, ",") {
		if prefix := strings.Fields(entry); len(prefix) <= len(words) && slices.Equal(prefix, words[:len(prefix)]) {
			return words[len(prefix):], true
		}
	}
	return nil, false
}

// among tells whether a word is in a space-separated list.
func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
