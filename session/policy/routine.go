package policy

import (
	"path"
	"slices"
	"strings"
)

// routine lists the commands whose arguments a person who approves one use is
// unlikely to care about. Any other, above all an interpreter or a program that
// deletes or publishes, is granted exactly as it was written.
const routine = `ls,cat,head,tail,wc,echo,pwd,grep,diff,stat,du,df,which,cut,tr,jq,basename,dirname,sleep,
git status,git diff,git log,git show,git blame,git grep,git ls-files,git rev-parse,git add,git commit,
go test,go build,go vet,go list,go doc,go fmt,gofmt,golangci-lint run,
	cargo test,cargo build,cargo check,cargo clippy,cargo fmt,cargo bench,cargo doc,
	cargo nextest run,cargo nextest list,rustfmt,
npm test,npm t,bun test,node --test,deno test,deno check,deno lint,
tsc,tsgo,vue-tsc,eslint,prettier,biome check,biome lint,jest,vitest,mocha,playwright test,vite build,next build,
pytest,py.test,ruff check,ruff format,mypy,pyright,flake8,pylint,black,isort,python manage.py test,
	python -m pytest,python -m unittest,python -m mypy,python -m ruff check,python -m ruff format,
	python -m flake8,python -m pylint,python -m black,python -m py_compile,
javac,dotnet test,dotnet build,swift test,swift build,zig build,mix test,mix compile,mix format,rspec,rubocop,ctest`

const (
	// launchers run a tool of the project's, which is routine if that tool is.
	launchers = `uv run,uvx,poetry run,pipenv run,pdm run,hatch run,bundle exec,
	npx,bunx,pnpm exec,yarn exec,yarn run,pnpm,yarn`
	// Behind a launcher these do not count, which also ends a chain of launchers.
	packageManagers = "uv uvx poetry pipenv pdm hatch bundle npx bunx npm pnpm yarn bun"
	// scriptRunners run only the scripts of package.json. Each that does not publish is routine.
	scriptRunners = "npm run,npm run-script,pnpm run"
	// mixedRunners run programs by name too, so only routineScripts count.
	mixedRunners   = "yarn run,bun run,yarn,pnpm"
	routineScripts = "test tests build lint check typecheck type format fmt compile coverage e2e"
	// A script or a goal with one of these in its name is never routine.
	publishing = "publish deploy release upload push version ship promote"

	// quietVariables change no more than how a program reports, so a rule for a command covers it with them too.
	quietVariables = `CI NO_COLOR FORCE_COLOR CARGO_TERM_COLOR TERM COLUMNS LANG LC_ALL TZ RUST_BACKTRACE RUST_LOG
		PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`
)

// leadingOptions lists those that may stand before a subcommand or a tool. They become part of the grant.
var leadingOptions = map[string]string{
	"cargo":  "-qv --frozen --locked --offline --quiet",
	"python": "-Bu -WX=",
	"uv": `-q --all-extras --dev --directory= --extra= --frozen --group= --locked --no-sync --package= --project=
	--python= --quiet --with=`,
	"poetry": "-q -C=",
	"node":   "--experimental-strip-types --experimental-test-coverage --import= --no-warnings",
	"npx":    "-y --no-install --yes",
	"npm":    "-s -w= --prefix= --silent --workspace= --workspaces",
	"pnpm":   "-rsw -CF= --dir= --filter= --recursive --silent",
	"yarn":   "-s --cwd= --silent",
	"bun":    "--cwd= --filter=",
}

// A builder takes any number of goals, so that a wildcard after one would cover the rest.
type builder struct {
	// goals are the routine ones. If there are none, the tool is granted as a whole.
	goals string
	// valued lists the options whose value is the next word, and risky those that publish or bring code of their own.
	valued, risky string
}

var builders = map[string]builder{
	"mvn": {
		goals: `clean validate compile test-compile test package verify install
		surefire:test checkstyle:check spotless:check spotless:apply dependency:tree`,
		valued: "-pl -rf -f -P -T -D --projects --resume-from --file --activate-profiles --threads --define",
	},
	"gradle": {
		goals: `clean test check build assemble classes testClasses compileJava compileTestJava compileKotlin
		compileTestKotlin integrationTest jar assembleDebug testDebugUnitTest lint spotlessCheck spotlessApply
		dependencies tasks`,
		valued: "-p -x -D -P --tests --project-dir --exclude-task --console --max-workers --configuration",
		risky:  "--scan -I --init-script",
	},
	"tox": {risky: "exec e -x --override"},
}

// builderName reads ./gradlew as gradle.
func builderName(program string) string {
	name := path.Base(program)
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "w")
}

// routines returns the program with each of its goals, if all are routine.
func (b builder) routines(args []string) (starts [][]string) {
	for i := 1; i < len(args); i++ {
		arg := args[i]
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case among(b.risky, name), !known(arg) && !strings.HasPrefix(arg, "-D"):
			return nil
		case b.goals == "" || strings.HasPrefix(arg, "-P") || name == "--activate-profiles":
			if publishes(arg) || among(b.valued, arg) && i+1 < len(args) && publishes(args[i+1]) {
				return nil
			}
		}
		goal := b.goal(arg)
		switch {
		case among(b.valued, arg):
			i++
		case b.goals == "" || strings.HasPrefix(arg, "-"):
		case goal == "":
			return nil
		case !slices.ContainsFunc(starts, func(start []string) bool { return start[1] == goal }):
			starts = append(starts, []string{args[0], goal})
		}
	}
	if b.goals == "" {
		return [][]string{args[:1]}
	}
	return starts
}

// goal returns the routine goal that a word names, as Gradle's :core:test names test.
func (b builder) goal(word string) string {
	if b.risky != "" {
		word = word[strings.LastIndexByte(word, ':')+1:]
	}
	if among(b.goals, word) {
		return word
	}
	return ""
}
