package policy

import (
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

const (
	gitDiffOptions = `-0RWabpsuwz -M -U -SG= --cached --staged --check --color --color-words --compact-summary
	--diff-filter= --exit-code --find-renames --function-context --ignore-all-space --ignore-blank-lines
	--ignore-space-change --merge-base --minimal --name-only --name-status --no-color --no-ext-diff --no-patch
	--no-prefix --no-renames --no-textconv --numstat --patch --patience --quiet --raw --relative --shortstat --stat
	--summary --unified --word-diff `
	gitLogOptions = gitDiffOptions + `-Egi -n= --abbrev --abbrev-commit --after= --all --ancestry-path --author=
	--before= --branches --count --date= --decorate --first-parent --follow --format --graph --grep= --left-right
	--max-count= --merges --no-decorate --no-merges --not --oneline --parents --pretty --remotes --reverse --since=
	--skip= --tags --topo-order --until=`
	gitPatchOptions = `-LUWcpu --patch --unified --word-diff --color-words --cc --check --patch-with-stat
	--patch-with-raw --binary --function-context`
	gitNameOptions = `-s --name-only --name-status --no-patch --numstat --shortstat --stat --summary
	--compact-summary --quiet --raw`
	// The settings that may follow git's -c, besides those of colour.
	gitOutputSettings = "core.pager=cat core.quotepath=false core.quotepath=off"
	// With one of these, the operands of branch and tag say what to list and not what to make.
	gitListOptions = "-l --list --contains --no-contains --merged --no-merged --points-at"
)

// gitPrograms are git's subcommands that only look.
// For those that read history, recurses lists the options that show the content of files.
var gitPrograms = map[string]program{
	"status": {
		role: listsNames, changes: "-v --verbose",
		safe: "-ablnosuz --branch --ignored --porcelain --short --untracked-files",
	},
	"diff":       {role: readsHistory, safe: gitDiffOptions, recurses: always},
	"show":       {role: readsHistory, safe: gitLogOptions, recurses: always},
	"log":        {role: readsHistory, safe: gitLogOptions, recurses: gitPatchOptions},
	"reflog":     {role: readsHistory, safe: gitLogOptions, recurses: gitPatchOptions, accepts: showsReflog},
	"stash list": {role: readsHistory, safe: gitLogOptions, recurses: gitPatchOptions},
	"stash show": {role: readsHistory, safe: gitDiffOptions, recurses: gitPatchOptions},
	"diff-tree":  {role: readsHistory, safe: gitDiffOptions + "-r --no-commit-id", recurses: gitPatchOptions},
	"blame":      {role: readsHistory, safe: "-CMelsw -L= --date= --line-porcelain --porcelain", recurses: always},
	"cat-file":   {role: readsHistory, safe: "-epst", recurses: always},
	"grep": {
		role: readsHistory, script: anyPattern, recurses: always, changes: "-O --open-files-in-pager",
		safe: `-0EFHILPWchilnopqvw -ABCem= --cached --count --files-with-matches --heading --ignore-case
		--line-number --name-only`,
	},

	"ls-files": {
		role: listsNames,
		safe: "-cdimostuz --cached --deleted --error-unmatch --exclude-standard --ignored --modified --others --stage",
	},
	"ls-tree":      {role: listsNames, safe: "-dlrtz --name-only"},
	"check-ignore": {role: listsNames, safe: "-qv"},
	"rev-list":     {safe: gitLogOptions},
	"shortlog":     {safe: "-0ens --all --no-merges --since="},
	"merge-base":   {safe: "--all --fork-point --is-ancestor"},
	"describe":     {safe: "--abbrev --all --always --contains --dirty --exact-match --long --match= --tags"},
	"show-ref":     {safe: "--heads --tags --verify"},
	"for-each-ref": {safe: "--contains --count= --format= --merged --sort="},
	"rev-parse": {
		safe: `-q --abbrev-ref --git-common-dir --git-dir --is-inside-work-tree --quiet --short --show-prefix
		--show-toplevel --symbolic-full-name --verify`,
	},
	"branch": {
		safe:    "-arv --all --format= --no-color --remotes --show-current --sort= --verbose " + gitListOptions,
		changes: "-CDMcdfmu --copy --delete --edit-description --force --move --set-upstream-to --unset-upstream",
	},
	"tag":            {safe: "-0n --format= --sort= " + gitListOptions, changes: "-adfmsv --delete"},
	"remote":         {safe: "-v --verbose", accepts: func(operands []string) bool { return len(operands) == 0 }},
	"remote get-url": {safe: "--all --push"},
	"worktree list":  {safe: "--porcelain"},

	"config": {
		role: readsContent, sandboxed: true, safe: "-f= --file=", accepts: readsConfig,
		changes: "-e --add --edit --remove-section --rename-section --replace-all --unset --unset-all",
	},
	"symbolic-ref":     {sandboxed: true, accepts: atMostOne, changes: "-d --delete"},
	"submodule status": {sandboxed: true},
	"count-objects":    {sandboxed: true},
	"name-rev":         {sandboxed: true},
	"cherry":           {sandboxed: true},
	"check-attr":       {sandboxed: true},
	"version":          {sandboxed: true},
}

func showsReflog(operands []string) bool {
	return all(operands, func(operand string) bool { return !among("expire delete drop write", operand) })
}

func readsConfig(operands []string) bool {
	return len(operands) == 0 || len(operands) == 1 && operands[0] != "edit" || operands[0] == "get"
}

func summarizeGit(args []string) summary {
	dir, sure := ".", true
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		switch {
		case among("--no-pager -P --no-optional-locks", args[0]):
			args = args[1:]
		case args[0] == "-C":
			dir = under(dir, args[1])
			args = args[2:]
		case args[0] == "-c" && (strings.HasPrefix(args[1], "color.") || among(gitOutputSettings, args[1])):
			sure = false
			args = args[2:]
		default:
			return summary{}
		}
	}
	for length := min(2, len(args)); length > 0; length-- {
		name := strings.Join(args[:length], " ")
		if p, ok := gitPrograms[name]; ok && len(strings.Fields(name)) == length {
			sum := p.summarizeInGit(name, args[length:], dir)
			sum.sure = sum.sure && sure
			return sum
		}
	}
	return summary{}
}

