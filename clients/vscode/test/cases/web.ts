import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, fromBed, lastHeard, root, run, script, settle } from "../bed";
import { type Cases, configure } from "../workbench";
import { busyness } from "./terminals";

const secretIn = (text: string): string => /agentls_link_(\w{26})/.exec(text)?.[1] ?? assert.fail(text);

/** Returns the extension's output channel, in every window. */
function logs(): string {
  const entries = readdirSync(join(root, "vscode/logs"), { recursive: true, withFileTypes: true });
  return entries
    .flatMap((entry) => (entry.name === "agentls.log" ? [readFileSync(join(entry.parentPath, entry.name), "utf8")] : []))
    .join("");
}

export const webCases: Cases = {
  async "a link shows in a panel, and reaches neither the trace nor the model"(code) {
    settle(`web.listen = "127.0.0.1:0"`);
    configure({ "agentls.trace.server": "verbose" });
    const logLevel = async (level: string): Promise<void> => {
      await code.command("Developer: Set Log Level...");
      await code.pick(level);
    };
    await logLevel("Trace");

    await code.newTerminal();
    await code.type(`${fromBed("AGENTLS")} web\n`);
    const rows = code.terminal.locator(".xterm-rows", { hasText: "#link=" });
    const printed = secretIn((await rows.innerText()).replaceAll("\n", ""));
    script({ text: "Seen." });
    await code.send("what is in @terminal ?");
    await code.shows(".assistant", "Seen.");
    assert.match(lastHeard().Text, /\[secret: agentls link\]/);
    assert.doesNotMatch(lastHeard().Text, /▀/);
    await code.type("exit\n");
    await busyness(); // The panel closes then, and moves the focus.

    await code.prompt.click();
    await code.page.keyboard.insertText("/web ");
    await code.shows("[role=option]", "stop");
    await code.page.keyboard.press("Enter");
    await code.holds("");
    const panel = code.page.locator("iframe.webview.ready").nth(1).contentFrame().frameLocator("#active-frame");
    const shown = await panel.locator("code", { hasText: "#link=" }).innerText();
    await panel.getByRole("img", { name: "QR code" }).waitFor();
    await code.screenshot("web link");
    await panel.getByRole("link", { name: "Copy Link" }).click();
    await code.toast("Copied the link.").waitFor();
    assert.equal(await code.page.evaluate(() => navigator.clipboard.readText()), shown);
    await code.command("Open on a Phone or in a Browser");
    await panel.locator("code", { hasText: "#link=", hasNotText: shown }).waitFor();

    assert.deepEqual(await panel.getByRole("link").allInnerTexts(), ["Copy Link"]);
    await code.command("View: Close All Editors");

    await eventually(() => assert.match(logs(), /Received response 'web\/link/));
    for (const part of [printed, secretIn(shown), "▀"]) assert.ok(!logs().includes(part), part);
    await logLevel("Info");
    configure({});
    await run("agentls", "web", "stop");
  },
};
