package policy

// A role is what a program does with its operands.
type role int

const (
	// printsText takes them as text.
	printsText role = iota
	// listsNames tells which files there are, but not what they hold.
	listsNames
	readsContent
	// readsHistory tells what git has stored of them.
	readsHistory
)

// always stands for a list of options where a program needs none of them.
const always = "always"

// A program describes one that only looks.
// Lists of options read as "-abc -no= --long --other=", where = marks those that take a value.
type program struct {
	role role
	// safe lists the options that, in GNU's and BSD's versions alike, do not write, run a program, follow links
	// or read a file of their own. With any other the program only seems to look.
	safe string
	// changes lists the options that are meant to change something, run code, or show what cannot be checked.
	changes string
	// recurses lists the options that make it descend into folders, and follows those that make it follow links there.
	recurses, follows string
	// script is set if the first operand is a pattern or a script, unless -e gives one.
	// It tells whether that script only looks.
	script func(text string) bool
	// accepts tells whether it only looks with these operands.
	accepts func(operands []string) bool
	// inert tells that no arguments at all make it write.
	inert bool
	// sandboxed tells that it is free only in the read-only sandbox.
	sandboxed bool
}

var grep = program{
	role: readsContent, inert: true, script: anyPattern,
	recurses: "-rRd --recursive --dereference-recursive --directories", follows: "-RS --dereference-recursive",
	safe: `-0EFGHILPZabchilnoqrsvwxz -ABCem= --after-context= --before-context= --context --color --colour --count
	--exclude= --exclude-dir= --extended-regexp --files-with-matches --files-without-match --fixed-strings
	--ignore-case --include= --invert-match --line-buffered --line-number --max-count= --no-filename --no-messages
	--null --only-matching --perl-regexp --quiet --recursive --regexp= --text --with-filename --word-regexp
	--binary-files=`,
}

var (
	awk = program{
		role: readsContent, script: awkPrints,
		safe: "-Fv=", changes: "-fiElopdW --file --include --exec --load --source",
	}
	checksum = program{role: readsContent, inert: true, safe: "-b -a="}
	test     = program{role: listsNames, safe: "-Ldefhnrswxz"}
)

