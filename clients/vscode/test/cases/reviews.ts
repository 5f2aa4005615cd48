import assert from "node:assert/strict";
import type { ToView } from "../../src/shared/messages";
import { eventually, lastHeard, read, script, use } from "../bed";
import { whileSaving } from "../saving";
import { joinInTerminal, terminalShows, tmux } from "../tmux";
import type { Cases, Workbench } from "../workbench";
import { applied, backOff, moreAttempts, original, proposal, propose } from "./edits";

function proposalShows(code: Workbench, text: RegExp): Promise<void> {
  return code.page.locator(`${proposal} .view-lines:not(.line-delete) > .view-line`, { hasText: text }).first().waitFor();
}

async function typeAtEnd(code: Workbench, text: string): Promise<void> {
  await code.page.locator(`${proposal} .view-line`, { hasText: "package" }).click();
  await code.page.keyboard.press("Control+End");
  await code.page.keyboard.insertText(text);
}

async function revertLastBlock(code: Workbench): Promise<void> {
  await code.page.locator(`${proposal} .view-line`, { hasText: "*=" }).click();
  // The gutter's items are in no order, so the second block's is known by its place.
  const blocks = code.page.locator(".monaco-diff-editor .gutterItem");
  await blocks.nth(1).waitFor({ state: "attached" });
  const tops = await blocks.evaluateAll((items) => items.map((item) => item.getBoundingClientRect().top));
  const lowest = blocks.nth(tops.indexOf(Math.max(...tops)));
  await lowest.getByRole("button", { name: "Revert Block" }).click();
  await code.page.locator(`${proposal} .view-line`, { hasText: "*=" }).waitFor({ state: "detached" });
}

function allowInEditor(code: Workbench): Promise<void> {
  return code.page
    .locator(".editor-actions")
    .getByRole("button", { name: /^Allow/ })
    .click();
}

/** Has the page get the answers to its calls only after the next approval has closed, as a busy window may. */
function delayAnswers(code: Workbench): Promise<void> {
  return code.prompt.evaluate(() => {
    const held: ToView[] = [];
    const deliver = postMessage.bind(window);
    window.postMessage = (batch: ToView[]): void => {
      held.push(...batch.filter(({ type }) => type === "answer"));
      deliver(batch.filter(({ type }) => type !== "answer"));
      const changes = batch.flatMap((message) => (message.type === "update" ? message.update.changes : []));
      if (!changes.some(({ type }) => type === "approvalClosed")) return;
      deliver(held);
      window.postMessage = deliver;
    };
  });
}

export const reviewCases: Cases = {
  async "ticks show in the diff editor, and count with its button and with the key"(code) {
    await propose(code);
    await code.chat.getByRole("checkbox", { name: "Hunk 1" }).uncheck();
    await proposalShows(code, /attempts\s=\s3/);
    await code.chat.getByRole("checkbox", { name: "Hunk 1" }).check();
    await proposalShows(code, /attempts\s=\s5/);
    await code.chat.getByRole("checkbox", { name: "Hunk 2" }).uncheck();
    await code.page.locator(`${proposal} .view-line`, { hasText: "*=" }).waitFor({ state: "detached" });
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
    await code.screenshot("unticked");
    await allowInEditor(code);
    await applied(code, moreAttempts(original));

    await code.newSession();
    await propose(code);
    await code.chat.getByRole("checkbox", { name: "Hunk 1" }).uncheck();
    await code.keysCount("retry.go");
    await code.page.keyboard.press("Control+Alt+y");
    await applied(code, backOff(original));
  },

  async "the person's version, its ticks and its note outlast a reload"(code) {
    await propose(code);
    await revertLastBlock(code);
    await whileSaving(code, () => typeAtEnd(code, "// dropped\n"));
    await code.shows(".approval", /Your version.*\+\/\/ dropped/s);
    await code.chat.getByRole("checkbox", { name: "Hunk 2" }).uncheck();
    await code.page.locator(`${proposal} .view-line`, { hasText: "dropped" }).waitFor({ state: "detached" });
    await typeAtEnd(code, "// mine\n");
    await code.shows(".approval", "+// mine");
    await code.chat.getByRole("checkbox", { name: "Hunk 1" }).uncheck();
    await code.note.pressSequentially("as I like it");
    await code.prompt.fill("set aside");
    await code.prompt.press("Home");
    await code.prompt.press("ArrowUp");
    await code.holds("Make the retries back off");
    await code.reload();

    await code.loaded();
    await code.holds("set aside\n\nMake the retries back off");
    await code.holds("as I like it", code.note);
    await code.chat.getByRole("checkbox", { name: "Hunk 1", checked: false }).waitFor();
    await proposalShows(code, /mine/);
    await code.screenshot("amended");
    await code.press("Allow");
    await applied(code, `${original}// mine\n`);
    assert.match(lastHeard().Text, /as I like it/);
  },

  async "a denied proposal's tab closes, and the person's version can be recovered"(code) {
    await propose(code);
    await typeAtEnd(code, "// worth keeping");
    await code.note.pressSequentially("not this way");
    await code.page.keyboard.press("Control+Alt+n");
    await code.shows(".notice", "Your note: not this way");
    await applied(code, original);
    assert.match(lastHeard().Text, /not this way/);
    await code.idle();
    await code.command("agentls: Recover a File");
    await code.pick("your version of a proposed edit");
    await eventually(() => assert.equal(read("retry.go"), `${backOff(moreAttempts(original))}// worth keeping`));
  },

  async "a proposal's tab closes though the person typed while it was saved"(code) {
    await propose(code);
    await typeAtEnd(code, "// before\n");
    await whileSaving(code, () => typeAtEnd(code, "// during\n"));
    await code.shows(".approval", "+// during");
    await code.press("Allow");
    await applied(code, `${backOff(moreAttempts(original))}// before\n// during\n`);
  },

  async "a note goes with a plan's Yes, and returns to the composer at a stop"(code) {
    await code.send("/mode plan");
    await code.shows(".picker", "plan");
    script(use("propose_plan", { plan: "Paint it." }));
    await code.send("plan it");
    await delayAnswers(code);
    await code.note.pressSequentially("never mind");
    await code.prompt.press("Escape");
    await code.idle();
    await code.holds("never mind");

    await code.prompt.press("Enter");
    await delayAnswers(code);
    await code.note.pressSequentially("but in green");
    script();
    await code.press("Yes, and edit freely");
    await code.shows(".assistant", "Done.");
    await code.shows(".tool .output", "but in green");
    assert.match(read("../messages.json"), /but in green/);
    await code.holds("");
    await code.screenshot("note");
  },

  async "a review is shared with the terminal client"(code) {
    await propose(code);
    await joinInTerminal(await code.session());
    try {
      await code.note.fill("from here");
      await terminalShows(/from here/);
      await tmux("send-keys", "Tab", "Up", " and there");
      await code.holds("from here and there", code.note);

      await tmux("send-keys", "Down", "Down");
      await terminalShows(/▸ Pick hunks/);
      await tmux("send-keys", "Enter", "Space");
      await code.chat.getByRole("checkbox", { name: "Hunk 1", checked: false }).waitFor();
      await proposalShows(code, /attempts\s=\s3/);
    } finally {
      await tmux("kill-server");
    }
    await code.press("Allow");
    await applied(code, backOff(original));
  },
};
