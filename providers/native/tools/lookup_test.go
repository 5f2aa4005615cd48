package tools_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// lookup takes the operation, and then as many as needed of the name, path and line.
func lookup(operation string, more ...any) scripted.Call {
	given := args{"operation": operation}
	for i, value := range more {
		given[[]string{"name", "path", "line"}[i]] = value
	}
	return call("lookup", given)
}

func rename(name, to string, place ...any) scripted.Call {
	given := args{"operation": "rename", "name": name, "new_name": to}
	for i, value := range place {
		given[[]string{"path", "line"}[i]] = value
	}
	return call("lookup", given)
}

// project has the real language servers.
func project(t *testing.T, files map[string]string) *testbed.Bed {
	bed := testbed.New(t)
	bed.UseLanguageServers()
	for name, content := range files {
		bed.Write(name, content)
	}
	return bed
}

// answer is a call with what the model must be told. Each … stands for any text.
type answer struct {
	scripted.Call
	want string
}

func callsOf(answers []answer) (calls []scripted.Call) {
	for _, a := range answers {
		calls = append(calls, a.Call)
	}
	return calls
}

func expect(t *testing.T, bed *testbed.Bed, mode state.Mode, answers ...answer) []state.Item {
	return check(t, start(bed, mode, callsOf(answers)...), answers)
}

func check(t *testing.T, turn turn, answers []answer) []state.Item {
	told, items := turn.finish()
	require.Len(t, told, len(answers))
	for i, a := range answers {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(a.want), "…", ".*")
		assert.Regexp(t, "(?s)^"+pattern+"$", strings.TrimSpace(told[i]), "%v", a.Call)
	}
	return items
}

func goProject() map[string]string {
	return map[string]string{
		"go.mod":    "module example.com/shop\n\ngo 1.22\n",
		"README.md": "Area is in shapes.\n",
		"shapes/shapes.go": `package shapes

type Circle struct{ R int }

type Square struct{ Side int }

// Area is rough.
func (c Circle) Area() int { return 3 * c.R * c.R }

func (s *Square) Area() int { return s.Side * s.Side }

func Unit() Circle { return Circle{R: 1} }
`,
		"main.go": "\uFEFF" + strings.ReplaceAll(`package main

import (
	"strings"

	"example.com/shop/shapes"
)

// Unit is not declared here.
func main() {
	Units := "Unit"
	println(Units, "😀", shapes.Unit().Area(), (&shapes.Square{}).Side)
	println(strings.ToUpper("Area"))
}
`, "\n", "\r\n"),
	}
}

func TestLookupWithGopls(t *testing.T) {
	bed := project(t, goProject())
	const use = `main.go:12: println(Units, "😀", shapes.Unit().Area(), (&shapes.Square{}).Side)`
	const unit = "shapes/shapes.go:12: func Unit() Circle { return Circle{R: 1} }"
	const circle = "shapes/shapes.go:8: func (c Circle) Area() int { return 3 * c.R * c.R }"
	const square = "shapes/shapes.go:10: func (s *Square) Area() int { return s.Side * s.Side }"
	items := expect(t, bed, state.ModeAuto,
		answer{lookup("definition", "Unit"), unit},
		answer{lookup("references", "Circle.Area"), use + "\n" + circle},
		answer{lookup("definition", "Unit", "main.go"), unit},
		answer{lookup("definition", "shapes.Unit", "main.go", 3), unit},
		answer{lookup("definition", "(*Square).Area", "shapes"), square},
		answer{lookup("definition", "Area", "main.go", 12), circle},
		answer{lookup("definition", "strings.ToUpper"), "/…/strings/strings.go:…: func ToUpper(s string) string {"},
		answer{lookup("references", "Area"), "2 symbols are named Area; give the path and line of one:\n" + circle + "\n" + square},
		answer{lookup("references", "Triangle.Area"), "found no Triangle.Area, only others named Area…" + square},
		answer{lookup("references", "Unit", "main.go", 9), "Error: the language server knows no symbol at Unit in main.go…"},
		answer{lookup("references", "rough"), "Error: found no symbol named rough…"},
		answer{lookup("references", "Missing"), "Error: found no symbol named Missing…"},
		answer{lookup("type", "Units"), "main.go:11: Units := \"Unit\"\n\nvar Units string"},
		answer{lookup("type", "Circle.Area"), circle + "\n\nfunc (c Circle) Area() int\nArea is rough.…"},
		answer{lookup("symbols", "", "shapes/shapes.go"), "shapes/shapes.go:3: …:5: …" + circle + "\n" + square + "\n" + unit},
		answer{lookup("symbols", "are"), "…:5: type Square struct{ Side int }\n" + circle + "\n" + square},
		answer{lookup("symbols", "", "README.md"), "Error: no language server…; use grep"},
		answer{rename("Area", "Size"), "no file was changed: 2 symbols are named Area…"},
		answer{rename("Unit", "One", "main.go", 10), "Error: no file was changed: line 10 of main.go does not have the name Unit; these do: 9, 11, 12"},
		answer{rename("Unit", "Circle"), "Error: no file was changed: …conflicts…"},
		answer{rename("ToUpper", "Up", "main.go"), "Error: no file was changed: ToUpper is declared outside the workspace"},
		answer{rename("shapes", "forms", "shapes/shapes.go", 1), "Error: no file was changed: …would also rename files…"},
		answer{rename("Circle.Area", "Size"), "Renamed 3 places in 2 files.\n\nEdited main.go (+1 -1).\n…" +
			"The old name is still on 3 lines…\nREADME.md:1: Area is in shapes.\nmain.go:13: …\n" + square + "…"},
		answer{lookup("references", "Size"), "main.go:12: …Size()…\nshapes/shapes.go:8: …"},
	)
	assert.Equal(t, strings.Replace(goProject()["main.go"], ".Area()", ".Size()", 1), bed.Read("main.go"))
	assert.Equal(t, &state.Tool{
		Name: "lookup", Label: "Look up", Kind: state.ToolSearch, Title: "references of Circle.Area", Summary: "2 references",
		Locations: []state.Location{{Path: "main.go", Line: 12}, {Path: "shapes/shapes.go", Line: 8}},
	}, items[1].Tool)
	renamed := items[len(items)-2].Tool
	assert.Contains(t, renamed.Label+" "+renamed.Title+": "+renamed.Summary, "Rename Circle.Area → Size: 2 files, +3 -3")
}

