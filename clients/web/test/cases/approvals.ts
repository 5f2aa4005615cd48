import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { eventually, exists, lastHeard, patience, read, script, use, write } from "../../../vscode/test/bed";
import { type Case, desktop, type Device } from "../device";
import { Editor } from "../editor";
import { Network } from "../network";

function buttonOf({ page }: Device, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
}

async function middleOf(target: Locator): Promise<[x: number, y: number]> {
  const box = await target.boundingBox();
  assert.ok(box);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** Waits until a tap on its middle would reach it, with no scrolling. */
function inSight(target: Locator): Promise<void> {
  return eventually(async () => {
    const reached = await target.evaluate(
      (element, [x, y]) => element.contains(document.elementFromPoint(x, y)),
      await middleOf(target),
    );
    assert.ok(reached);
  });
}

const gap = "\tkept()\n".repeat(9);

export const approvalCases: Record<string, Case> = {
  "a long edit is read whole on a phone, and lost ticks still count": (device) =>
    Editor.during(async (editor) => {
      const long = Array.from({ length: 6000 }, (_, i) => `\tcheck(t, table[${i}], "a case with a long name, ${i}")\n`);
      const proposed = (middle: string, end: string): string =>
        `first\n${gap}${long.join("")}${gap}${middle}\n${gap}${end}\n`;
      write("long.go", `one\n${gap}old\n${gap}two\n${gap}three\n`);
      script(
        use("read", { path: "long.go" }),
        use("write", { path: "long.go", content: proposed("second", "<b>third</b>") }),
      );
      await editor.send("write the table");
      const phone = await device();
      const { page } = phone;
      const network = await Network.of(page);
      await phone.open(editor.sessionId);
      await buttonOf(phone, "Show the Rest").waitFor();
      await page.locator(".subject.more").waitFor();
      await phone.screenshot("long edit");

      await page.setViewportSize({ width: 740, height: 360 });
      for (const target of [buttonOf(phone, "Allow"), page.getByText("+first"), phone.prompt]) await inSight(target);
      await page.setViewportSize({ width: 360, height: 740 });

      await buttonOf(phone, "Open Diff").tap();
      const hunk = (n: number): Locator => page.getByRole("checkbox", { name: `Hunk ${n},` });
      await hunk(4).uncheck();
      await page.getByText("+<b>third</b>").waitFor();
      await page.getByText("a case with a long name, 5999").waitFor();
      assert.ok((await page.locator(".subject ins").count()) < 1000, "lines far from the screen are not drawn");
      assert.ok((await middleOf(buttonOf(phone, "Allow")))[1] > 500);
      await phone.screenshot("whole edit");
      await buttonOf(phone, "Close").tap();
      assert.equal(await hunk(4).isChecked(), false);

      await network.cut();
      await page.getByRole("textbox", { name: "note" }).fill("not the rest");
      await network.mend();
      await eventually(async () => assert.equal((await editor.state()).approvals[0]?.review?.note, "not the rest"));

      // An answer is not kept for later, and a tick outlasts its tab.
      await network.cut();
      await hunk(3).uncheck();
      await buttonOf(phone, "Allow").tap();
      await page.locator(".approval").getByText("offline").waitFor();
      await page.reload();
      await network.mend();
      await eventually(async () => assert.deepEqual((await editor.state()).approvals[0]?.review?.unticked, [2, 3]));

      // The desk ticks all again, and the phone does not hear of it.
      await page.locator(".approval.keyed").waitFor();
      network.lose("answers");
      await editor.call("approval/review", { approvalId: (await editor.state()).approvals[0]?.id ?? "", unticked: [] });
      await buttonOf(phone, "Allow").tap();
      await editor.idle();
      assert.ok(read("long.go") === proposed("two", "three"));
      assert.match(lastHeard().Text, /not the rest/);
    }),

  "no tap answers a card that is new or has moved": (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      const { page } = phone;
      await page.clock.install();
      await page.reload();
      await phone.open(editor.sessionId);
      await page.clock.pauseAt(Date.now() + patience);
      const questions = [
        { question: "Which name?", choices: ["ast", "tree"] },
        { question: "Which place?", choices: ["root", "internal"] },
        { question: "Which parts?", choices: ["Parser", "Printer", "Docs"], multiple: true },
      ];
      script(use("request_user_input", { questions }), use("shell", { command: "touch tapped.txt" }));
      await editor.send("ask me");
      const drawn = (target: Locator): Promise<void> =>
        eventually(async () => {
          await page.clock.runFor(20);
          assert.ok(await target.isVisible());
        });
      const tap = async (name: string): Promise<void> =>
        page.touchscreen.tap(...(await middleOf(buttonOf(phone, name))));
      const settled = async (name: string): Promise<void> => {
        await eventually(async () => {
          await page.clock.runFor(750);
          // The clock does not hold back a layout, which may move the card once more.
          await page.evaluate(
            () => new Promise((laidOut) => new ResizeObserver(() => laidOut(0)).observe(document.body)),
          );
          assert.ok(await buttonOf(phone, name).isEnabled());
        });
        await tap(name);
      };
      await drawn(page.getByText("Request 1 of 3"));
      await phone.screenshot("questions");
      await tap("ast");
      await settled("tree");
      await drawn(buttonOf(phone, "internal"));
      await tap("internal"); // The second half of a slow double tap.
      await page.getByRole("textbox", { name: "your own words" }).first().fill("cmd");
      await page.keyboard.press("Enter");
      await drawn(page.getByRole("checkbox", { name: "Docs" }));
      await page.getByRole("checkbox", { name: "Docs" }).check();
      await settled("Send the ticked answers");

      await drawn(buttonOf(phone, "Allow"));
      assert.match(lastHeard().Text, /Which name.*tree.*Which place.*cmd.*Which parts.*Docs/s);
      assert.equal(await page.evaluate(() => document.activeElement?.matches("input, textarea")), false);
      await page.clock.runFor(750);
      await phone.screenshot("command");
      await editor.send("a queued prompt moves the card");
      await drawn(page.locator(".queued"));
      await page.locator(".approval:not(.keyed)").waitFor();
      await tap("Allow");
      await editor.call("chat/takeBack", {});
      await eventually(async () => {
        await page.clock.runFor(20);
        assert.ok(await page.locator(".queued").isHidden());
      });
      await settled("Deny");
      await editor.idle();
      assert.ok(!exists("tapped.txt"));
    }),

  "keys answer on a desktop, and leave the draft": (device) =>
    Editor.during(async (editor) => {
      const desk = await device(desktop);
      const { keyboard } = desk.page;
      await desk.open(editor.sessionId);
      script(use("write", { path: "chord.txt", content: "new\n" }), use("shell", { command: "touch keyed.txt" }));
      await desk.send("go");
      await keyboard.type("half a thought");
      await desk.page.locator(".keyed", { hasText: "chord.txt" }).waitFor();
      await desk.screenshot("keys");
      await keyboard.press("Control+Alt+y");
      await desk.page.getByRole("region", { name: "touch keyed.txt" }).waitFor();
      await keyboard.press("Shift+Tab");
      await keyboard.type("use make");
      await keyboard.press("Enter");
      await editor.idle();
      assert.match(lastHeard().Text, /use make/);
      assert.deepEqual(["chord.txt", "keyed.txt"].map(exists), [true, false]);
      await desk.holds("half a thought");
    }),
};
