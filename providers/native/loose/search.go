package loose

import (
	"errors"
	"fmt"
)

// listFolder makes a glob of a call that lists a folder.
func listFolder(args *object) error {
	pattern := "*"
	if deep, _ := args.take("recursive").boolean(); deep {
		pattern = "**/*"
	}
	return args.add("pattern", valueOf(pattern))
}

// searchOptions takes ripgrep's options, as other agents pass them on.
func searchOptions(o *object, _ string) error {
	// Lines on both sides hold those that were asked for.
	for _, side := range []string{"before", "after"} {
		if lines, ok := o.get(side).number(); ok {
			around, _ := o.get("context").number()
			o.take(side)
			o.set("context", valueOf(max(lines, around)))
		}
	}
	err := errors.Join(negate(o, "case_sensitive", "ignore_case"), negate(o, "is_regexp", "literal"))
	if mode := o.take("output_mode"); mode != nil {
		if mode.text() != "files_with_matches" {
			return fmt.Errorf("grep has no output_mode %s; it lists lines, or files with files_only", mode)
		}
		err = errors.Join(err, o.add("files_only", valueOf(true)))
	}
	if kind := o.take("type"); kind != nil {
		glob := globOfType(kind.text())
		if glob == "" {
			return fmt.Errorf("grep does not know the type %s; give a glob", kind)
		}
		err = errors.Join(err, o.add("glob", valueOf(glob)))
	}
	return err
}

// negate replaces a switch by its opposite.
func negate(o *object, name, opposite string) error {
	yes, ok := o.get(name).boolean()
	if !ok {
		return nil
	}
	o.take(name)
	return o.add(opposite, valueOf(!yes))
}

// globOfType returns the files of a common type of ripgrep's, or "".
func globOfType(kind string) string {
	switch kind {
	case "go", "lua", "css", "json", "toml", "swift", "php", "sql", "java":
		return "*." + kind
	case "py", "python":
		return "*.{py,pyi}"
	case "js":
		return "*.{js,jsx,mjs,cjs,vue}"
	case "ts", "typescript":
		return "*.{ts,tsx,mts,cts}"
	case "rust":
		return "*.rs"
	case "c":
		return "*.{c,h}"
	case "md", "markdown":
		return "*.{md,mdx,markdown}"
	case "yaml":
		return "*.{yaml,yml}"
	}
	return ""
}
