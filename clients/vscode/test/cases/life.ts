import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { eventually, read, root, run, script, use, write } from "../bed";
import { type Cases, configure } from "../workbench";

export const lifeCases: Cases = {
  async "a reload in mid-turn comes back to the turn, its approval and the draft"(code) {
    // If the workspace could set this, nothing would come back.
    write(".vscode/settings.json", JSON.stringify({ "agentls.path": "/bin/false" }));
    script(use("write", { path: "reloaded.txt", content: "survived\n" }, "Before the reload."));
    await code.send("write it");
    await code.page.locator(".tab", { hasText: "reloaded.txt (Proposed)" }).waitFor();
    await code.prompt.pressSequentially("half a thought");
    await Promise.all([
      code.page.waitForEvent("framenavigated", (frame) => frame === code.page.mainFrame()),
      code.command("Developer: Reload Window"),
    ]);

    await code.loaded();
    await code.shows(".assistant", "Before the reload.");
    assert.equal(await code.prompt.inputValue(), "half a thought");
    await code.page.locator(".monaco-diff-editor .view-line", { hasText: "survived" }).waitFor();
    await code.press("Allow");
    await code.shows(".assistant", "Done.");
    assert.equal(read("reloaded.txt"), "survived\n");
  },

  async "a hidden view gets a badge and a notification, and a moved one loses nothing"(code) {
    await code.prompt.fill("kept");
    await code.command("View: Show Explorer");
    script(use("shell", { command: "echo '[a](command:b)'" }));
    await run("agentls", "send", "--force", "--session", await code.session(), "run it");
    const toast = code.page.locator(".notification-toast", { hasText: "Run echo" });
    await toast.waitFor();
    assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);
    await code.page.locator(".activitybar .badge[aria-label*='1 waiting']").waitFor();
    await code.screenshot("hidden");
    await toast.getByRole("button", { name: "Allow" }).click();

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
    await code.switching(() => code.command("agentls: New Session"));
    await code.press("Trust Settings…");
    await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "Trust" }).click();
    await code.shows(".picker", "edit");
    assert.equal(await code.chat.locator(".banner.warning").count(), 0);
    write(".agentls/config.toml", "");
  },

  async "a crashed server comes back by itself, and a missing one by a button"(code) {
    await code.send("before the crash");
    await code.shows(".assistant", "Done.");
    const { pid } = JSON.parse(await run("agentls", "daemon", "status", "--json")) as { pid: number };
    process.kill(pid, "SIGKILL");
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

  async "the first run offers the models that it finds"(code) {
    const provider = `[providers.lab]\nbase_url = "${process.env.OPENAI_BASE_URL ?? ""}"\napi_key_env = "LAB_KEY"\nmodels = [{ id = "scripted" }]\n`;
    write("../config/agentls/config.toml", provider);
    const agentls = (await run("which", "agentls")).trim();
    const unset = "unset AGENTLS_MODEL OPENAI_API_KEY OPENAI_BASE_URL";
    write("../keyless", `#!/bin/sh\nexport LAB_KEY=$OPENAI_API_KEY\n${unset}\nexec "${agentls}" "$@"\n`);
    chmodSync(join(root, "keyless"), 0o700);
    configure({ "agentls.path": join(root, "keyless") });
    await code.press("Set Up…");
    await code.pick("lab/scripted");
    await code.chat.locator(".dock .banner").waitFor({ state: "detached" });
    await code.send("hello");
    await code.shows(".assistant", "Done.");
  },

  // Last, because from here on a new session asks for its folder.
  async "in a multi-root workspace, a session works in the chosen folder"(code) {
    write("../second/where.txt", "in the second folder");
    write("../both.code-workspace", JSON.stringify({ folders: [{ path: "work" }, { path: "second" }] }));
    await code.load(`workspace=${join(root, "both.code-workspace")}`);
    await code.switching(async () => {
      await code.command("agentls: New Session");
      await code.pick("second");
    });
    await code.send("!cat where.txt");
    await code.shows(".tool[data-status=done] .output", "in the second folder");
  },
};
