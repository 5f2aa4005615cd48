import assert from "node:assert/strict";
import type { Change } from "../../src/protocol";
import { eventually, exists, lastHeard, script, use, workspace, write } from "../bed";
import type { Cases } from "../workbench";

const create = (path: string) => use("write", { path, content: "new\n" });

export const approvalCases: Cases = {
  async "one chord allows and leaves the draft, and another allows all edits"(code) {
    const { keyboard } = code.page;
    script(use("shell", { command: "touch chord.txt" }), create("first.txt"), create("second.txt"), create(".envrc"));
    await code.send("go");
    await keyboard.type("half a ");
    await code.keysCount("touch chord.txt");
    await keyboard.press("Control+Alt+y");
    await code.keysCount("Allow all edits in this session");
    await keyboard.type("thought");
    await code.screenshot("all edits");
    await keyboard.press("Control+Alt+Shift+y");
    await code.keysCount("This file is protected");
    await code.screenshot("protected");
    await keyboard.press("Control+Alt+n");
    await code.shows(".assistant", "Done.");
    await code.holds("half a thought");
    assert.deepEqual(["chord.txt", "first.txt", "second.txt", ".envrc"].map(exists), [true, true, true, false]);
  },

  async "Enter in a card's field leaves the composer empty"(code) {
    script(use("shell", { command: "touch refused.txt" }));
    await code.send("go");
    await code.note.pressSequentially("not now");
    await code.page.keyboard.press("Enter");
    await code.shows(".assistant", "Done.");
    await code.holds("");
    await code.page.keyboard.insertText("/mode plan");
    await code.page.keyboard.press("Enter");
    await code.shows(".picker", "plan");
  },

  async "question cards take ticks, own words and a refusal"(code) {
    const questions = [
      { question: "Which parts?", choices: ["Parser", "Printer", "Docs"], multiple: true },
      { question: "Which name?", choices: ["ast"] },
    ];
    script(use("request_user_input", { questions }), use("request_user_input", { question: "Anything else?" }));
    await code.send("ask me");
    await code.chat.getByRole("checkbox", { name: "Parser" }).check();
    await code.chat.getByRole("checkbox", { name: "Docs" }).check();
    await code.screenshot("ticks");
    await code.press("Send the ticked answers");
    const own = code.chat.getByRole("region", { name: "Which name?" }).getByRole("textbox");
    await own.fill("tree");
    await own.press("Enter");
    await code.shows(".approval", "Anything else?");
    assert.match(lastHeard().Text, /Which parts.*Parser.*Docs.*Which name.*tree/s);
    assert.doesNotMatch(lastHeard().Text, /Printer/);
    await code.press("Dismiss");
    await code.shows(".assistant", "Done.");
    await code.holds("");
  },

  async "an edit's new errors show while its diff is folded, and lead to their line"(code) {
    write("broken.txt", "one\ntwo\n");
    const errors = [
      { path: "broken.txt", line: 2, message: "undefined: <b>shapes</b>.Area (compiler)" },
      { path: "app/main.ts", line: 14, message: `Type ${"Long".repeat(60)} is not assignable`, uncertain: true },
    ];
    const diffs = [{ path: "shapes.go", patch: "@@ -1 +1 @@\n-Area\n+Size\n", added: 1, removed: 1 }];
    const remark = "1 new error, 1 error that may be older";
    const tool = { name: "edit", label: "Edit", kind: "edit", title: "shapes.go", diffs, remark, errors } as const;
    const changes: Change[] = [{ type: "item", item: { id: "1", kind: "tool", turnId: "t", status: "done", text: "", tool } }];
    await code.post({ type: "update", update: { sessionId: await code.session(), seq: 1, changes } });
    await code.shows(".remarks", /1 new error.*broken.txt:2 undefined: <b>shapes<\/b>.Area.*app\/main.ts:14/);
    await code.chat.getByRole("link", { name: "broken.txt:2" }).click();
    await code.page.locator(".statusbar-item", { hasText: "Ln 2," }).waitFor();
    await code.screenshot("new errors");
    await code.command("View: Close All Editors");
  },

  async "ports, a host's card and an outside command show"(code) {
    const id = await code.session();
    const ports = [{ inside: 3000, local: 41234 }, ...[5173, 5174, 5175].map((port) => ({ inside: port, local: port }))];
    const command = { kind: "tool", turnId: "t", tool: { name: "shell", kind: "command", title: "pip install x" } } as const;
    const changes: Change[] = [
      {
        type: "session",
        session: {
          id,
          title: "",
          cwd: workspace,
          agent: "native",
          model: "m",
          mode: "ask",
          status: "waiting",
          createdAt: 0,
          updatedAt: 0,
          noSandbox: "why",
          ports,
        },
      },
      {
        type: "item",
        item: { ...command, id: "1", status: "done", text: "", tool: { ...command.tool, title: "git push", outside: true } },
      },
      { type: "item", item: { ...command, id: "2", status: "pending", text: "Collecting x" } },
      {
        type: "approval",
        approval: {
          id: "a",
          itemId: "2",
          kind: "host",
          title: "Connect to pypi.org",
          command: "pip install x",
          options: [{ id: "allow", label: "Allow" }],
        },
      },
    ];
    await code.post({ type: "update", update: { sessionId: id, seq: 1, changes } });
    await code.shows(".approval", /Connect to pypi.org.*pip install x/);
    await code.shows(".output", "Collecting x");
    await code.shows(".tool", "Outside the sandbox:git push");
    await code.shows(".usage", "no sandbox");
    const link = code.chat.getByRole("link", { name: "localhost:41234 (3000 inside)" });
    assert.equal(await link.getAttribute("title"), "http://localhost:41234");
    await code.chat.getByRole("link", { name: "localhost:5175", exact: true }).waitFor();
    await code.screenshot("sandbox");
  },

  async "a chord allows no card that is new or hidden"(code) {
    const { keyboard } = code.page;
    const refusal = code.page.locator(".statusbar-item", { hasText: "read the request" });
    script(use("shell", { command: "touch seen.txt" }), use("shell", { command: "touch unseen.txt" }));
    await code.send("go");
    await code.keysCount("touch seen.txt");
    await code.command("View: Toggle Primary Side Bar Visibility");
    await code.prompt.waitFor({ state: "hidden" });
    await keyboard.press("Control+Alt+y");
    await refusal.waitFor();
    await code.keysCount("touch seen.txt");
    await refusal.waitFor({ state: "detached" });
    assert.ok(!exists("seen.txt"));

    // The key is held down until it has met the next card.
    const next = code.chat.locator(".approval", { hasText: "touch unseen.txt" });
    await code.prompt.click();
    for (const key of ["Control", "Alt"]) await keyboard.down(key);
    await eventually(async () => {
      await keyboard.down("y");
      assert.ok((await next.isVisible()) && (await refusal.isVisible()));
    });
    await keyboard.down("y");
    for (const key of ["y", "Alt", "Control"]) await keyboard.up(key);
    await code.press("Deny");
    await code.shows(".assistant", "Done.");
    assert.deepEqual(["seen.txt", "unseen.txt"].map(exists), [true, false]);
  },
};
