package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGrantsCoverTheArgumentsOfTestsAndBuilds(t *testing.T) {
	base := lookingRules(t)
	for _, c := range []struct{ approved, grants, covered, other string }{
		{"pytest -q a.py", "pytest *", "timeout 60 pytest -k x", "pytests"},
		{"timeout -k 5 1.5m pytest", "pytest *", "pytest a.py", "timeout 5 rm a"},
		{".venv/bin/pytest a.py", ".venv/bin/pytest *", ".venv/bin/pytest", ".venv/bin/python"},
		{"python3.12 -m pytest a.py", "python3.12 -m pytest *", "python3.12 -m pytest -x", "python3.12 -c 1"},
		{"python -u -m unittest a", "python -u -m unittest *", "python -u -m unittest discover", "python -u -m pip install x"},
		{"python3 tests/runtests.py a", "python3 tests/runtests.py *", "python3 tests/runtests.py b", "python3 a.py"},
		{"uv run --extra dev pytest a", "uv run --extra dev pytest *", "uv run --extra dev pytest b", "uv run --extra dev python"},
		{"poetry run python -m mypy .", "poetry run python -m mypy *", "poetry run python -m mypy a", "poetry publish"},
		{"ruff check --fix .", "ruff check *", "ruff check a.py", "ruff clean"},
		{"tox -e py312", "tox *", "tox -e lint -- a", "tox -e release"},
		{"CI=1 npm test", "npm test *", "env NO_COLOR=1 npm test -- -u", "NODE_OPTIONS=--require=x npm test"},
		{"npm run gen:types -- -w", "npm run gen:types *", "npm run gen:types", "npm run deploy"},
		{"pnpm --filter web test a", "pnpm --filter web test *", "pnpm --filter web test b", "pnpm --filter web publish"},
		{"yarn test:unit a", "yarn test:unit *", "yarn test:unit b", "yarn publish"},
		{"yarn jest a", "yarn jest *", "yarn jest b", "yarn node"},
		{"bun run build", "bun run build *", "bun run build --watch", "bun run a.ts"},
		{"npx vitest run a", "npx vitest *", "npx vitest run b", "npx other"},
		{"npx playwright test a", "npx playwright test *", "npx playwright test b", "npx playwright install"},
		{"node --test a.js", "node --test *", "node --test b.js", "node b.js"},
		{"cargo +nightly test a", "cargo +nightly test *", "RUST_BACKTRACE=1 cargo +nightly test b", "cargo +nightly publish"},
		{"cargo nextest run a", "cargo nextest run *", "cargo nextest run b", "cargo nextest self update"},
		{"mvn -q -pl core test -Dtest=A", "mvn test *", "mvn test -pl web -Dtest=B", "mvn test deploy"},
		{"./mvnw clean verify", "./mvnw clean *,./mvnw verify *", "./mvnw -B verify", "./mvnw verify -P release"},
		{"./gradlew :core:test --tests A", "./gradlew test *", "./gradlew --offline test --tests 'B*'", "./gradlew test -q publish"},
		{"gradle build", "gradle build *", "gradle build -x test", "gradle build --scan"},
		{"git add -A", "git add *,git commit *", "git add . && git commit -m \"$(cat <<'E'\nFix\nE\n)\"", "git push"},
	} {
		rules := base
		rules.Allow = rules.Judge(Action{Kind: Shell, Target: c.approved}).Grants
		assert.Equal(t, "shell("+strings.ReplaceAll(c.grants, ",", "),shell(")+")", strings.Join(rules.Allow, ","))
		rules.expect(t, Allow, c.approved, c.covered)
		rules.expect(t, Ask, c.other)
	}
}

func TestWhatPublishesOrInterpretsIsGrantedAsWritten(t *testing.T) {
	rules := lookingRules(t)
	for _, line := range []string{
		"npm publish", "npm run deploy:prod", "pnpm run release", "yarn run node a.js", "yarn build-and-publish", "bun run a.ts", "npx tsx a.ts", "uv run python a.py",
		"uv run a.py", "python -m http.server", "node -e 1", "cargo publish", "cargo run", "mvn clean deploy", "mvn -v", "mvn test exec:java", "./gradlew pub", "tox exec -- sh",
	} {
		rules.Allow = nil
		rules.Allow = rules.Judge(Action{Kind: Shell, Target: line}).Grants
		assert.Equal(t, []string{"shell(" + line + ")"}, rules.Allow)
		rules.expect(t, Allow, line)
	}
	rules.Allow = []string{"shell(mvn test *)"}
	rules.expect(t, Ask, "mvn test $GOAL", "mvn test clean")
	rules.Allow = []string{"shell(mvn *)"}
	rules.expect(t, Allow, "mvn test deploy")
}
