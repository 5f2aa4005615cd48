import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { daemonPid, eventually, read, root, lastHeard, patience, run, script, use, workspace, write } from "../bed";
import { type Cases, configure, startPatience } from "../workbench";
import { busyness, propose } from "./terminals";

/** Returns the process through which the window reaches the daemon. */
async function servePid(): Promise<number> {
  return Number(await run("pgrep", "--newest", "--full", `^${join(root, "extensions")}/.*/agentls serve$`));
}

export const lifeCases: Cases = {
  async "a workspace's setting does not end the connection"(code) {
    const before = await servePid();
    write(".vscode/settings.json", JSON.stringify({ "agentls.path": "/bin/false", "window.title": "noticed" }));
    await eventually(async () => assert.equal(await code.page.title(), "noticed"));
    await code.send("hello");
    await code.shows(".assistant", "Done.");
    assert.equal(await servePid(), before);
  },

  async "an edit that was proposed while the connection was down opens when it is back"(code) {
    script(use("write", { path: "missed.txt", content: "missed\n" }));
    const [session, pid] = [await code.session(), await servePid()];
    process.kill(pid, "SIGSTOP");
    try {
      await run("agentls", "send", "--session", session, "write it");
      await eventually(async () => assert.match(await run("agentls", "sessions", "list", "--json"), /"status": *"waiting"/));
    } finally {
      process.kill(pid, "SIGKILL");
    }
    const tab = code.page.locator(".tab", { hasText: "missed.txt (Proposed)" });
    await tab.waitFor();
    await code.press("Deny");
    await tab.waitFor({ state: "detached" });
    await code.idle();
  },

  async "a reload in mid-turn comes back to the turn, its approval, the draft, a job and a busy terminal"(code) {
    // If the workspace could set this, nothing would come back.
    write(".vscode/settings.json", JSON.stringify({ "agentls.path": "/bin/false" }));
    script(use("shell", { command: "sleep 601", background: true }), { text: "It serves." });
    await code.send("start a job");
    await code.press("Allow");
    await code.shows(".assistant", "It serves.");
    await code.newSession();
    await code.newTerminal();
    await code.type("cat > swallowed\n");
    await busyness(true);
    script(use("write", { path: "reloaded.txt", content: "survived\n" }, "Before the reload."));
    await code.send("write it");
    await code.page.locator(".tab", { hasText: "reloaded.txt (Proposed)" }).waitFor();
    await code.prompt.pressSequentially("half");
    // The rest of the draft never reaches a daemon that stands still.
    const pid = await daemonPid();
    process.kill(pid, "SIGSTOP");
    try {
      await code.page.keyboard.type(" a thought");
      await code.reload();
    } finally {
      process.kill(pid, "SIGCONT");
    }

    await code.loaded();
    await code.shows(".assistant", "Before the reload.");
    assert.equal(await code.prompt.inputValue(), "half a thought");
    await code.page.locator(".monaco-diff-editor .view-line", { hasText: "survived" }).waitFor();
    await code.press("Allow");
    await code.shows(".assistant", "Done.");
    assert.equal(read("reloaded.txt"), "survived\n");

    // VS Code has forgotten that a command runs.
    await code.terminal.filter({ hasText: "swallowed" }).waitFor({ timeout: startPatience });
    await busyness(false);
    await code.prompt.fill("");
    await code.idle();
    propose("touch typed");
    await code.send("propose it");
    await code.press("Run");
    await code.shows(".tool[data-status=failed]", "a program is running");
    await code.type("");
    await code.page.keyboard.press("Control+d");
    await code.prompted();
    await code.idle();
    await code.send("and now");
    await code.press("Run");
    await eventually(() => read("typed"));
    assert.equal(read("swallowed"), "");
    await code.type("exit\n");
    await busyness(); // The panel closes then, and moves the focus.

    await code.send("/tasks");
    const job = code.row("Agent Tasks", /start a job.*serving.*1 job/);
    await job.waitFor();
    // VS Code draws a tree's buttons again as its panel opens, which can lose a click.
    await eventually(async () => {
      if (await job.isVisible()) await code.pressOn(job, "Stop");
      await job.waitFor({ state: "detached", timeout: patience / 6 });
    });
    await code.clearToasts();
    await code.tidy();
  },

  async "a hidden view gets a badge and a notification, and a moved one loses nothing"(code) {
    await code.prompt.fill("kept");
    await code.command("View: Show Explorer");
    script(use("shell", { command: "echo '[a](command:b)' > said" }));
    await run("agentls", "send", "--force", "--session", await code.session(), "run it");
    const toast = code.page.locator(".notification-toast", { hasText: "Run echo" });
    await toast.waitFor();
    assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);
    await code.page.locator(".activitybar .badge[aria-label*='1 waiting']").waitFor();
    await code.screenshot("hidden");
    assert.equal(await toast.count(), 1);
    await toast.getByRole("button", { name: "Allow" }).click();
    await code.toast("is done").waitFor();
    await code.clearToasts();

    await code.command("agentls: Open Chat");
    await code.shows(".assistant", "Done.");
    await code.command("View: Move View");
    await code.pick("Chat");
    await code.pick("New Panel Entry");
    await code.page.locator(".part.panel .composite-bar", { hasText: "agentls" }).waitFor();
    await code.shows(".assistant", "Done.");
    assert.equal(await code.prompt.inputValue(), "kept");
    await code.screenshot("panel");
    await code.command("View: Reset View Locations");
    await code.command("agentls: Open Chat");
  },

  async "sessions are renamed, forked, found and deleted in the tree"(code) {
    await code.send("about zebras");
    await code.shows(".assistant", "Done.");
    await code.command("agentls: Rename Session");
    await code.answer("The session's title", "Stripes");
    await code.switching(() => code.command("agentls: Fork Session"));
    await code.shows(".user", "about zebras");
    await code.command("agentls: Search Sessions");
    await code.answer("Find sessions", "zebras");
    const rows = code.page.getByRole("tree", { name: "Sessions" }).getByRole("treeitem");
    const lists = (count: number): Promise<void> =>
      eventually(async () => {
        assert.deepEqual(
          (await rows.allTextContents()).map((text) => text.includes("Stripes")),
          Array(count).fill(true),
        );
      });
    await lists(2);
    await code.screenshot("sessions");

    await code.switching(async () => {
      await code.command("agentls: Delete Session");
      await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "Delete" }).click();
    });
    await lists(1);
    await code.screenshot("empty");
    await code.switching(() => rows.click());
    await code.shows(".user", "about zebras");
  },

  async "a folder's settings wait for trust"(code) {
    write(".agentls/config.toml", 'mode = "edit"\n');
    await code.newSession();
    await code.press("Trust Settings…");
    await code.confirm(".agentls/config.toml", "Go on without them");
    await code.shows(".picker", "ask");
    await code.press("Trust Settings…");
    await code.confirm(".agentls/config.toml", "Trust them as they are now");
    await code.toast("Trusted").waitFor();
    await code.clearToasts();
    await code.shows(".picker", "edit");
    assert.equal(await code.chat.locator(".banner.warning").count(), 0);
    rmSync(join(workspace, ".agentls"), { recursive: true });
  },

  async "a crashed server comes back by itself, and a missing one by a button"(code) {
    await code.send("before the crash");
    await code.shows(".assistant", "Done.");
    process.kill(await daemonPid(), "SIGKILL");
    script({ text: "Back again." });
    await code.send("after the crash");
    await code.shows(".assistant", "Back again.");
    assert.deepEqual(await code.chat.locator(".user").allTextContents(), ["before the crash", "after the crash"]);

    configure({ "agentls.path": "/bin/false" });
    await code.shows(".banner", "The server at /bin/false did not start");
    configure({ "agentls.path": join(root, "missing") });
    await code.shows(".banner", "There is no server at");
    await code.screenshot("missing");
    await code.press("Use Bundled Server");
    await code.chat.locator(".dock .banner").waitFor({ state: "detached" });
    script({ text: "Mended." });
    await code.send("hello");
    await code.shows(".assistant", "Mended.");
  },

  async "a second window is off in Restricted Mode, works in the chosen folder, and has terminals of its own"(first) {
    write("../second/where.txt", "in the second folder");
    write("../both.code-workspace", JSON.stringify({ folders: [{ path: "work" }, { path: "second" }] }));
    await first.send("the shared session");
    await first.newTerminal();
    await first.type("false\n");
    await first.failure.waitFor();

    const code = await first.newWindow();
    try {
      // In a browser, VS Code at times starts without the folders of a workspace that it has not seen before.
      await eventually(async () => {
        await code.visit(`workspace=${join(root, "both.code-workspace")}`, "No");
        await code.page
          .locator(".explorer-folders-view [aria-level='1']", { hasText: "work" })
          .waitFor({ timeout: patience / 6 });
      });
      await code.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
      const trust = code.page
        .locator(".workspace-trust-editor")
        .getByRole("button", { name: /^Trust/ })
        .first();
      await trust.waitFor();
      assert.equal(await code.page.locator(".activitybar [aria-label^=agentls], .statusbar-item[id^=agentls]").count(), 0);
      await trust.click();
      await code.page.getByText("You trust this workspace").waitFor();
      await code.page.locator(".monaco-modal-editor-block .codicon-close").first().click();
      await code.openChat();
      await code.switching(async () => {
        await code.command("agentls: New Session");
        await code.pick("second");
      });
      await code.shows(".fact", /^second$/);
      await code.send("!cat where.txt");
      await code.shows(".tool[data-status=done] .output", "in the second folder");

      await code.switching(async () => code.send(`/sessions ${await first.session()}`));
      await code.shows(".failure", "false");
      assert.equal(await code.failure.count(), 0);
      await code.command("Terminal: Create New Terminal");
      await code.pick("second");
      await code.prompted();
      propose("touch which");
      await code.send("from the second window");
      await first.press("Run");
      await eventually(() => read("../second/which"));
      await first.failure.waitFor({ state: "hidden" });
      await eventually(() => assert.match(lastHeard().Text, /Exit code: 0/));
    } catch (error) {
      await code.screenshot("failed second window");
      throw error;
    } finally {
      await code.page.close({ runBeforeUnload: true });
    }
  },
};
