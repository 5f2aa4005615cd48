import assert from "node:assert/strict";
import { daemonPid, eventually, script, use } from "../bed";
import { joinInTerminal, terminalShows, tmux } from "../tmux";
import type { Cases, Workbench } from "../workbench";

/** Types lines with Enter between them, and lets no message of the server in meanwhile. */
function typeAtOnce(code: Workbench, ...lines: string[]): Promise<void> {
  return code.prompt.evaluate((input: HTMLTextAreaElement, lines) => {
    lines.forEach((line, i) => {
      if (i > 0) input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      input.value = line;
      input.dispatchEvent(new Event("input"));
    });
  }, lines);
}

/** Keeps the extension's messages from the page until one holds a text, and then lets the answers come last. */
function holdMessagesUntil(code: Workbench, text: string): Promise<void> {
  return code.prompt.evaluate((_, text) => {
    const held: { type: string }[] = [];
    // A listener of ours would run after the page's.
    const original = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data") ?? {};
    Object.defineProperty(MessageEvent.prototype, "data", {
      get() {
        held.push(...(original.get?.call(this) as typeof held));
        if (!JSON.stringify(held).includes(text)) return [];
        Object.defineProperty(MessageEvent.prototype, "data", original);
        return held.sort((a, b) => Number(a.type === "answer") - Number(b.type === "answer"));
      },
    });
  }, text);
}

export const draftCases: Cases = {
  async "a draft is shared with the terminal client, and spares the caret and the input method"(code) {
    await code.prompt.pressSequentially("from 😀 code");
    await joinInTerminal(await code.session());
    try {
      await terminalShows(/from 😀 +code/);
      await code.prompt.press("Control+ArrowLeft");
      await tmux("send-keys", "-l", " and terminal");
      await code.holds("from 😀 code and terminal");
      await code.page.keyboard.type("VS");
      await code.holds("from 😀 VScode and terminal");
      await terminalShows(/VScode and terminal/);

      const devtools = await code.page.context().newCDPSession(code.page);
      await code.prompt.press("End");
      await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
      await terminalShows(/terminalにほん/);
      await tmux("send-keys", "C-e", "C-u", "sent elsewhere", "Enter");
      await code.shows(".user", "sent elsewhere");
      await devtools.send("Input.insertText", { text: "日本" });
      await code.holds("from 😀 VScode and terminal日本");
      await terminalShows(/terminal日本/);
    } finally {
      await tmux("kill-server");
    }
  },

  async "a draft that overtakes the answer to ours is shown"(code) {
    await joinInTerminal(await code.session());
    try {
      await holdMessagesUntil(code, "ours and theirs");
      await code.prompt.fill("ours");
      await terminalShows(/❯ ours/);
      await tmux("send-keys", "-l", " and theirs");
      await eventually(async () => {
        assert.equal(await code.prompt.inputValue(), "ours and theirs");
      });
    } finally {
      await tmux("kill-server");
    }
  },

  async "what is typed ahead of a command's answer follows its switch"(code) {
    await code.send("before");
    await code.shows(".assistant[data-status=done]", "Done.");
    await code.switching(() => typeAtOnce(code, "/new", "ahead", "half typ"));
    await code.shows(".user", "ahead");
    assert.equal(await code.prompt.inputValue(), "half typ");

    await code.idle();
    await typeAtOnce(code, "/nope", "all the same", "");
    await code.shows(".user", "all the same");
    assert.equal(await code.prompt.inputValue(), "/nope");
  },

  async "/stop hands a queued prompt back, ahead of what was typed since"(code) {
    script({ text: "and on ".repeat(10_000), chunk: 7, pace: 50e6 });
    await code.send("go");
    await code.shows(".assistant", "and on");
    await typeAtOnce(code, "later", "/stop", "typed");
    await eventually(async () => {
      assert.equal(await code.prompt.inputValue(), "later\n\ntyped");
    });
  },

  async "a draft that the history displaced comes back by Down, after a send and after a switch"(code) {
    const displace = async (): Promise<void> => {
      await code.prompt.press("Control+Home");
      await code.prompt.press("ArrowUp");
      await eventually(async () => assert.match(await code.prompt.inputValue(), /^earlier/));
      await code.page.keyboard.type("!");
    };
    await code.send("earlier");
    await code.shows(".assistant[data-status=done]", "Done.");
    await code.prompt.fill("my long\ndraft");
    await displace();
    await code.prompt.press("ArrowDown");
    await code.holds("my long\ndraft");
    await displace();
    await code.prompt.press("Enter");
    await code.shows(".user", "earlier!!");
    await code.holds("my long\ndraft");

    await displace();
    const session = await code.session();
    await code.newSession();
    await code.holds("");
    await code.switching(() => code.send(`/sessions ${session}`));
    await code.holds("my long\ndraft\n\nearlier!!!");
  },

  async "a crash returns a note and a queued prompt, ahead of what is half typed"(code) {
    script(use("shell", { command: "touch never" }));
    await code.send("go");
    await code.note.fill("a note");
    await code.send("queued");
    await code.shows(".queued", "queued");
    await code.page.keyboard.type("half");
    // What is typed while the daemon stands still never reaches its disk.
    const pid = await daemonPid();
    process.kill(pid, "SIGSTOP");
    try {
      await code.page.keyboard.type(" typed");
      await code.note.press("End");
      await code.page.keyboard.type(", longer");
    } finally {
      process.kill(pid, "SIGKILL");
    }
    await code.chat.locator(".approval").waitFor({ state: "detached" });
    await code.holds("a note, longer\n\nqueued\n\nhalf typed");

    // The server's draft is the same.
    const session = await code.session();
    await code.newSession();
    await code.switching(() => code.send(`/sessions ${session}`));
    await code.holds("a note, longer\n\nqueued\n\nhalf typed");
    assert.deepEqual(await code.chat.locator(".user, .queued").allTextContents(), ["go"]);
  },

  async "a command puts the caret in the composer when VS Code has left the keyboard in the frame around the page"(code) {
    const frame = code.page.frameLocator("iframe.webview.ready").locator("body");
    const focused = code.chat.locator("textarea:focus");
    await eventually(async () => {
      await frame.evaluate(() => window.focus());
      assert.equal(await focused.count(), 0);
    });
    await code.post({ type: "compose", prompts: ["handed "], attachments: [] });
    await focused.waitFor();
    await code.page.keyboard.type("back");
    await code.holds("handed back");
  },
};
