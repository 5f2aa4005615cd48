import assert from "node:assert/strict";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { eventually, exists, inRepository, echoAgent, read, root, run, scriptFor, settle, use, write } from "../bed";
import type { Cases, Workbench } from "../workbench";

async function land(code: Workbench, row: Locator): Promise<void> {
  await code.pressOn(row, "Land…");
  await code.confirm("will be applied", "Land");
}

async function worktrees(): Promise<string[]> {
  return (await run("git", "worktree", "list", "--porcelain")).match(/(?<=^worktree ).*/gm)?.slice(1) ?? [];
}

export const taskCases: Cases = {
  async "tasks are counted, notified, answered, found again, stopped and landed"(code) {
    const task = (text: string | RegExp): Locator => code.row("Agent Tasks", text);
    const count = code.page.locator(".statusbar-item", { hasText: "waiting elsewhere" });
    const two = "two birds [a](command:b) $(bug)";
    const long = `sleep 600 # ${"long ".repeat(200)}end`;
    const gate = join(root, `gate-${await code.session()}`);
    write("shared.txt", "base\n");
    await inRepository(async () => {
      scriptFor("one bird", use("edit", { path: "shared.txt", old: "base", new: "one" }));
      scriptFor(
        "two birds",
        use("shell", { command: `until test -e ${gate}; do sleep .1; done` }),
        use("shell", { command: long, background: true }),
      );
      await code.switching(() => code.send("/new"));
      const first = await code.session();
      await code.send("&one bird");
      await count.getByText("1 waiting").waitFor();
      await code.clearToasts();
      await code.send(`&${two}`);
      await count.getByText("2 waiting").waitFor();
      await code.shows(".usage", "2 waiting elsewhere");
      await code.clearToasts();

      await code.command("View: Show Explorer");
      await count.click();
      await task(/one.*waiting · work · native/).waitFor();
      await task(two).click();
      await code.dialog("until test -e").waitFor();
      await code.screenshot("task asks");
      await code.confirm("until test -e", "Allow");
      await task(/two.*running/).waitFor();
      await count.getByText("1 waiting").waitFor();
      write(gate, "");

      // A command that no dialog can hold is answered on its card.
      const toast = code.toast(two);
      await toast.waitFor();
      assert.equal(await toast.count(), 1);
      assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);
      await code.screenshot("tasks");
      await toast.getByRole("button", { name: "Answer" }).click();
      await code.shows(".approval", long);
      await code.press("Allow");
      await code.shows(".assistant", "Done.");
      assert.equal(await code.page.locator(".notification-toast").count(), 0);

      await code.send("/sessions");
      await code.pick("&one");
      await code.chat.locator(`.chat[data-session="${first}"]`).waitFor();
      await task(/two.*1 job/).waitFor();
      await code.pressOn(task(two), "Stop");
      await task("1 job").waitFor({ state: "detached" });
      await code.clearToasts();

      await task(/^one/).click();
      await code.page.locator(".tab", { hasText: "shared.txt (Proposed)" }).waitFor();
      await code.page
        .locator(".editor-actions")
        .getByRole("button", { name: /^Allow/ })
        .click();
      await code.page.locator(".tab", { hasText: "(Proposed)" }).waitFor({ state: "detached" });
      await count.waitFor({ state: "hidden" });
      await task(/^one.*ready.*\+1 −1 in 1 file/).waitFor();
      await code.clearToasts();
      await code.pressOn(task(/^one/), "Show the Diff");
      await code.page.locator(".tab", { hasText: "shared.txt (one bird)" }).waitFor();
      await code.page.locator(".editor.modified .view-line", { hasText: "one" }).waitFor();

      write("shared.txt", "mine\n");
      scriptFor(
        "Resolve the conflicts",
        use("shell", { command: "grep -q '^<<<' shared.txt && echo mine and one > shared.txt" }),
      );
      await land(code, task(/^one/));
      await code.page.locator(".quick-input-title", { hasText: "conflicts with your changes in shared.txt" }).waitFor();
      await code.screenshot("conflict");
      assert.equal(read("shared.txt"), "mine\n");
      await code.pick("Resolve");
      await task(/^one.*waiting.*grep/).click();
      await code.confirm("mine and one", "Allow");
      await eventually(() => assert.equal(read("shared.txt"), "mine and one\n"));
      await task(/^one/).waitFor({ state: "detached" });
      await code.clearToasts();
      await code.tidy();
      await code.command("agentls: Open Chat");
    });
  },

  async "a task that has failed can be dismissed"(code) {
    scriptFor("doomed", { status: 404, text: "No such model" });
    await code.send("&doomed");
    await code.toast("doomed").waitFor();
    await code.clearToasts();
    await code.command("agentls: Show Tasks");
    const row = code.row("Agent Tasks", /doomed.*failed/);
    await code.pressOn(row, "Dismiss");
    await row.waitFor({ state: "detached" });
    await code.clearToasts();
    await code.tidy();
  },

  async "attempts are compared, and one lands"(code) {
    const attempt = (text: string | RegExp): Locator => code.row("Attempts", text);
    write("check.sh", "printf 'the \\033[31mverdict\\n'; grep right answer.txt\n");
    settle(`try.check = "sh check.sh"\npermissions.allow = ["shell(sh check.sh)"]\n${echoAgent}`);
    await inRepository(async () => {
      scriptFor(
        "find [the]",
        use("write", { path: "answer.txt", content: "right\n" }),
        use("write", { path: "why.txt", content: "so\n" }),
      );
      await code.send("/try native,native,custom:echo find [the](command:b) answer");
      const passed = attempt(/check passed · \+2 −0 in 2 files · [\d.]+ s/);
      await passed.nth(1).waitFor();
      await code.pressOn(attempt(/^custom:echo.*check failed · no changes/), "Show the Check's Output");
      await code.page.locator(".view-line", { hasText: /^the\sverdict$/ }).waitFor();
      await code.page.locator(".pane-body .message", { hasText: "command:b" }).waitFor();
      await code.screenshot("attempts");

      await passed.first().click();
      await code.page.locator(".multiDiffEditor .view-line", { hasText: "right" }).waitFor();
      assert.ok(!exists("answer.txt"));
      await land(code, passed.first());
      await code.dialog("Discard").waitFor();
      assert.equal(read("answer.txt"), "right\n");
      await code.screenshot("attempt landed");
      await code.confirm("Discard", /^Discard/);
      await passed.filter({ hasText: "landed" }).waitFor();
      await passed.filter({ hasText: "discarded" }).waitFor();
      await eventually(async () => assert.equal((await worktrees()).length, 0));
      await code.screenshot("attempts settled");
      await code.tidy();
    });
  },
};