var programs = map[string]program{
	"cat":  {role: readsContent, inert: true, safe: "-AETbenstv --number"},
	"head": {role: readsContent, inert: true, safe: "-0qv -cn= --bytes= --lines="},
	"tail": {role: readsContent, inert: true, safe: "-0qrv -cn= --bytes= --lines="},
	"wc":   {role: readsContent, inert: true, safe: "-Lclmw --bytes --lines --words"},
	"nl":   {role: readsContent, inert: true, safe: "-p -binsvw="},
	"cut":  {role: readsContent, inert: true, safe: "-s -bcdf= --complement --delimiter= --fields="},
	"uniq": {role: readsContent, safe: "-cdiu -fs= --count", accepts: atMostOne},
	"xxd":  {role: readsContent, safe: "-p -cgls=", accepts: atMostOne},
	"file": {role: readsContent, safe: "-Lbi --brief --mime --mime-type", changes: "-C --compile"},
	"cmp":  {role: readsContent, inert: true, safe: "-ls"},
	"comm": {role: readsContent, inert: true, safe: "-0"},
	"od":   {role: readsContent, inert: true, safe: "-abcvx -ANjt="},
	"sort": {
		role: readsContent,
		safe: "-MVbdfghnrsuz -kt= --numeric-sort --reverse --unique", changes: "-o --output --compress-program",
	},
	"diff": {
		role: readsContent, inert: true,
		safe: "-BNabciqsuwy -U= --brief --color --unified", recurses: "-r --recursive", follows: "-r --recursive",
	},

	"tac":     {role: readsContent, inert: true},
	"rev":     {role: readsContent, inert: true},
	"paste":   {role: readsContent, inert: true, safe: "-s -d="},
	"fold":    {role: readsContent, inert: true, safe: "-s -w="},
	"column":  {role: readsContent, inert: true, safe: "-t -s="},
	"strings": {role: readsContent, inert: true, safe: "-a -n=", sandboxed: true},
	"hexdump": {role: readsContent, inert: true, safe: "-Ccv -ns="},

	"md5sum": checksum, "cksum": checksum,
	"shasum": checksum, "sha1sum": checksum, "sha256sum": checksum, "sha512sum": checksum,

	"grep": grep, "egrep": grep, "fgrep": grep,
	"rg": {
		role: readsContent, script: anyPattern,
		recurses: always, follows: "-L --follow", changes: "--pre --hostname-bin",
		safe: `-.0FHINPSUabchilnopqsuvwx -ABCMTdegjmrt= --after-context= --before-context= --case-sensitive --color=
		--column --context= --count --count-matches --files --files-with-matches --files-without-match --fixed-strings
		--glob= --heading --hidden --iglob= --ignore-case --invert-match --json --line-number --max-columns=
		--max-count= --max-depth= --multiline --multiline-dotall --no-filename --no-heading --no-ignore
		--no-line-number --no-messages --only-matching --pcre2 --regexp= --replace= --smart-case --sort= --stats
		--trim --type= --type-not= --vimgrep --with-filename --word-regexp`,
	},
	"sed": {
		role: readsContent, script: sedPrints,
		safe: "-Enr -e= --quiet --regexp-extended", changes: "-iIf --in-place --file",
	},
	"awk": awk, "gawk": awk, "mawk": awk,
	"jq": {
		role: readsContent, inert: true, script: jqPrints,
		safe: `-CMRScejnrs --compact-output --exit-status --null-input --raw-input --raw-output --slurp
		--sort-keys --tab`,
	},

	"ls": {
		role: listsNames, inert: true, recurses: "-R --recursive",
		safe: "-0AFGRSTUXacdfghiklmnopqrstuvx --all --color --group-directories-first --sort --time-style",
	},
	"tree": {
		role: listsNames, recurses: always, follows: "-l",
		safe: "-CFadfhinps -ILP= --dirsfirst --gitignore --noreport --prune", changes: "-oR --fromfile",
	},
	"du":       {role: listsNames, inert: true, safe: "-abchkmsx -d= --exclude= --max-depth=", recurses: always},
	"df":       {role: listsNames, inert: true, safe: "-Thik"},
	"stat":     {role: listsNames, inert: true, safe: "-Lf -c= --format= --printf="},
	"readlink": {role: listsNames, inert: true, safe: "-efm"},
	"realpath": {role: listsNames, inert: true, safe: "-ems"},
	"cd":       {role: listsNames, inert: true},
	"test":     test, "[": test,

	"echo":     {inert: true},
	"printf":   {changes: "-v", accepts: plainFormat},
	"pwd":      {inert: true, safe: "-LP"},
	"tr":       {inert: true, safe: "-cds"},
	"basename": {inert: true},
	"dirname":  {inert: true},
	"which":    {inert: true, safe: "-a"},
	"type":     {inert: true, safe: "-Papt"},
	"uname":    {inert: true, safe: "-amnoprsv"},
	"date":     {safe: "-IRu", changes: "-sf --set --file", accepts: onlyFormats},
	"seq":      {inert: true, safe: "-w"},
	"id":       {inert: true, safe: "-Ggnu"},

	"true": {inert: true}, "false": {inert: true}, ":": {inert: true}, "whoami": {inert: true}, "nproc": {inert: true},

	"fd": {
		role: listsNames, sandboxed: true, script: anyPattern, recurses: always,
		safe: "-Edt= --exclude= --extension= --type=", changes: "-xX --exec --exec-batch",
	},
	"yq":     {role: readsContent, sandboxed: true, script: jqPrints, changes: "-is --inplace --in-place --split-exp"},
	"base64": {role: readsContent, sandboxed: true, changes: "-o --output"},
	"gofmt":  {role: readsContent, sandboxed: true, changes: "-w", recurses: always},
	"pushd":  {role: listsNames, sandboxed: true},
	"tee":    {sandboxed: true, accepts: onlyStreams},
	"set":    {sandboxed: true},
}

// Commands that are free only in the read-only sandbox, whatever follows these words. None is here whose answer
// the sandbox would falsify, as it would that of ps, lsof or curl.
const (
	sandboxedReaders = `bat,less,more,zcat,zgrep,bzcat,xzcat,join,expand,fmt,cloc,tokei,nm,objdump,readelf,ldd,
	zipinfo,unzip -l,unzip -p,tar -tf,tar -tzf,tar -tvf,tar -tzvf,tar tf,tar tzf,tar tvf,
	bash -n,sh -n,node --check,python -m json.tool`

	sandboxedReporters = `printenv,read,popd,exit,break,continue,sleep,expr,command -v,command -V,
	whereis,getconf,arch,lscpu,free,uptime,locale,man,
go list,go doc,go version,go help,go mod graph,go mod why,cargo tree,cargo metadata,rustup show,rustup which,
	pip list,pip show,pip freeze,pip check,
	python -m pip list,python -m pip show,python -m pip freeze,python -m pip --version,
uv pip list,uv pip show,uv pip freeze,uv tree,poetry show,conda list,conda env list,conda info,
npm ls,npm list,npm root,npm prefix,npm explain,npm why,npm pkg get,pnpm ls,pnpm list,pnpm why,yarn list,yarn why,
gem list,bundle list,bundle show,dpkg -l,dpkg -L,dpkg -s,pkg-config`

	// These print their version for -v, which to others means verbose.
	versionedByV = "node,npm,pnpm,yarn,bun,ruby,gem,php,perl,gcc,g++,clang,make,mvn,gradle,tsc,lua,nvim"
)
