import assert from "node:assert/strict";
import { eventually, exists, inRepository, lastHeard, read, run, script, scriptFor, settle, use, workspace, write } from "../bed";
import type { Cases, Workbench } from "../workbench";

export async function allowAll(code: Workbench): Promise<void> {
  await code.send("/mode auto");
  await code.shows(".picker", "auto");
}

export const unattendedCases: Cases = {
  async "undo shows a preview, and leaves out a file that changed meanwhile; /redo follows its prompt"(code) {
    write("built.txt", "old\n");
    write("mine.txt", "old\n");
    await allowAll(code);
    const command = "echo new > built.txt; until grep -q saved mine.txt; do sleep .1; done";
    script(use("write", { path: "made.txt", content: "new\n" }), use("shell", { command }));
    await code.send("build it");
    await eventually(() => assert.equal(read("built.txt"), "new\n"));
    write("mine.txt", "saved\n");
    await code.shows(".assistant", "Done.");
    await code.idle();

    await code.command("agentls: Undo the Last Turn");
    await code.shows(".notice", /tools: made.txt\s*Uncertain: changed meanwhile.*: built.txt, mine.txt/);
    await code.shows(".notice del[data-line='1']", "-saved");
    await code.screenshot("undo preview");
    await code.press("Leave out files that changed meanwhile…");
    await code.chat.getByRole("button", { name: "Send the ticked answers", disabled: true }).waitFor();
    await code.chat.getByRole("checkbox", { name: "mine.txt" }).check();
    await code.screenshot("undo");
    await code.press("Send the ticked answers");
    await code.shows(".notice", "Not taken back: mine.txt");
    assert.deepEqual([exists("made.txt"), read("built.txt"), read("mine.txt")], [false, "old\n", "saved\n"]);
    await eventually(async () => assert.equal(await code.prompt.inputValue(), "build it"));
    assert.equal(await code.chat.locator(".user").count(), 0);

    await code.page.keyboard.type("/redo\n");
    await code.shows(".notice", "Redid");
    assert.deepEqual([read("made.txt"), read("built.txt")], ["new\n", "new\n"]);
    assert.deepEqual(await code.chat.locator(".user").allTextContents(), ["build it"]);
    await code.holds("");
  },

  async "a turn at its budget asks, goes on, and stops"(code) {
    settle("[budget]\nsteps = 1\n");
    write("long.txt", "one\ntwo\nthree\n");
    script(...[1, 2, 3].map((limit) => use("read", { path: "long.txt", limit })));
    const reads = code.chat.locator(".tool", { hasText: "long.txt" });
    await code.send("read on");
    await code.shows(".approval", "its limit of 1 step");
    assert.equal(await reads.count(), 1);
    await code.press("Go on, with as much again");
    await reads.nth(1).waitFor();
    await code.press("Stop the turn");
    await code.shows(".notice", "The turn was stopped at its limit of 1 step");
    await code.idle();
    assert.equal(await reads.count(), 2);
  },

  async "a limit asks, its wait shows its end, and the latest failure alone has a button to retry"(code) {
    const retry = code.chat.getByRole("button", { name: "Retry" });
    script({ status: 404, text: "No such model" });
    await code.send("first");
    await retry.waitFor();

    script({ status: 429, text: "Rate limit reached", header: { "Retry-After": ["7200"] } });
    await retry.click();
    await code.shows(".approval", "The limit resets at");
    assert.equal(await retry.count(), 0);
    await code.screenshot("limit");
    await code.chat.getByRole("button", { name: /^Wait for/ }).click();
    await code.shows(".usage", "Waiting until");
    await code.command("agentls: Stop the Turn");
    await code.idle();
    await code.screenshot("retry");

    script();
    await retry.click();
    await code.shows(".assistant", "Done.");
    await code.idle();
    assert.equal(await retry.count(), 0);
    assert.match(lastHeard().Text, /first$/);
  },

  async "a worktree's result is reviewed, then applied or discarded"(code) {
    write("stale.txt", "stale\n");
    await inRepository(async () => {
      await code.switching(() => code.send("/worktree new"));
      await code.shows(".usage", "worktree");
      await allowAll(code);
      await review(code, "fresh.txt", "rm stale.txt", /fresh.txt \(new\)\+1 −0\+fresh.*stale.txt \(deleted\)\+0 −1-stale/s);
      assert.deepEqual([exists("fresh.txt"), exists("stale.txt")], [false, true]);
      await code.page.locator(".tab", { hasText: "Delete stale.txt (Proposed)" }).waitFor();
      await code.screenshot("worktree");
      await code.page
        .locator(".editor-actions")
        .getByRole("button", { name: /^Allow/ })
        .click();
      await code
        .dialog("all of these files")
        .filter({ hasText: /fresh.txt\s*stale.txt/ })
        .waitFor();
      await code.screenshot("allow all files");
      assert.ok(exists("stale.txt"));
      await code.confirm("all of these files", "Apply, and remove the worktree");
      await code.shows(".notice", "Applied the changes in 2 files");
      assert.deepEqual([read("fresh.txt"), exists("stale.txt")], ["fresh\n", false]);
      await code.chat.getByRole("link", { name: "fresh.txt" }).click();
      await code.page.locator(`.monaco-editor[data-uri$="${workspace}/fresh.txt"]`).waitFor();

      await review(code, "unwanted.txt", "true", /unwanted.txt \(new\)/);
      scriptFor("name it better", { text: "The name will do." });
      await code.note.fill("name it better");
      await code.note.press("Enter");
      await code.shows(".assistant", "The name will do.");
      await code.idle();
      await code.send("/worktree");
      await code.press("Discard them, and remove the worktree");
      await code.shows(".notice", "Discarded the worktree");
      assert.ok(!exists("unwanted.txt"));
      assert.equal((await run("git", "worktree", "list")).trim().split("\n").length, 1);
      await eventually(async () => assert.equal(await code.page.locator(".tab", { hasText: "(Proposed)" }).count(), 0));
      await code.command("View: Close All Editors");
    });
  },
};

/** Has the agent write a file and run a command, and asks for the review. */
async function review(code: Workbench, path: string, command: string, card: RegExp): Promise<void> {
  script(use("write", { path, content: "fresh\n" }), use("shell", { command }), { text: `Wrote ${path}` });
  await code.send(`write ${path}`);
  await code.shows(".assistant", `Wrote ${path}`);
  await code.idle();
  await code.send("/worktree");
  await code.shows(".approval", card);
}
