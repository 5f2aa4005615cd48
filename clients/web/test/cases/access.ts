import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { eventually, inRepository, script, use, write } from "../../../vscode/test/bed";
import { audit } from "../audit";
import { type Case, desktop, type Device } from "../device";
import { Editor } from "../editor";

const before = `package retry\n\nconst tries = 3\n${"\n// Unchanged.".repeat(9)}\n\nvar pause = time.Second\n`;
const after = before
  .replace("3", "5")
  .replace("time.Second", "backoff.Exponential(time.Second, time.Minute, withJitter)");
const reply = `## Two changes

The loop at retry.go:3 gave up **too soon**; see [the guide](https://example.com/guide) and \`tries\`.

- [x] more tries
- [ ] a test

| try | pause |
| --- | ----- |
| 1   | 1 s   |

> A quotation.

\`\`\`go
// Wait sleeps before a try.
func Wait(try int) error { return sleep(context.Background(), "retry", pause.Next(try), 1000*time.Millisecond) }
\`\`\``;

/** Reaches a control by Tab alone. */
async function tabTo(target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    assert.ok(presses < 100, `Tab does not reach ${String(target)}`);
    await target.page().keyboard.press("Tab");
  }
}

async function pressByKeys(target: Locator): Promise<void> {
  await tabTo(target);
  await eventually(async () => assert.ok(await target.isEnabled()));
  await target.page().keyboard.press("Enter");
}

function hasFocus(page: Page): Promise<boolean> {
  return page.evaluate(() => document.activeElement !== document.body);
}

/** Goes through every screen, and checks each. */
async function tour(device: Device, editor: Editor, name: string, press: (target: Locator) => Promise<void>) {
  const { page } = device;
  const faults: string[] = [];
  const button = (label: string | RegExp): Locator => page.getByRole("button", { name: label, exact: true });
  const link = (label: string | RegExp): Locator => page.getByRole("link", { name: label }).first();
  const check = async (screen: string, sign: Locator): Promise<void> => {
    await sign.waitFor();
    const found = [...((await hasFocus(page)) ? [] : ["the focus is lost"]), ...(await audit(page))];
    faults.push(...found.map((fault) => `${screen}: ${fault}`));
    await device.screenshot(`${name} ${screen}`);
  };

  write("retry.go", before);
  script(
    { ...use("read", { path: "retry.go" }), reasoning: "The pause is fixed." },
    use("write", { path: "retry.go", content: after }),
    use("request_user_input", { questions: [{ question: "Add a test?", choices: ["Yes", "No"] }] }),
    { text: reply },
  );
  await editor.send(`retry for longer, ${name}`);
  const waiting = page.getByRole("list", { name: "Waiting" }).getByRole("link", { name });
  await check("first screen", waiting);
  await press(button("New Session"));
  await check("new session", page.getByRole("dialog").getByRole("button", { name: "Start" }));
  await press(button("Close"));

  await press(waiting);
  await check("approval", page.locator(".approval.keyed"));
  await press(button("Open Diff"));
  await check("whole diff", button("Close"));
  await press(button("Allow"));
  await check("question", page.locator(".approval.keyed", { hasText: "Add a test?" }));
  await press(button("Yes"));
  await editor.idle();
  await press(page.locator("summary", { hasText: "Edit" }));
  await link("Show in Changes").waitFor();
  await check("session", page.getByRole("heading", { name: "Two changes" }));
  await press(button(/^Mode:/));
  await check("picker", page.getByRole("dialog").getByRole("button", { name: /^plan/ }));
  await press(button("Close"));

  await press(link("Changes"));
  await check("changes", page.getByText("const tries = 5"));
  await press(page.locator(".hunk [data-line]").first());
  await page.getByRole("textbox", { name: "Comment" }).fill("Why five?");
  await check("writing a comment", button("Save"));
  await press(button("Save"));
  await check("comment", page.getByRole("group").getByText("Why five?"));
  await press(link("Back"));

  script(use("write", { path: "retry_test.go", content: "package retry\n" }));
  await device.send("/try native,native add a test");
  await check("attempts", page.getByRole("button", { name: /^Land/ }).nth(1));

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await check("pairing", button("Pair"));
  assert.equal(faults.join("\n"), "");
}

export const accessCases: Record<string, Case> = {
  "every screen serves a thumb and a screen reader": (device) =>
    inRepository(() =>
      Editor.during(async (editor) => tour(await device(), editor, "phone", (target) => target.tap())),
    ),

  "every screen serves a keyboard on a desktop": (device) =>
    inRepository(() => Editor.during(async (editor) => tour(await device(desktop), editor, "desktop", pressByKeys))),
};
