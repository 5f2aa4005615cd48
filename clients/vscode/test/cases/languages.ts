import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { eventually, fromBed, lastHeard, read, root, run, script, settle, use, write } from "../bed";
import type { Cases, Workbench } from "../workbench";

const servers = fromBed("LANGUAGE_SERVERS");
const folder = join(root, "languages");

/** Each has one function, declared in a closed file and called in an open and a closed one. */
const projects = [
  {
    command: ["gopls"],
    ending: "go",
    symbol: "Area",
    renamed: "Size",
    lib: "package main\n\nfunc Area(side int) int { return side }\n",
    main: "package main\n\nfunc main() { Area(1) }\n",
    use: "package main\n\nvar _ = Area(2)\n",
    typed: 'var _, _ = "😀é", Area(3)',
    change: { old: "side int", new: "side, more int" },
    checksClosedFiles: true,
  },
  {
    command: ["pyright-langserver", "--stdio"],
    ending: "py",
    symbol: "volume",
    renamed: "bulk",
    lib: "def volume(side: int) -> int:\n    return side\n",
    main: "from lib import volume\n\nvolume(1)\n",
    use: "\uFEFFfrom lib import volume\r\n\r\nvolume(2)\r\n",
    typed: 'print("😀é", volume(3))',
    change: { old: "side: int", new: "side: int, more: int" },
    checksClosedFiles: false,
  },
  {
    command: ["typescript-language-server", "--stdio"],
    ending: "ts",
    symbol: "girth",
    renamed: "width",
    lib: "export function girth(side: number) {\n  return side;\n}\n",
    main: 'import { girth } from "./lib";\n\ngirth(1);\n',
    use: 'import { girth } from "./lib";\n\ngirth(2);\n',
    typed: '["😀é", girth(3)];',
    change: { old: "side: number", new: "side: number, more: number" },
    checksClosedFiles: true,
  },
];

/** Opens a window on the projects, with test/servers.ts as an extension. The daemon may start servers too. */
async function openProjects(code: Workbench): Promise<void> {
  write(join(folder, "go.mod"), "module m\n\ngo 1.21\n");
  write(join(folder, "tsconfig.json"), '{"compilerOptions": {"lib": ["es5"]}}');
  let settings = 'mode = "auto"\n';
  for (const { ending, command, ...files } of projects) {
    for (const name of ["lib", "main", "use"] as const) write(join(folder, `${name}.${ending}`), files[name]);
    const whole = [join(servers, command[0] ?? ""), ...command.slice(1)];
    settings += `[language_servers.${ending}]\ncommand = ${JSON.stringify(whole)}\nfiles = ["*.${ending}"]\n`;
  }
  settle(settings);
  await run("env", "--chdir", folder, "agentls", "trust");

  const extension = join(root, "servers");
  const activationEvents = ["onLanguage:go", "onLanguage:python"];
  const manifest = { name: "servers", publisher: "test", version: "1.0.0", engines: { vscode: "^1.100.0" } };
  write(join(extension, "package.json"), JSON.stringify({ ...manifest, main: "servers.js", activationEvents }));
  // VS Code takes its PATH from a login shell, and gopls needs Go.
  const path = `${servers}${delimiter}${process.env.PATH ?? ""}`;
  write(join(extension, "path.txt"), path);
  write(join(extension, "servers.js"), readFileSync("out/servers.js", "utf8"));
  const payload = JSON.stringify([["extensionDevelopmentPath", `vscode-remote://remote${extension}`]]);
  await code.visit(`folder=${folder}&payload=${encodeURIComponent(payload)}`, "Yes");
  await code.openChat();
}

let calls = 0;

/** Has the agent call a tool, and returns what it is told. */
async function call(code: Workbench, tool: string, args: object): Promise<string> {
  const reply = `Called ${++calls}.`;
  script(use(tool, args), { text: reply });
  await code.send("go");
  await code.shows(".assistant", reply);
  await code.idle();
  return lastHeard().Text;
}

