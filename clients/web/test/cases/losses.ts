// A phone that sleeps, loses its network or has its tab ended.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { typingMs } from "../../../vscode/src/shared/messages";
import { freshMs } from "../../../vscode/src/shared/unshared";
import { eventually, exists, read, script, use } from "../../../vscode/test/bed";
import type { Case, Device } from "../device";
import { Editor } from "../editor";
import { Network } from "../network";

function scene(body: (phone: Device, editor: Editor, network: Network) => Promise<void>): Case {
  return (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      await phone.page.clock.install();
      const network = await Network.of(phone.page);
      await phone.open(editor.sessionId);
      await body(phone, editor, network);
    });
}

function keptKeys(page: Page): Promise<string[]> {
  return page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("unshared")));
}

/** Returns once the server has answered all prompts and drafts, so that nothing is kept. */
async function settled({ page }: Device): Promise<void> {
  await page.locator(".chat[data-session]").waitFor();
  await eventually(async () => assert.deepEqual(await keptKeys(page), []));
}

export const lossCases: Record<string, Case> = {
  "the draft follows both ways, and a phone that wakes keeps the editor's": scene(async (phone, editor, network) => {
    await phone.prompt.fill("fix teh");
    await editor.holds("fix teh");
    await editor.type("fix teh bug");
    await phone.holds("fix teh bug");

    // An update arrives, its answer does not, and the typing goes on.
    network.lose("answers");
    await phone.prompt.fill("fix teh bugs");
    await editor.holds("fix teh bugs");
    await network.cut();
    await phone.prompt.fill("fix the");
    await network.mend();
    await editor.holds("fix the");

    await settled(phone);
    await network.cut();
    await editor.type("rewritten");
    await network.mend();
    await phone.holds("rewritten");

    // The same draft is sent at both ends.
    await network.cut();
    await phone.send("rewritten");
    await editor.send("rewritten");
    await network.mend();
    await settled(phone);
    await phone.holds("");
    assert.deepEqual(await editor.prompts(), ["rewritten"]);

    // At rest nothing is sent.
    await phone.page.clock.runFor(1000);
    const frames = network.delivered.length;
    await phone.page.clock.fastForward("10:00");
    await editor.type("at rest");
    await phone.holds("at rest");
    assert.deepEqual(network.delivered.slice(frames), []);

    await network.cut();
    await editor.type("on the desk");
    await phone.send("!echo once >> offline.txt");
    await phone.prompt.fill("on the bus");
    await phone.page.getByText("Sending").waitFor();
    await phone.screenshot("offline");
    await network.mend();
    await editor.holds("on the desk\n\non the bus");
    await phone.holds("on the desk\n\non the bus");
    await eventually(() => assert.equal(read("offline.txt"), "once\n"));

    // What is typed ahead of a command's answer follows its switch, also over a reconnection.
    await network.cut();
    await phone.send("/new");
    await phone.send("ahead");
    await phone.prompt.fill("half typ");
    await network.mend();
    await phone.page.waitForURL(({ hash }) => !hash.endsWith(editor.sessionId));
    editor.sessionId = phone.page.url().split("/").at(-1) ?? "";
    await editor.holds("half typ");
    assert.deepEqual(await editor.prompts(), ["ahead"]);
  }),

  "what is sent counts once, whatever is lost": scene(async (phone, editor, network) => {
    const { page } = phone;
    await editor.send("first");
    await editor.idle();

    // Only silence tells that the socket has died.
    network.lose("all");
    await phone.send("second");
    await page.clock.runFor(7000);
    await page.getByRole("log").getByText("second").waitFor();
    await editor.idle();

    const sendUnanswered = async (text: string, arrived: () => Promise<void> | void): Promise<void> => {
      await settled(phone);
      network.lose("answers");
      await phone.send(text);
      await eventually(arrived);
      await editor.idle();
      await page.reload();
      await settled(phone);
      // A command leaves no prompt in the conversation, so only the server knows that it has run.
      const sends = network.delivered.filter((frame) => frame.includes("chat/send") && frame.includes(text));
      if (/^[!/]/.test(text)) assert.ok(sends.length > 1);
    };
    const has = (prompts: string[]) => async () => assert.deepEqual(await editor.prompts(), prompts);
    await sendUnanswered("third", has(["first", "second", "third"]));
    await phone.holds("");
    await sendUnanswered("!echo once >> ran.txt", () => void read("ran.txt"));
    await sendUnanswered("/undo", has(["first", "second"]));
    await phone.holds("third");
    await editor.idle();
    await has(["first", "second"])();
    assert.equal(read("ran.txt"), "once\n");

    // Much later, a prompt that never arrived comes back, and one that did arrive does not.
    network.lose("answers");
    await phone.send("fourth");
    await eventually(has(["first", "second", "fourth"]));
    await network.cut();
    await phone.send("fifth");
    await phone.send("sixth");
    await page.clock.fastForward(freshMs + 1000);
    await network.mend();
    await page.getByText("was not sent").waitFor();
    await phone.holds("fifth\n\nsixth");
    await has(["first", "second", "fourth"])();
  }),

  "text outlasts its tab, and stays with its session": scene(async (phone, editor, network) => {
    const { page } = phone;
    const first = editor.sessionId;
    const second = (editor.sessionId = (await editor.call("session/new", {})).session.id);
    const tabs = [await page.context().newPage(), await page.context().newPage()];
    const prompts = tabs.map((tab) => tab.getByRole("textbox", { name: "Prompt" }));
    for (const tab of tabs) await tab.goto(page.url().replace(first, second));
    for (const prompt of prompts) await prompt.waitFor();

    await network.cut();
    await page.clock.pauseAt(Date.now() + 60_000);
    // A tab may crash while the keys keep coming.
    for (const word of ["for", "for the", "for the first"]) {
      await phone.prompt.fill(word);
      await page.clock.runFor(typingMs / 2);
    }
    assert.equal((await keptKeys(page)).length, 1);
    await page.evaluate(() => (location.hash = ""));
    // Only the tabs' end can save these.
    for (const [i, prompt] of prompts.entries()) await prompt.fill(`from tab ${i}`);
    for (const tab of tabs) await tab.goto("about:blank");
    await page.clock.resume();

    // The first screen delivers it all.
    await network.mend();
    await eventually(async () => {
      assert.deepEqual((await editor.state()).draft.text.split("\n\n").sort(), ["from tab 0", "from tab 1"]);
    });
    editor.sessionId = first;
    await editor.holds("for the first");
    await eventually(async () => assert.deepEqual(await keptKeys(page), []));
    await eventually(() => assert.ok(network.delivered.some((frame) => frame.includes("session/detach"))));

    // With no room to keep it, a warning stands until the server has it.
    await phone.open(first);
    await network.cut();
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    const warning = page.getByText("no room to keep");
    await phone.prompt.fill("unkept");
    await warning.waitFor();
    await phone.prompt.fill("unkept still");
    assert.ok(await warning.isVisible());
    await network.mend();
    await editor.holds("unkept still");
    await warning.waitFor({ state: "hidden" });
  }),

  "an answer is never given late, and a card closes while the phone sleeps": scene(async (phone, editor, network) => {
    const { page } = phone;
    const card = page.locator(".approval");
    script(use("shell", { command: "touch late" }, "One moment."), use("shell", { command: "touch later" }));
    await page.clock.setFixedTime(Date.now());
    await editor.send("go");
    await card.waitFor();
    // The card does not take the reply's place before a screen reader has looked.
    assert.match((await page.locator(".chat > [aria-live]").textContent()) ?? "", /^One moment\.Waiting for you/);
    await page.clock.setSystemTime(Date.now());
    await network.cut();
    await card.locator(".primary").tap();
    await page.getByText("You are offline").waitFor();
    await network.mend();
    await phone.send("queued");
    await page.locator(".queued").waitFor();
    const [{ id: approvalId } = { id: "" }] = (await editor.state()).approvals;

    network.lose("all");
    await editor.call("approval/review", { approvalId, note: "the editor's note" });
    await editor.call("approval/respond", { approvalId, optionId: "deny" });
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await page.clock.runFor(4000);
    await card.getByText("touch later").first().waitFor();
    assert.equal(await card.count(), 1);
    await phone.holds("");
    assert.ok(!exists("late"));

    // The queue's text comes back, though the answer that has it is lost.
    network.lose("answers");
    await page.getByRole("button", { name: "Stop" }).tap();
    await editor.idle();
    await network.cut();
    await network.mend();
    await editor.holds("queued");

    // A note that never left the phone returns to its card, and outlasts that.
    await editor.send("again");
    await card.waitFor();
    await network.cut();
    await card.getByRole("textbox").fill("a");
    await page.reload();
    await network.mend();
    await eventually(async () => assert.equal((await editor.state()).approvals[0]?.review?.note, "a"));
    await phone.holds("");
    await network.cut();
    await card.getByRole("textbox").fill("a note");
    await editor.call("chat/cancel", {});
    await page.reload();
    await network.mend();
    await editor.holds("a note");
  }),
};
