import assert from "node:assert/strict";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { eventually, exists, inRepository, read, root, run, script, use, write } from "../bed";
import type { Cases, Workbench } from "../workbench";
import { allowAll } from "./unattended";

async function changedFiles(code: Workbench): Promise<Locator> {
  await code.command("Focus on Changed Files View");
  return code.page.getByRole("tree", { name: "Changed Files" }).getByRole("treeitem");
}

async function revert(code: Workbench, row: Locator, question: string): Promise<void> {
  await row.hover();
  await row.getByRole("button", { name: "Revert File…" }).click();
  const dialog = code.page.locator(".monaco-dialog-box", { hasText: question });
  await dialog.waitFor();
  await code.screenshot(question);
  await dialog.getByRole("button", { name: "Revert", exact: true }).click();
  await row.waitFor({ state: "detached" });
}

async function tidy(code: Workbench): Promise<void> {
  await code.page.getByRole("button", { name: "Changed Files Section" }).click();
  await code.command("View: Close All Editors");
}

export const changeCases: Cases = {
  async "during a command, a save is not listed, and a new file is uncertain and can be recovered"(code) {
    write("saved.txt", "");
    await code.open("saved.txt");
    await allowAll(code);
    script(use("shell", { command: "echo waiting; until test -e ideas.txt; do sleep .1; done" }));
    await code.send("wait for me");
    await code.shows(".output", "waiting");
    await code.open("saved.txt");
    await code.page.keyboard.insertText("my save");
    await code.page.keyboard.press("Control+s");
    await eventually(() => assert.equal(read("saved.txt"), "my save"));
    await code.page.locator(".tab.dirty").waitFor({ state: "detached" });
    write("ideas.txt", "my ideas\n");
    await code.shows(".assistant", "Done.");
    await code.idle();

    const rows = await changedFiles(code);
    await rows.filter({ hasText: "ideas.txt" }).click();
    assert.deepEqual(await rows.allTextContents(), ["ideas.txtuncertain · new · +1 −0"]);
    await code.page.locator(".tab", { hasText: "ideas.txt (Session, Uncertain)" }).waitFor();
    await revert(code, rows, "Delete ideas.txt, which may be yours?");
    assert.ok(!exists("ideas.txt"));

    await code.page.getByText("Recover a file", { exact: true }).click();
    await code.page.locator(".quick-input-list", { hasText: "before /revert" }).waitFor();
    await code.screenshot("recover");
    await code.pick("ideas.txt");
    await code.shows(".notice", "ideas.txt");
    assert.equal(read("ideas.txt"), "my ideas\n");
    await code.screenshot("recovered");
    await tidy(code);
  },

  async "a command's files are listed while the turn goes on, and go after git checkout"(code) {
    const gate = join(root, `gate-${await code.session()}`);
    write("src/tracked.txt", "old\n");
    await inRepository(async () => {
      await run("git", "add", "src/tracked.txt");
      await allowAll(code);
      const rows = await changedFiles(code);
      script(
        use("shell", { command: "echo new > src/tracked.txt" }),
        use("shell", { command: `until test -e ${gate}; do sleep .1; done` }),
      );
      await code.send("build it");
      await rows.filter({ hasText: "tracked.txt" }).waitFor();
      write(gate, "");
      await code.shows(".assistant", "Done.");
      await code.idle();
      await run("git", "checkout", "src/tracked.txt");
      await rows.waitFor({ state: "detached" });
    });
    await tidy(code);
  },

  async "a revert in a buffer with unsaved changes is said, and its row goes"(code) {
    write("list.txt", "old\n1\n2\n3\n4\n5\n6\n7\n");
    await allowAll(code);
    script(use("edit", { path: "list.txt", old: "old", new: "new" }));
    await code.send("edit it");
    await code.shows(".assistant", "Done.");
    await code.open("list.txt");
    await code.page.keyboard.press("Control+End");
    await code.page.keyboard.insertText("unsaved");

    await revert(code, await changedFiles(code), "Revert this session's changes to list.txt?");
    await code.page.locator(".notification-toast", { hasText: "Save to finish" }).waitFor();
    await code.screenshot("reverted in a buffer");
    await code.command("File: Save All");
    await eventually(() => assert.equal(read("list.txt"), "old\n1\n2\n3\n4\n5\n6\n7\nunsaved"));
    await code.command("agentls: Redo");
    await eventually(() => assert.equal(read("list.txt"), "new\n1\n2\n3\n4\n5\n6\n7\nunsaved"));
    await tidy(code);
  },
};
