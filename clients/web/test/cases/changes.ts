import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import {
  eventually,
  exists,
  inRepository,
  lastHeard,
  read,
  script,
  scriptFor,
  use,
  write,
} from "../../../vscode/test/bed";
import { type Case, desktop, type Device } from "../device";
import { Editor } from "../editor";
import { Network } from "../network";

function buttonOf({ page }: Device, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
}

const gap = "\t// Unchanged.\n".repeat(9);
const before = `package cache\n\nfunc (c *Cache) Get(key string) Entry {\n\tc.mu.Lock()\n${gap}\treturn nil\n}\n`;
const after = before
  .replace(
    "\tc.mu.Lock()\n",
    "\tif entry, ok := c.entries[key]; ok && !entry.Expired(time.Now()) {\n\t\treturn entry\n\t}\n",
  )
  .replace("nil", "c.load(key)");

/** Has the agent change two places of store.go, with nothing to allow. */
async function change(editor: Editor): Promise<void> {
  write("store.go", before);
  await editor.call("session/configure", { mode: "auto" });
  script(use("read", { path: "store.go" }), use("write", { path: "store.go", content: after }), {
    text: "See store.go:17.",
  });
  await editor.send("make it faster");
  await editor.idle();
}

export const changeCases: Record<string, Case> = {
  "a comment outlasts a redraw, a reload and a lost answer": (device) =>
    Editor.during(async (editor) => {
      await change(editor);
      const phone = await device();
      const { page } = phone;
      const network = await Network.of(page);
      const field = page.getByRole("textbox", { name: "Comment" });
      await phone.open(editor.sessionId);
      await page.getByRole("link", { name: "store.go:17" }).tap();
      await page.getByText("if entry, ok").tap();
      await page.getByText("+\t\treturn entry").tap();
      await field.fill("This reads without");
      await page.getByText("Comment on lines 4–5 of store.go").waitFor();
      await phone.screenshot("writing");

      script(use("write", { path: "store.go", content: `// Package cache keeps entries.\n${after}` }));
      await editor.send("add a comment");
      await page.getByText("Comment on lines 5–6 of store.go").waitFor();
      await page.keyboard.type(" the lock.");
      await page.reload();
      await page.locator(".chosen").first().waitFor();
      assert.equal(await field.inputValue(), "This reads without the lock.");

      network.loseAnswerTo("comment/add");
      await buttonOf(phone, "Save").tap();
      await eventually(async () => assert.equal((await editor.state()).comments?.length, 1));
      await network.cut();
      await network.mend();
      await field.waitFor({ state: "hidden" });

      await page.getByText("c.mu.Lock()").tap();
      await field.fill("Keep this?");
      await buttonOf(phone, "Save").tap();
      await page.getByRole("group", { name: "removed lines" }).getByRole("button", { name: "Edit" }).tap();
      await field.fill("Keep this.");
      await buttonOf(phone, "Save").tap();
      await field.waitFor({ state: "hidden" });
      await phone.screenshot("comments");
      script({ text: "Fixed." });
      await buttonOf(phone, "Send").tap();
      await page.getByRole("log").getByText("Fixed.").waitFor();
      assert.match(lastHeard().Text, /^Address 2 comments/);
      assert.match(
        lastHeard().Text,
        /store.go:5-6\n```\n\tif entry[^`]*return entry\n```\nThis reads without the lock\./,
      );
      assert.match(lastHeard().Text, /removed above this one\)\n```\n\tc.mu.Lock\(\)\n```\nKeep this\./);
    }),

  "a review by keys, with findings, among hundreds of files": (device) =>
    inRepository(() =>
      Editor.during(async (editor) => {
        await change(editor);
        for (let i = 0; i < 300; i++) write(`many/file${i}.txt`, `${i}\n`.repeat(100));
        const desk = await device(desktop);
        const { page } = desk;
        await desk.open(editor.sessionId);
        await desk.send("/changes uncommitted");
        await page.locator("summary", { hasText: "many/file299.txt" }).waitFor();
        assert.equal(await page.locator(".changed .hunk").count(), 0);
        await page.getByRole("combobox", { name: "Scope" }).selectOption("Session");
        await page.getByText("c.load(key)").waitFor();

        const findings = [4, 17].map((line) => ({
          path: "store.go",
          line,
          code: after.split("\n")[line - 1],
          severity: "warning",
          text: `Doubt about ${line}`,
        }));
        scriptFor("# These are", { text: JSON.stringify({ findings }) });
        await buttonOf(desk, "Ask for a Review…").click();
        await page.getByRole("dialog").getByRole("button", { name: "native" }).click();
        await page.getByRole("group", { name: "Finding on line 4" }).getByRole("button", { name: "Keep" }).click();
        await page.getByRole("group", { name: "Comment on line 4" }).waitFor();
        await page.getByRole("status").getByText("Review: 2 findings").waitFor();
        await desk.screenshot("findings");
        await buttonOf(desk, "Drop All").click();

        await page.locator("summary").focus();
        for (const key of ["Tab", "Tab", "Tab", "Shift+ArrowDown", "Shift+ArrowDown", "Enter"])
          await page.keyboard.press(key);
        await page.keyboard.type("Say what it returns.");
        await page.keyboard.press("Control+Enter");
        await page.locator(".hunk :focus", { hasText: "func (c *Cache)" }).waitFor();
        const comments = (await editor.state()).comments?.map(
          ({ line, endLine, text }) => `${line}-${endLine} ${text}`,
        );
        assert.deepEqual(comments, ["1-3 Say what it returns.", "4-4 Doubt about 4"]);
      }),
    ),

  "revert, undo and redo ask first": (device) =>
    Editor.during(async (editor) => {
      await change(editor);
      const phone = await device();
      const { page } = phone;
      const answer = (name: string): Promise<void> => page.locator(".approval").getByRole("button", { name }).tap();
      await phone.open(editor.sessionId);
      await phone.screenshot("between turns");
      await buttonOf(phone, "Undo").tap();
      await page.locator(".approval", { hasText: /Undo "make it faster"\?.*store.go/ }).waitFor();
      assert.equal(read("store.go"), after);
      await phone.screenshot("undo");
      await answer("Undo");
      await phone.holds("make it faster");
      assert.equal(read("store.go"), before);
      await buttonOf(phone, "Redo").tap();
      await answer("Redo");
      await phone.holds("");
      await buttonOf(phone, "Undo").waitFor();
      await buttonOf(phone, "Redo").waitFor({ state: "hidden" });

      await buttonOf(phone, "Review").tap();
      await buttonOf(phone, "Revert Hunk").last().tap();
      await buttonOf(phone, "Revert").tap();
      await page.getByText("c.load(key)").waitFor({ state: "detached" });
      assert.equal(read("store.go"), after.replace("c.load(key)", "nil"));
      await buttonOf(phone, "Redo").waitFor();
    }),

  "a worktree's work lands from its changes": (device) =>
    inRepository(() =>
      Editor.during(async (editor) => {
        editor.sessionId = (await editor.call("session/new", { worktree: true, mode: "auto" })).session.id;
        script(use("write", { path: "landed.txt", content: "from the worktree\n" }));
        await editor.send("work apart");
        await editor.idle();
        const phone = await device();
        await phone.open(editor.sessionId);
        await buttonOf(phone, "Land…").waitFor();
        await buttonOf(phone, "Review").tap();
        await phone.page.getByText("+from the worktree").waitFor();
        await buttonOf(phone, "Land…").tap();
        const apply = phone.page.getByRole("button", { name: "Apply, and remove" });
        await apply.waitFor();
        assert.ok(!exists("landed.txt"));
        await phone.screenshot("landing");
        await apply.tap();
        await editor.idle();
        assert.equal(read("landed.txt"), "from the worktree\n");
      }),
    ),
};
