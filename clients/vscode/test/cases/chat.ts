import assert from "node:assert/strict";
import { eventually, lastHeard, run, script, use, write } from "../bed";
import type { Cases, Workbench } from "../workbench";

const richReply = `## Findings

The bug is at notes.txt:3, see \`notes.txt:2\` and **[the docs](https://example.com)**.

1. First

2. Second
   - nested

| a | b |
|---|--:|
| 1 | 2 |

\`\`\`go
func main() { println("hi") }
\`\`\`

\`\`\`js
${"let long = 1;\n".repeat(400)}\`\`\`
> The end.`;

async function pasteImage(code: Workbench): Promise<void> {
  await code.prompt.evaluate(async (input) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d")?.fillRect(0, 0, 8, 8);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "image.png", { type: "image/png" }));
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await code.chat.locator(".composer .chip img").waitFor();
}

export const chatCases: Cases = {
  async "a streamed reply looks like a whole one, and its links and code work"(code) {
    write("notes.txt", "one\ntwo\nthree\n");
    script({ reasoning: "Let me think.", text: richReply, chunk: 9, pace: 4e6 });
    await code.send("find the bug");
    await code.shows(".assistant[data-status=done]", "The end.");
    script({ text: richReply });
    await code.send("again");
    const replies = code.chat.locator(".assistant[data-status=done]");
    await replies.nth(1).waitFor();
    assert.equal(await replies.first().innerHTML(), await replies.last().innerHTML());
    assert.equal(await replies.first().locator(".hljs-keyword").first().textContent(), "func");

    assert.equal(await code.chat.getByText("Let me think.").count(), 0);
    await code.chat.locator(".reasoning summary").press("Enter");
    await code.shows(".reasoning .body", "Let me think.");
    await replies.first().getByRole("link", { name: "notes.txt:3" }).click();
    await code.page.locator(".statusbar-item", { hasText: "Ln 3, Col 1" }).waitFor();
    await replies.first().getByRole("button", { name: "Insert at Cursor" }).first().click();
    await code.page.locator(".view-line", { hasText: /println\("hi"\)\s}three/ }).waitFor();
    await code.screenshot("markdown");
    await code.command("View: Revert and Close Editor");
  },

  async "the view follows a reply unless the person has scrolled up"(code) {
    const lines = (word: string): string => `${word}\n\n`.repeat(80) + `End of ${word}.`;
    const main = code.chat.locator("main");
    const below = (): Promise<number> => main.evaluate((e) => Math.round(e.scrollHeight - e.scrollTop - e.clientHeight));
    script({ text: lines("one"), chunk: 40, pace: 4e6 });
    await code.send("first");
    await code.idle();
    await eventually(async () => assert.ok((await below()) <= 1 && (await main.evaluate((e) => e.scrollTop)) > 500));

    await main.evaluate((e) => new Promise((scrolled) => ((e.onscrollend = scrolled), (e.scrollTop = 100))));
    script({ text: lines("two"), chunk: 40, pace: 4e6 });
    await run("agentls", "run", "-c", "second");
    await code.shows(".assistant[data-status=done]", "End of two.");
    assert.equal(await main.evaluate((e) => e.scrollTop), 100);

    await code.send("third");
    await eventually(async () => assert.ok((await below()) <= 1));
    await code.idle();
  },

  async "a long code block grows whole while someone types"(code) {
    const source = Array.from({ length: 20_000 }, (_, i) => `line ${i}\n`).join("");
    script({ text: "```\n" + source, chunk: 50, pace: 10e6 });
    await code.send("stream");
    const block = code.chat.locator(".assistant[data-status=running] code");
    let [typed, shown] = ["", ""];
    while (!shown.includes("line 1000\n")) {
      await code.prompt.press("e");
      typed += "e";
      shown = (await block.textContent()) ?? "";
    }
    assert.equal(shown, source.slice(0, shown.length));
    assert.equal(await code.prompt.inputValue(), typed);
    await code.screenshot("long code");
    await code.prompt.fill("");
    await code.prompt.press("Escape");
    await code.idle();
  },

  async "a block that still streams is copied by a slow click, which is confirmed"(code) {
    script({ text: "- In a list:\n  ```js\n" + "  n++;\n".repeat(5000), chunk: 7, pace: 50e6 });
    await code.send("stream");
    const block = code.chat.locator(".assistant[data-status=running] .code");
    await block.getByRole("button", { name: "Copy" }).hover();
    await code.page.mouse.down();
    const pressedAt = await block.textContent();
    await eventually(async () => assert.notEqual(await block.textContent(), pressedAt));
    await code.page.mouse.up();
    await block.getByRole("button", { name: "Copied" }).waitFor();
    assert.match(await code.page.evaluate(() => navigator.clipboard.readText()), /^n\+\+;/);

    await pasteImage(code);
    await code.prompt.press("Enter");
    await code.shows(".queued", /^Queued\s*image$/);
    await code.prompt.press("Escape");
    await code.chat.getByRole("button", { name: "Remove image" }).click();
  },

  async "wide tables, task lists and the pickers can be read in a narrow side bar"(code) {
    const table = [
      "| File | Cause | Risk | Lines |",
      "|-|-|-|-:|",
      `| parser.go | ${"a long cause ".repeat(5)}| rather high | 12 |`,
    ];
    script({ text: ["- [x] Parse", "- [ ] **Print**", "- [y] is text", "", ...table].join("\n") });
    await code.send("report");
    await code.shows(".assistant[data-status=done] td", "parser.go");
    assert.deepEqual(await code.chat.locator(".assistant li").allTextContents(), ["Parse", "Print", "[y] is text"]);
    await code.chat.locator("li", { hasText: "Parse" }).getByRole("img", { name: "done" }).waitFor();
    await code.chat.locator("li", { hasText: "Print" }).getByRole("img", { name: "to do" }).waitFor();

    await code.withSideBar(180, async () => {
      const cutOff = await code.chat
        .locator("table, .picker .title")
        .evaluateAll((all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent));
      assert.deepEqual(cutOff, []);
      await code.screenshot("narrow");
    });
  },

  async "hostile markdown stays text"(code) {
    const requested: string[] = [];
    code.page.context().on("request", (request) => requested.push(request.url()));
    const attack = "document.body.dataset.owned = 1";
    script({
      text: [
        `<script>${attack}</script> <img src=x onerror="${attack}"> <iframe src="https://evil.invalid"></iframe>`,
        "![leak](https://evil.invalid/a.png) [close](command:workbench.action.closeSidebar) <command:workbench.action.closeSidebar>",
        `[script](<javascript:${attack}>) [ref][r]\n\n[r]: COMMAND:workbench.action.closeSidebar`,
        `\`\`\`html"><img src=x>\n<img src=x onerror="${attack}">\n\`\`\``,
      ].join("\n\n"),
    });
    await code.send("<img src=x>");
    await code.shows(".assistant[data-status=done]", "<script>");
    assert.equal(await code.chat.locator("main :is(script, img, iframe, [href], [onerror])").count(), 0);
    for (const title of await code.chat
      .locator(".assistant a")
      .evaluateAll((links) => links.map((a) => a.getAttribute("title") ?? "")))
      assert.match(title, /^https:/);
    assert.equal(await code.chat.locator("body[data-owned]").count(), 0);
    assert.deepEqual(
      requested.filter((url) => url.includes("evil")),
      [],
    );

    // The policy is the second line of defence.
    const blocked = await code.chat.locator("body").evaluate(
      () =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          new Image().src = "https://evil.invalid/b.png";
        }),
    );
    assert.equal(blocked, "img-src");
  },

  async "completion, history and pickers come from the server"(code) {
    for (const keys of [["Tab"], ["ArrowDown", "Enter"], ["ArrowUp", "Enter"]]) {
      await code.prompt.fill("/web ");
      await code.shows("[role=option][aria-selected=false]", "stop");
      for (const key of keys) await code.prompt.press(key);
      await code.holds("/web stop ");
    }
    await code.prompt.clear();

    write("docs/café guide.md", "the guide's text");
    await code.prompt.pressSequentially("é @guide");
    await code.shows("[role=option]", "café guide.md");
    await code.screenshot("completion");
    await code.prompt.press("Enter");
    assert.equal(await code.prompt.inputValue(), 'é @"docs/café guide.md" ');
    await code.prompt.press("Enter");
    await code.shows(".assistant", "Done.");
    assert.match(lastHeard().Text, /the guide's text/);

    await code.prompt.press("ArrowUp");
    await eventually(async () => {
      assert.match(await code.prompt.inputValue(), /^é @/);
    });
    await code.prompt.fill("/nope");
    await code.prompt.press("Enter");
    await code.shows(".banner", "there is no command /nope");
    assert.equal(await code.prompt.inputValue(), "/nope");

    await code.press("Mode: ask");
    await code.pick("plan");
    await code.shows(".picker", "plan");
    assert.equal(await code.prompt.inputValue(), "/nope");
  },

  async "a command's output is live, and stopping returns the queue"(code) {
    script(use("shell", { command: "printf '\\033[31mstarted\\033[0m\\n'; sleep 600" }));
    await code.send("run it");
    await code.shows(".approval", "sleep 600");
    await code.send("y");
    await code.send("hurry", "Control+Enter");
    await code.shows(".queued", /Queued\s*y/);
    await code.shows(".queued", /Steering\s*hurry/);
    await code.screenshot("command");
    await code.press("Allow");
    await code.shows(".tool[data-status=running] .output", /^started$/);
    await code.prompt.press("Escape");
    await code.chat.locator(".tool[data-status=cancelled]").waitFor();
    await eventually(async () => {
      assert.equal(await code.prompt.inputValue(), "y\n\nhurry");
    });
  },

  async "a question is answered inline, a pasted image reaches the model, and a plan shows"(code) {
    const question = use("request_user_input", { question: "Which colour?", choices: ["Red", "Green"], allow_freeform: true });
    const steps = [
      { text: "Ask", status: "done" },
      { text: "Paint", status: "running" },
    ];
    script(question);
    await pasteImage(code);
    await code.prompt.pressSequentially("paint ", { delay: 30 });
    const session = await code.session();
    await code.newSession();
    await code.switching(() => code.send(`/sessions ${session}`));
    await code.send("it");
    await code.shows(".approval", "Which colour?");
    assert.equal(lastHeard().Images, 1);
    await code.screenshot("question");
    await code.press("Green");
    await code.shows(".assistant", "Done.");
    assert.match(lastHeard().Text, /Green/);

    script(use("update_plan", { steps }));
    await code.send("plan it");
    await code.shows(".plan .running", "Paint");
    await code.screenshot("plan");
  },
};
