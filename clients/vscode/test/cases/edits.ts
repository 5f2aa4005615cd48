import assert from "node:assert/strict";
import { eventually, lastHeard, read, run, script, scriptFor, use, write } from "../bed";
import { type Cases, type Workbench } from "../workbench";

export const original = `package retry

import "time"

const attempts = 3

// Do calls f until it succeeds.
func Do(f func() error) (err error) {
	pause := 100 * time.Millisecond
	for range attempts {
		if err = f(); err == nil {
			return nil
		}
		time.Sleep(pause)
	}
	return err
}
`;
export const moreAttempts = (text: string): string => text.replace("= 3", "= 5");
export const backOff = (text: string): string => text.replace("Sleep(pause)\n", "Sleep(pause)\n\t\tpause *= 2\n");
export const proposal = ".monaco-diff-editor .editor.modified";

export async function propose(code: Workbench): Promise<void> {
  write("retry.go", original);
  script(
    { reasoning: "Read it first.", ...use("read", { path: "retry.go" }) },
    use(
      "write",
      { path: "retry.go", content: backOff(moreAttempts(original)) },
      "The pause at retry.go:14 never grows. I will double it each time, and allow two more `attempts`.",
    ),
  );
  await code.send("Make the retries back off");
  await code.page.locator(`${proposal} .line-insert`).first().waitFor();
}

export async function applied(code: Workbench, content: string): Promise<void> {
  await code.shows(".assistant", "Done.");
  assert.equal(read("retry.go"), content);
  await eventually(async () => assert.deepEqual(await code.page.locator(".tab", { hasText: "retry.go" }).allTextContents(), []));
}

function editorShows(code: Workbench, text: RegExp): Promise<void> {
  return code.page.locator(".editor-instance .view-line", { hasText: text }).first().waitFor();
}

export const editCases: Cases = {
  async "an edit is accepted by hunk, and listed as changed"(code) {
    await propose(code);
    await code.chat.locator(".approval.keyed").waitFor();
    await code.screenshot("dark");
    await code.command("Preferences: Toggle between Light/Dark Themes");
    await code.chat.locator("body.vscode-light").waitFor();
    await code.screenshot("light");

    await code.chat.getByRole("checkbox", { name: "Hunk 1" }).uncheck();
    await code.press("Allow");
    await applied(code, backOff(original));

    await code.command("Focus on Changed Files View");
    await code.page.getByRole("treeitem").filter({ hasText: "+1 −0" }).click();
    await code.page.locator(".tab", { hasText: "retry.go (Session)" }).waitFor();
    await code.page.locator(`${proposal} .line-insert`).first().waitFor();
    await code.command("View: Close All Editors");
    await code.send("/changes");
    await code.page.locator(".tab", { hasText: "retry.go (Session)" }).waitFor();
    await editorShows(code, /pause\s\*=\s2/);
    await code.screenshot("changes");
    await code.page.getByRole("treeitem").filter({ hasText: "+1 −0" }).hover();
    await code.page.getByRole("button", { name: "Revert File…" }).click();
    await code.page.getByRole("dialog").getByRole("button", { name: "Revert", exact: true }).click();
    await code.page.getByText("This session has changed no files.").waitFor();
    await code.page.getByRole("button", { name: "Changed Files Section" }).click();
    await code.command("View: Close All Editors");
  },

  async "an unsaved buffer is read and edited, and its selection attached"(code) {
    write("buffer.txt", "on disk\n");
    await code.open("buffer.txt");
    await code.page.keyboard.insertText("unsaved ");
    await code.page.keyboard.press("Shift+Home");
    await code.page.keyboard.press("Control+Alt+a");
    await code.shows(".composer .chip", "buffer.txt:1");
    script(use("edit", { path: "buffer.txt", old: "unsaved on", new: "edited off" }));
    await code.send("change it");
    await code.shows(".approval", "-unsaved on disk");
    assert.match(lastHeard().Text, /buffer.txt, lines 1-1:\s+`+\nunsaved/);
    await code.press("Allow");
    await code.shows(".assistant", "Done.");
    await editorShows(code, /edited\soff\sdisk/);
    assert.equal(read("buffer.txt"), "on disk\n");
    await code.command("View: Revert and Close Editor");
  },

  async "diagnostics reach the agent, and a code action reaches the chat"(code) {
    write("data.json", '{"a":1}\n');
    await code.open("data.json");
    script(use("edit", { path: "data.json", old: "1", new: "1," }));
    await code.send("break it");
    await code.press("Allow");
    await code.shows(".assistant", "Done.");
    assert.equal(read("data.json"), '{"a":1,}\n');
    await code.page.locator(".squiggly-error").waitFor();
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);

    script(use("diagnostics", { path: "data.json" }), { text: "Looked." });
    await code.open("data.json");
    await code.page.keyboard.press("Control+a");
    await code.page.keyboard.press("Control+.");
    await code.page.locator(".action-widget .monaco-list-row.focused", { hasText: "Fix with agentls" }).waitFor();
    await code.page.keyboard.press("Enter");
    await code.shows(".user", "Fix this problem at data.json:1");
    await code.shows(".assistant", "Looked.");
    assert.match(lastHeard().Text, /Trailing comma/);
    await code.command("View: Close All Editors");
  },

  async "the notification of a hidden chat's edit leads to its diff, and does not allow it"(code) {
    await code.command("View: Show Explorer");
    script(use("write", { path: "unseen.md", content: "new\n" }));
    await run("agentls", "send", "--force", "--session", await code.session(), "write it");
    const buttons = code.toast("unseen.md").locator(".monaco-button");
    await buttons.first().waitFor();
    assert.deepEqual(await buttons.allTextContents(), ["Review", "Deny"]);
    await buttons.first().click();
    await code.page
      .locator(".editor-actions")
      .getByRole("button", { name: /^Allow/ })
      .click();
    await code.toast("is done").waitFor();
    assert.equal(read("unseen.md"), "new\n");
    await code.clearToasts();
  },

  async "each selection is rewritten in place, and Escape cancels"(code) {
    write("poem.txt", "😀 first\nsecond\n");
    await code.open("poem.txt");
    script({ text: "never ready", chunk: 1, pace: 60e9 });
    await code.page.keyboard.press("Control+Alt+r");
    await code.answer("Rewrite with agentls", "shout");
    await code.toast("Rewriting").waitFor();
    await code.page.keyboard.press("Escape");
    await code.toast("Rewriting").waitFor({ state: "detached" });

    script({ text: "😀 FIRST" });
    scriptFor("<selection>second", { text: "SECOND" });
    await code.command("Add Cursor Below");
    await code.page.keyboard.press("Control+Alt+r");
    await code.holds(
      "shout",
      code.page.locator(".quick-input-widget", { hasText: "2 selections" }).locator(".quick-input-box input"),
    );
    await code.page.keyboard.press("Enter");
    await editorShows(code, /FIRST/);
    await code.command("File: Save All");
    await eventually(() => assert.equal(read("poem.txt"), "😀 FIRST\nSECOND\n"));
    await code.command("View: Close All Editors");
  },
};