async function tryProject(code: Workbench, project: (typeof projects)[number]): Promise<void> {
  const { ending, symbol: name, renamed, typed } = project;
  const [lib, main, used] = [`lib.${ending}`, `main.${ending}`, `use.${ending}`];
  const editorShows = (text: string): Promise<void> =>
    code.page.locator(".editor-instance .view-lines", { hasText: text }).waitFor();

  // With no file of the language open, the question starts its extension.
  assert.match(await call(code, "lookup", { operation: "references", name, path: lib }), new RegExp(`${used}:3`));
  await code.open(main);
  await code.page.keyboard.press("Control+End");
  await code.page.keyboard.insertText(typed);
  await code.page.locator(".tab.dirty").waitFor();
  const references = await call(code, "lookup", { operation: "references", name, path: lib });
  assert.ok(references.includes(`${main}:4: ${typed}`), references);

  await call(code, "lookup", { operation: "rename", name, path: lib, new_name: renamed });
  await editorShows(`${renamed}(3)`);
  assert.equal(read(join(folder, used)), project.use.replaceAll(name, renamed));
  assert.equal(read(join(folder, main)), project.main);
  await code.send("/undo");
  await editorShows(`${name}(3)`);
  await eventually(() => assert.equal(read(join(folder, used)) + read(join(folder, lib)), project.use + project.lib));
  await code.idle();
  await code.prompt.fill("");

  await call(code, "edit", { path: lib, ...project.change });
  if (project.checksClosedFiles) {
    assert.match(await call(code, "diagnostics", { path: used }), new RegExp(`${used}:3: error`));
  } else {
    assert.match(await call(code, "diagnostics", { path: used }), /not checked/);
    await call(code, "edit", { path: main, old: "(1)", new: "(5)" });
    await code.page.locator(".squiggly-error").first().waitFor();
  }
  assert.match(await call(code, "diagnostics", { path: main }), new RegExp(`${main}:4: error`));
  assert.deepEqual(await code.page.locator(".tab .label-name").allTextContents(), [main]);
  await code.command("View: Revert and Close Editor");
}

export const languageCases: Cases = {
  async "a rename in many files opens one editor, which closes with the answer"(code) {
    write("many/tsconfig.json", '{"compilerOptions": {"lib": ["es5"]}}');
    write("many/lib.ts", "export const rate = 1;\n");
    for (let i = 0; i < 12; i++) write(`many/use${i}.ts`, 'import { rate } from "./lib";\n\nrate.toFixed();\n');
    script(use("lookup", { operation: "rename", name: "rate", path: "many/lib.ts", new_name: "tax" }));
    await code.send("rename it");
    await code.shows(".approval", "Always allow edits to these 13 files");
    await code.press("Open Diff");
    await code.page.locator(".multiDiffEditor .view-line", { hasText: "tax.toFixed" }).first().waitFor();
    const proposals = code.page.locator(".tab", { hasText: "Proposed" });
    assert.equal(await proposals.count(), 1);
    await code.screenshot("rename in many files");
    await code.press("Allow");
    await code.shows(".assistant", "Done.");
    await proposals.waitFor({ state: "detached" });
    assert.match(read("many/use11.ts"), /tax\.toFixed/);
    await run("rm", "-r", "many");
  },

  async "the agent asks VS Code's own language servers"(first) {
    const code = await first.newWindow();
    try {
      await openProjects(code);
      for (const project of projects) await tryProject(code, project);
      const running = await run(
        "pgrep",
        "--full",
        "--list-full",
        "--ns",
        String(process.pid),
        "--nslist",
        "net",
        "gopls|--stdio",
      );
      const programs = running.match(/(gopls|pyright-langserver --stdio|typescript-language-server --stdio)$/gm);
      assert.deepEqual(programs?.sort(), ["gopls", "pyright-langserver --stdio"]);
    } catch (error) {
      await code.screenshot("failed language servers");
      throw error;
    } finally {
      await code.page.close();
    }
  },
};