func (p program) summarizeInGit(name string, args []string, dir string) summary {
	a := parseArguments(p.safe, args)
	makes := (name == "branch" || name == "tag") && len(a.operands) > 0 && !a.has(gitListOptions)
	if makes || a.has(p.changes+" --output --ext-diff") || p.accepts != nil && !p.accepts(a.operands) {
		return summary{}
	}
	// A format that shows a signature runs gpg.
	showsSignature := func(format string) bool { return containsAny(format, "G", "signature") }
	signed := slices.ContainsFunc(a.values("--format --pretty --sort"), showsSignature)
	sum := summary{looks: true, sure: !a.unknown && !p.sandboxed && !signed, repository: dir}
	sum.addSubjects(subject{role: listsNames}, dir)
	if p.script != nil && !a.has("-e") {
		a.operands = a.operands[min(1, len(a.operands)):]
	}
	shows := p.role == readsHistory && showsContent(p, a)
	for _, operand := range slices.Concat(a.operands, a.values("-f --file")) {
		s := gitSubject(dir, operand, p.role)
		// Git shows a file of a revision whatever the options.
		if p.role == readsHistory && !shows && !strings.Contains(operand, ":") {
			s.role = listsNames
		}
		if !strings.HasPrefix(operand, ":(exclude)") && !strings.HasPrefix(operand, ":!") {
			sum.subjects = append(sum.subjects, s)
		}
	}
	if shows {
		for _, operand := range historyShown(args, a) {
			s := gitSubject(dir, operand, readsHistory)
			s.deep = true
			sum.subjects = append(sum.subjects, s)
		}
	}
	return sum
}

func showsContent(p program, a arguments) bool {
	hasSummary, _ := lookUp(p.safe, "--stat")
	return a.has(gitPatchOptions) || p.recurses == always && (!hasSummary || !a.has(gitNameOptions))
}

// gitSubject returns the file that an operand such as a.go, HEAD~1:a.go, :0:a.go or :/a.go names.
func gitSubject(dir, operand string, role role) subject {
	i := strings.LastIndexByte(operand, ':')
	file := operand[i+1:]
	if i < 0 || strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		return subject{name: under(dir, file), role: role}
	}
	if _, rest, magic := strings.Cut(file, ")"); magic && strings.HasPrefix(file, "(") {
		file = rest
	}
	return subject{name: strings.TrimPrefix(file, "/"), role: role, repository: dir}
}

// historyShown returns the operands whose content git shows. Without plain paths, that is the whole repository.
func historyShown(args []string, a arguments) []string {
	paths := a.operands
	if i := slices.Index(args, "--"); i >= 0 {
		paths = args[i+1:]
	} else if !all(paths, func(operand string) bool { return strings.Contains(operand, ":") }) {
		paths = nil
	}
	plain := func(operand string) bool {
		return !strings.HasPrefix(operand, ":") && !strings.ContainsAny(operand, "*?[\\{"+rule.Unknown)
	}
	if len(paths) == 0 || !all(paths, plain) || a.has("-L --full-diff --follow") {
		return []string{":/"}
	}
	return paths
}
