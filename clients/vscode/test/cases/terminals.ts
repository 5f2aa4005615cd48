import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually, fromBed, lastHeard, read, root, run, script, settle, use, workspace, write } from "../bed";
import type { Cases, Workbench } from "../workbench";

interface Listed {
  id: string;
  busy: boolean;
}

async function terminals(): Promise<Listed[]> {
  return (JSON.parse(await run("agentls", "term", "list", "--json")) as { terminals: Listed[] }).terminals;
}

export function busyness(...want: boolean[]): Promise<void> {
  return eventually(async () => assert.deepEqual((await terminals()).map(({ busy }) => busy).sort(), want));
}

export function propose(command: string): void {
  script(use("run_command_in_current_shell", { summary: "Create the marker", reason: "the check looks for it", command }));
}

async function openShell(code: Workbench, profile: string): Promise<void> {
  await code.command("Create New Terminal (With Profile)");
  await code.pick(profile);
  await code.prompted();
}

/** VS Code loses output that comes at once after a command's start, so this waits until the start is known. */
const started = `until ${fromBed("AGENTLS")} term list --json | grep -q '"busy": *true'; do sleep .1; done`;

export const terminalCases: Cases = {
  async "a command fails, the indicator lights, /fix, Run, and it passes"(code) {
    write("checked.txt", "fine\nwrong\n");
    write("check.sh", `${started}\ntest -f marker || { echo 'checked.txt:2:1: no marker' >&2; exit 3; }\necho passed\n`);
    await code.open("checked.txt");
    await code.newTerminal();
    const heard = lastHeard();
    await code.type("sh check.sh\n");
    await code.failure.filter({ hasText: "exit 3" }).waitFor();
    await code.page.locator(".squiggly-error").waitFor();
    await code.shows(".failure", "sh check.sh");
    assert.deepEqual(lastHeard(), heard);
    await code.screenshot("failed command");

    script(use("diagnostics", {}), { text: "Looked." });
    await code.send("any problems?");
    await code.shows(".assistant", "Looked.");
    assert.doesNotMatch(lastHeard().Text, /no marker/);

    propose("touch marker && sh check.sh");
    await code.type("half typed");
    await code.page.keyboard.press("Control+Alt+x");
    await code.shows(".approval", "touch marker && sh check.sh");
    assert.match(lastHeard().Text, /bash command failed with exit code 3[^]*sh check.sh[^]*no marker/);
    await code.chat.locator(".approval.keyed").waitFor();
    await code.screenshot("fix");
    await code.press("Run");
    await code.shows(".assistant", "Done.");
    assert.match(lastHeard().Text, /Exit code: 0/);
    assert.match(lastHeard().Text, /passed/);
    await code.failure.waitFor({ state: "hidden" });
    await code.page.locator(".squiggly-error").waitFor({ state: "detached" });

    // It ends too soon for VS Code to be sure of its output.
    await code.type("nosuchprogram\n");
    await code.failure.filter({ hasText: "exit 127" }).waitFor();
    script({ text: "No fix." });
    await code.press("Fix");
    await code.shows(".notice", "No fix was proposed");
    assert.match(lastHeard().Text, /exit code 127[^]*nosuchprogram[^]*(did not capture|command not found)/);
    await code.type("exit\n");
    await code.failure.waitFor({ state: "hidden" });
    await code.command("View: Close All Editors");
  },

  async "in zsh and fish, a traceback is one problem, the fix key sends once, and Run gets an instant output"(code) {
    write(join(root, "home/.zshrc"), "");
    write(join(root, "tmp/root-code-server-zsh/keep"), ""); // The zsh for which VS Code makes this gets no integration.
    write(join(root, "data/fish/generated_completions/none.fish"), ""); // Else fish reads every manual page.
    write("half.py", "import sys\n1 / 0\n");
    write("half.sh", `${started}\nprintf '  File "half.py", line 2, in <module>\\nZeroDivisionError: by zero\\n'\nexit 4\n`);
    for (const shell of ["zsh", "fish"]) {
      await openShell(code, shell);
      await code.type("sh half.sh\n");
      await code.failure.filter({ hasText: "exit 4" }).waitFor();
      await code.command("Problems: Focus on Problems View");
      await code.page.locator(".markers-panel .marker-message", { hasText: "ZeroDivisionError: by zero" }).waitFor();
      await code.command("Terminal: Focus Terminal");

      await code.newSession();
      propose(`echo ran-in-${shell} | tr a-z A-Z`);
      await code.terminal.click();
      await code.page.keyboard.type("half typed"); // After F1, the terminal takes keys and no inserted text.
      await code.terminal.filter({ hasText: /half\styped/ }).waitFor();
      for (let i = 0; i < 2; i++) await code.page.keyboard.press("Control+Alt+x");
      await code.shows(".approval", `ran-in-${shell}`);
      assert.match(lastHeard().Text, new RegExp(`${shell} command failed with exit code 4[^]*half.sh[^]*by zero`));
      await code.press("Run");
      await code.shows(".assistant", "Done.");
      assert.match(lastHeard().Text, new RegExp(`^RAN-IN-${shell.toUpperCase()}\\s+The user chose Run. Exit code: 0. What`));
      await code.idle();
      assert.equal(await code.chat.locator(".user").count(), 1);
      await code.failure.waitFor({ state: "hidden" });
      await code.type("");
      await code.page.keyboard.press("Control+y");
      await code.terminal.filter({ hasText: /RAN-IN.*half\styped/ }).waitFor();
      await code.screenshot(shell);
      await code.command("Terminal: Kill All Terminals");
      await busyness();
    }

    await openShell(code, "dash");
    propose("echo unheard > unheard");
    await code.send("and in a shell with no integration");
    await code.press("Run");
    await code.shows(".tool", "output not captured");
    await eventually(() => assert.equal(read("unheard"), "unheard\n"));
    await code.type("exit\n");
    await busyness();
  },

  async "Run passes over a delegate's terminal, and reaches the shell after a reload"(code) {
    settle(`[delegate]\ncommand = ["sh", "-c", "echo at work; exec sleep 600"]\n`);
    await code.newTerminal();
    await code.type("given up");
    await code.terminal.filter({ hasText: /given\sup/ }).waitFor(); // The signal would overtake what is unread.
    await code.page.keyboard.press("Control+c");
    await code.prompted();
    await code.type("false\n");
    const id = (await terminals())[0]?.id ?? "";
    await eventually(async () => assert.match(await run("agentls", "term", "read", "--terminal", id), /^\$ false\n/));

    await code.send("?write the docs");
    await code.terminal.filter({ hasText: /at\swork/ }).waitFor();
    propose("echo after-reload | tr a-z A-Z");
    await code.send("build it");
    await code.shows(".approval", "after-reload");
    const before = (await terminals()).map(({ id }) => id);

    await code.reload();
    await code.loaded();
    await eventually(async () =>
      assert.deepEqual(
        (await terminals()).map(({ id }) => before.includes(id)),
        [false],
      ),
    );
    await code.prompted();
    await code.failure.filter({ hasText: "exit 1" }).waitFor();
    await code.press("Run");
    await code.shows(".assistant", "Done.");
    assert.match(lastHeard().Text, /^AFTER-RELOAD\s+The user chose Run. Exit code: 0/);
    await code.type("exit\n");
    await busyness();
  },

  async "Insert never executes, a busy terminal is read but not typed into, and Ctrl+C is no failure"(code) {
    await code.newTerminal();
    propose("echo one > inserted\necho two >> inserted");
    await code.send("write two lines");
    await code.press("Dismiss");
    await code.shows(".tool[data-status=cancelled]", "echo one > inserted ↵ echo two");
    await code.idle();
    await code.send("once more");
    await code.press("Insert");
    await code.terminal.filter({ hasText: /echo\stwo/ }).waitFor();
    await code.idle();
    assert.ok(!existsSync(join(workspace, "inserted")));
    await code.page.locator(".xterm.focus").waitFor();
    await code.page.keyboard.press("Enter");
    await eventually(() => assert.equal(read("inserted"), "one\ntwo\n"));
    await busyness(false);

    write("serve.sh", `${started}\necho "listening on port 8123"\nsleep 600\n`);
    await code.type("sh serve.sh\n");
    await code.terminal.filter({ hasText: /port\s8123/ }).waitFor();
    await code.send("try again");
    await code.shows(".tool[data-status=failed]", "a program is running");
    await code.idle();
    script({ text: "I see." });
    await code.send("what is in @terminal now");
    await code.shows(".assistant", "I see.");
    assert.match(lastHeard().Text, /sh serve.sh\s+listening on port 8123/);

    await code.type("");
    await code.page.keyboard.press("Control+c");
    await busyness(false);
    await code.send("/fix now");
    await code.shows(".banner", "nothing to fix");
    await code.type("exit\n");
    await busyness();
  },

  async "a split opens beside its target, the agent is told, and the keyboard comes back"(code) {
    const panes = code.page.locator(".terminal-split-pane .xterm-rows:visible");
    const shell = "echo $PWD; env | grep -c AGENTLS_SPLIT";
    write("sub/keep", "");
    write("delegate.sh", `printf '%s' "$1" > "$AGENTLS_DELEGATE_ID"\nexec sleep 600\n`);
    settle(`[confirm]\ninput = "auto"\ncreate = "auto"\n[delegate]\ncommand = ["sh", "${workspace}/delegate.sh"]\n`);
    await code.newTerminal();
    await busyness(false);
    const [target] = await terminals();

    const place = { summary: "Beside", placement: "new_split", split_direction: "left", working_directory: "sub" };
    script(use("create_workspace", { ...place, command: `(${shell}) > beside` }));
    await code.send("split it");
    await code.shows(".assistant", "Done.");
    assert.match(lastHeard().Text, /VS Code chooses a split's side/);
    await eventually(() => assert.equal(read("sub/beside"), `${workspace}/sub\n0\n`));
    await panes.nth(1).filter({ hasText: "beside" }).waitFor();
    await code.page.keyboard.insertText("typed on");
    assert.equal(await code.prompt.inputValue(), "typed on");
    await code.screenshot("split");

    // Another tab is in front now, and the person is in a file.
    await run("agentls", "term", "open", "--terminal", target?.id ?? "");
    await eventually(async () => assert.equal(await panes.count(), 1));
    await code.open("delegate.sh");
    const task = "keep ${env:HOME} as it is";
    const opened = await run("agentls", "delegate", "--split", "down", "--terminal", target?.id ?? "", task);
    await eventually(() => assert.ok(read(opened.trim()).startsWith(task)));
    assert.equal(await panes.count(), 3);
    await code.page.locator(".monaco-editor.focused").waitFor();
    await busyness(false, false, false, true);
    await code.command("Terminal: Kill All Terminals");
    await code.command("View: Close All Editors");
    await busyness();
  },

  async "terminals are opened, focused and closed, and a delegate gets its prompt as one argument"(code) {
    write("delegate.sh", `printf '%s\\0' "$AGENTLS_DELEGATE_ID" "$@" > delegated\nexec sleep 600\n`);
    settle(`[delegate]\ncommand = ["sh", "${workspace}/delegate.sh"]\n`);
    write("sub/keep", "");
    script(
      use("create_workspace", { summary: "Where", placement: "new_split", working_directory: "sub", command: "pwd > here" }),
    );
    await code.send("open one");
    await code.press("Open");
    await eventually(() => assert.equal(read("sub/here"), `${workspace}/sub\n`));
    await code.idle();
    assert.match(lastHeard().Text, /no terminal to split, so it is a tab/);

    const task = 'say "it\'s" $(touch owned) `id` $HOME ${env:HOME} ${workspaceFolder} ${a${env:HOME}} $${\n& 😀 \\';
    await code.send(`?${task}`);
    await eventually(() => assert.equal(read("sub/delegated").split("\0").length, 3));
    const [id = "", prompt = ""] = read("sub/delegated").split("\0");
    assert.equal(prompt.slice(0, task.length), task);
    await code.command("Focus on Sessions View");
    const row = code.page.getByRole("tree", { name: "Sessions" }).getByRole("treeitem").filter({ hasText: "say" });
    await row.filter({ hasText: "running" }).waitFor();
    await code.screenshot("delegate");

    settle(`[confirm]\ninput = "auto"\ncreate = "auto"\n`);
    await run("agentls", "term", "open", "--terminal", id);
    await busyness(false, false, true);
    await row.click();
    await code.page.locator(".xterm.focus").waitFor();
    for (const each of await terminals()) await run("agentls", "term", "close", "--terminal", each.id);
    await row.filter({ hasText: "ended" }).waitFor();
    await busyness();
    await code.page.getByRole("button", { name: "Sessions Section" }).click();
  },
};
