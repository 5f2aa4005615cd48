import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { echoAgent, eventually, lastHeard, script, scriptFor, settle, use, write } from "../bed";
import type { Cases, Workbench } from "../workbench";
import { allowAll } from "./unattended";

function thread(code: Workbench, text: string | RegExp): Locator {
  return code.page.locator(".review-widget:visible", { hasText: text });
}

/** Comments on the line with a text, or on several from there. */
async function comment(code: Workbench, editor: string, line: string, text: string, more = 0): Promise<void> {
  const { keyboard } = code.page;
  await code.page.locator(`${editor} .comment-range-glyph`).first().waitFor({ state: "attached" });
  await code.page.locator(`${editor} .view-line`, { hasText: line }).first().getByText(line).click();
  for (let i = 0; i < more; i++) await keyboard.press("Shift+ArrowDown");
  await code.page.locator(`${editor} .comment-range-glyph.${more ? "multiline-add" : "line-hover"}`).click();
  await code.page.locator(".review-widget .monaco-editor.focused").waitFor();
  await code.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text); // Much text is slow to type.
  await keyboard.press("Control+v");
  await code.page.locator(".review-widget .monaco-button:not(.disabled)", { hasText: "Comment" }).waitFor();
  await keyboard.press("Control+Enter");
}

async function act(widget: Locator, button: string): Promise<void> {
  await widget.locator(".review-comment").hover();
  await widget.getByRole("button", { name: button, exact: true }).click();
}

export const commentCases: Cases = {
  async "comments follow their lines and are sent, findings are kept or dropped, and /btw stays aside"(code) {
    const { keyboard } = code.page;
    const marked = "**why** [a](command:b) <b>x</b>";
    write("birds.txt", "auk\ndodo\nemu\nkea\nowl\n");
    write("fish.txt", "cod\n");
    await allowAll(code);
    script(use("edit", { path: "birds.txt", old: "dodo\n", new: "" }), use("edit", { path: "fish.txt", old: "cod", new: "eel" }));
    await code.send("tidy the lists");
    await code.shows(".assistant", "Done.");
    await code.idle();
    script();

    await code.command("agentls: Show Changes");
    await code.pick("turn");
    await code.page.locator(".tab", { hasText: "Changes: Last Turn" }).waitFor();
    await comment(code, ".editor.modified", "kea", marked, 1);
    await thread(code, "Comment on lines 3–4").getByText(marked).waitFor();
    await code.screenshot("comment in all changes");

    await code.page.getByRole("treeitem").filter({ hasText: "birds.txt+0 −1" }).click();
    await code.page.locator(".tab", { hasText: "birds.txt (Last Turn)" }).waitFor();
    await comment(code, ".editor.original", "dodo", "bring it back");
    await thread(code, /Comment on removed lines.*bring it back.*dodo/s).waitFor();
    await code.press("2 comments");
    await code.page.locator(".comments-panel .monaco-list-row", { hasText: marked }).waitFor();
    await code.screenshot("comments");
    await code.command("View: Close All Editors");

    await code.open("birds.txt");
    await keyboard.press("Control+Home");
    await keyboard.insertText("ant\n");
    await keyboard.press("Control+s");
    await thread(code, "Comment on lines 4–5").waitFor();

    await code.open("fish.txt");
    await comment(code, ".editor-instance", "eel", `too slippery\n${"very ".repeat(4000)}`);
    await code.toast("16 KiB").waitFor();
    await code.screenshot("comment refused");
    await code.page.locator(".edit-textarea .monaco-editor.focused").waitFor();
    for (const key of ["Control+Home", "End", "Control+Shift+End", "Delete"]) await keyboard.press(key);
    await thread(code, "slippery").getByRole("button", { name: "Save" }).click();
    await act(thread(code, /Comment on line 1.*too slippery/s), "Edit");
    await code.page.locator(".review-widget .monaco-editor.focused").waitFor();
    await keyboard.press("End");
    await keyboard.insertText(" to hold");
    await thread(code, "slippery").getByRole("button", { name: "Save" }).click();
    await thread(code, "slippery").locator(".comment-body", { hasText: "too slippery to hold" }).waitFor();
    await code.page.locator(".editor-instance .view-line").getByText("eel").dblclick();
    await keyboard.insertText("ray");
    await keyboard.press("Control+s");
    await thread(code, /\(outdated\).*eel/s).waitFor();
    await code.shows(".comments", "3 comments");
    await code.screenshot("outdated");

    await code.press("Send");
    await code.shows(".user", "too slippery to hold");
    await thread(code, "slippery").waitFor({ state: "detached" });
    await eventually(() => assert.match(lastHeard().Text, /bring it back.*birds.txt.*4-5.*why.*fish.txt/s));
    await code.idle();

    const finding = (line: number, code: string) => ({ path: "birds.txt", line, code, severity: "warning", text: `No ${code}` });
    scriptFor("Review the changes", {
      text: JSON.stringify({ findings: [finding(1, "ant"), finding(2, "auk"), finding(3, "emu")] }),
    });
    await code.open("birds.txt");
    await code.command("agentls: Review the Changes");
    await code.pick("native");
    await code.shows(".comments", "3 findings");
    await thread(code, /Finding on line 1.*scripted.*warning.*No ant/s).waitFor();
    await code.command("Problems: Focus on Problems View");
    const problem = (text: string): Locator => code.page.locator(".markers-panel .monaco-list-row", { hasText: text });
    await problem("No emu").waitFor();
    await code.screenshot("findings");
    await act(thread(code, "No ant"), "Keep");
    await thread(code, /Comment on line 1.*No ant/s).waitFor();
    await problem("No auk").click();
    await problem("No auk").locator(".markers-panel-action-quickfix:not(.disabled)").click();
    await code.page.getByRole("menuitem", { name: "Drop finding: No auk" }).hover();
    await keyboard.press("Enter");
    await code.shows(".comments", "1 finding");
    await code.press("Drop All");
    await problem("No emu").waitFor({ state: "detached" });

    scriptFor("what is a kea", { text: "A *parrot*." });
    scriptFor("talk on", { text: "word ".repeat(10_000), chunk: 5, pace: 100e6 });
    await code.send("talk on");
    await code.shows(".assistant[data-status=running]", "word");
    await code.send("/btw what is a kea");
    await code.shows(".aside[data-status=done]", "what is a keaA parrot.");
    await code.shows(".assistant[data-status=running]", "word");
    await code.screenshot("aside");
    await code.command("agentls: Stop the Turn");
    await code.idle();

    settle(echoAgent);
    await code.press("Send To…");
    await code.pick("echo");
    await code.shows(".assistant", "No ant");
    assert.doesNotMatch((await code.chat.locator(".user").last().textContent()) ?? "", /No (auk|emu)/);
    await problem("No ant").waitFor({ state: "detached" });
    await code.page.locator(".pane-header .title", { hasText: "Changed Files" }).click();
    await code.tidy();
  },
};