func TestLookupWithPyright(t *testing.T) {
	bed := project(t, map[string]string{
		"cart.py": `class Cart:
    def __init__(self, owner: str):
        self.owner = owner

    @property
    def total(self) -> int:
        """The total."""
        return 1


def total(carts: list[Cart]) -> int:
    return sum(cart.total for cart in carts)
`,
		"app.py":    "from cart import Cart, total\n\nprint('😀 total', total([Cart('me')]))\n",
		"marked.py": "\uFEFFfrom cart import total\r\n\r\ntotal([])\r\n",
	})
	expect(t, bed, state.ModeAuto,
		answer{lookup("references", "Cart.total"), "cart.py:6: def total(self) -> int:\ncart.py:12: return sum(cart.total for cart in carts)"},
		answer{lookup("definition", "total", "app.py"), "cart.py:11: def total(carts: list[Cart]) -> int:"},
		answer{lookup("definition", "total"), "2 symbols are named total…cart.py:6: …cart.py:11: …"},
		answer{lookup("type", "self.owner", "cart.py", 3), "cart.py:3: self.owner = owner\n\n(variable) owner: str"},
		answer{lookup("symbols", "", "cart.py"), "cart.py:1: …cart.py:2: …cart.py:6: …cart.py:11: def total(carts: list[Cart]) -> int:"},
		answer{rename("owner", "user", "cart.py", 3), "no file was changed: 2 symbols are named owner…as in x.owner…"},
		answer{rename("total", "sum_up", "cart.py", 11), "Renamed 5 places in 3 files.…"},
	)
	assert.Equal(t, "from cart import Cart, sum_up\n\nprint('😀 total', sum_up([Cart('me')]))\n", bed.Read("app.py"))
	assert.Equal(t, "\uFEFFfrom cart import sum_up\r\n\r\nsum_up([])\r\n", bed.Read("marked.py"))
}

func TestLookupWithTypeScript(t *testing.T) {
	bed := project(t, map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true, "target": "es2022", "module": "nodenext"}, "include": ["src"]}`,
		"src/tax.ts": `export const rate = 0.2;

export class Bill {
  constructor(readonly net: number) {}
  gross(): number {
    const extra = this.net * rate;
    return this.net + extra;
  }
}
`,
		"src/app.ts":        "\uFEFFimport { Bill, rate } from './tax';\r\nexport const all = { rate, text: '😀 rate', sum: new Bill(rate).gross() };\r\n",
		"web/tsconfig.json": "{}",
		"web/net.ts":        "export function gross() {}\n",
		"src/use.ts":        "import { all } from './app';\nexport const $rate = all.rate;\n",
	})
	expect(t, bed, state.ModeAuto,
		answer{lookup("definition", "gross"), "2 symbols are named gross…src/tax.ts:5: …web/net.ts:1: …"},
		answer{lookup("definition", "Bill", "src/app.ts"), "src/tax.ts:3: export class Bill {…"},
		answer{lookup("references", "Bill.gross"), "src/app.ts:2: …\nsrc/tax.ts:5: gross(): number {"},
		answer{lookup("definition", "rate"), "src/tax.ts:1: export const rate = 0.2;…"},
		answer{lookup("type", "extra"), "src/tax.ts:6: …\n\nconst extra: number"},
		answer{lookup("symbols", "", "src/tax.ts"), "src/tax.ts:1: …:3: …:4: …\nsrc/tax.ts:5: gross(): number {"},
		answer{lookup("symbols", "gros"), "src/tax.ts:5: gross(): number {\nweb/net.ts:1: export function gross() {}"},
		answer{rename("tax.rate", "vat"), "Renamed 5 places in 2 files.…"},
	)
	assert.Equal(t, "\uFEFFimport { Bill, vat } from './tax';\r\nexport const all = { rate: vat, text: '😀 rate', sum: new Bill(vat).gross() };\r\n",
		bed.Read("src/app.ts"))
}
