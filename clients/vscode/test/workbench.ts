import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import type { ToView } from "../src/shared/messages";
import { chromiumArgs, eventually, fromBed, patience, root, run, workspace, write } from "./bed";

const node = join(fromBed("CODE_SERVER"), "bin/node");
const codeServer = [
  join(fromBed("CODE_SERVER"), "share/code-server/out/node/entry.js"),
  ...[
    "--user-data-dir",
    join(root, "vscode"),
    "--extensions-dir",
    join(root, "extensions"),
    "--disable-telemetry",
    "--disable-update-check",
  ],
];

export const startPatience = 3 * patience;

const settings = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Dark Modern",
  "workbench.quickOpen.closeOnFocusLost": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "always",
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.stickyScroll.enabled": false,
  "terminal.integrated.showExitAlert": false,
  // What moves or blinks costs a machine without a GPU most of its time.
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  // While the menu of completions is open, Tab takes its entry and not an inline suggestion.
  "editor.quickSuggestions": { other: "off" },
};

export function configure(machine: object): void {
  write(join(root, "vscode/Machine/settings.json"), JSON.stringify(machine));
}

/** Real VS Code in a browser, with the packaged extension installed. */
export class Workbench {
  readonly chat: FrameLocator;
  readonly prompt: Locator;
  /** The text field of an approval's card. */
  readonly note: Locator;
  readonly terminal: Locator;
  /** The status bar's indicator of a failed command. */
  readonly failure: Locator;

  private constructor(
    readonly page: Page,
    private readonly browser: Browser,
    private readonly server: ChildProcess,
    private readonly url: string,
  ) {
    this.chat = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
    this.prompt = this.chat.locator("textarea");
    this.note = this.chat.locator(".approval input[type=text]");
    this.terminal = page.locator(".terminal-wrapper.active .xterm").first();
    this.failure = page.locator(".statusbar-item", { hasText: "to fix" });
  }

  static async start(): Promise<Workbench> {
    process.env.EXTENSIONS_GALLERY = "{}";
    write(join(root, "vscode/User/settings.json"), JSON.stringify(settings));
    configure({});
    await run(node, ...codeServer, "--install-extension", join(root, "agentls.vsix"));
    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-getting-started-override", "--disable-proxy"];
    const server = spawn(node, [...codeServer, ...flags], { cwd: root, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    process.on("exit", () => endGroup(server));
    // code-server lacks the files that check Microsoft's signatures, and says so at each load.
    createInterface(server.stderr).on("line", (line) => line.includes("/vsda/") || console.error(line));
    const url = await new Promise<string>((resolve, reject) => {
      server.on("exit", () => reject(new Error("code-server has ended")));
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
    });

    const browser = await chromium.launch({ executablePath: fromBed("CHROMIUM"), args: chromiumArgs });
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(patience);
    return new Workbench(await context.newPage(), browser, server, url);
  }

  async newWindow(): Promise<Workbench> {
    return new Workbench(await this.page.context().newPage(), this.browser, this.server, this.url);
  }

  /** Opens the workspace, and the chat. */
  async load(): Promise<void> {
    await this.visit(`folder=${workspace}`, "Yes");
    await this.openChat();
  }

  async goTo(query: string): Promise<void> {
    await this.page.goto(`${this.url}?${query}`, { timeout: startPatience });
  }

  /** Goes to a folder or a workspace that VS Code asks about. */
  async visit(query: string, trust: "Yes" | "No"): Promise<void> {
    await this.goTo(query);
    await this.page
      .locator(".monaco-dialog-box")
      .getByRole("button", { name: `${trust}, I` })
      .click({ timeout: startPatience });
  }

  async openChat(): Promise<void> {
    await this.page.locator(".statusbar-item", { hasText: "agentls" }).click({ timeout: startPatience });
    await this.loaded();
  }

  async reload(): Promise<void> {
    await Promise.all([
      this.page.waitForEvent("framenavigated", (frame) => frame === this.page.mainFrame()),
      this.command("Developer: Reload Window"),
    ]);
  }

  async loaded(): Promise<void> {
    await this.chat.locator(".chat[data-session]").waitFor({ timeout: startPatience });
  }

  async close(): Promise<void> {
    await this.browser.close();
    const ended = once(this.server, "exit");
    endGroup(this.server);
    await ended;
  }

  /** Waits until the chat shows a session, and returns its id. */
  async session(): Promise<string> {
    return (await this.chat.locator(".chat[data-session]").getAttribute("data-session")) ?? "";
  }

  /** Does something that makes the chat show another session. */
  async switching(action: () => Promise<void>): Promise<void> {
    const before = await this.session();
    await action();
    await this.chat.locator(`.chat[data-session]:not([data-session="${before}"])`).waitFor();
  }

  /** Waits for the keyboard too, which VS Code hands to a view a moment after it has shown it. */
  async newSession(): Promise<void> {
    await this.switching(() => this.command("agentls: New Session"));
    await this.chat.locator("textarea:focus").waitFor();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    const folder = new URL(this.page.url()).searchParams.get("folder") ?? workspace;
    // VS Code looks a whole path up on disk, and a name in a list that lacks new files.
    await this.quickOpen(join(folder, file), file);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  /** Answers the input box that shows this hint. */
  async answer(hint: string, text: string): Promise<void> {
    const input = this.page.locator(".quick-input-widget", { hasText: hint }).locator(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  async send(text: string, key = "Enter"): Promise<void> {
    await this.prompt.click();
    await this.page.keyboard.insertText(text);
    await this.page.keyboard.press(key);
  }

  /** Gives the chat's page a message, as the extension would. */
  async post(message: ToView): Promise<void> {
    await this.prompt.evaluate((_, data) => dispatchEvent(new MessageEvent("message", { data })), [message]);
  }

  /** Waits until the composer, or another field, holds exactly a text. */
  async holds(text: string, field = this.prompt): Promise<void> {
    await eventually(async () => {
      assert.equal(await field.inputValue(), text);
    });
  }

  async idle(): Promise<void> {
    await this.chat.getByRole("button", { name: "Stop (Escape)" }).waitFor({ state: "hidden" });
  }

  async newTerminal(): Promise<void> {
    await this.command("Terminal: Create New Terminal");
    await this.prompted();
  }

  async prompted(): Promise<void> {
    await this.terminal.locator(".xterm-rows", { hasText: /[$#]\s*$/ }).waitFor();
  }

  /** Types into the terminal. */
  async type(text: string): Promise<void> {
    await this.terminal.click();
    await this.page.keyboard.insertText(text.trimEnd());
    if (text.endsWith("\n")) await this.page.keyboard.press("Enter");
  }

  async press(label: string): Promise<void> {
    await this.chat.getByRole("button", { name: label, exact: true }).click();
  }

  row(tree: string, text: string | RegExp): Locator {
    return this.page.getByRole("tree", { name: tree }).getByRole("treeitem").filter({ hasText: text });
  }

  async pressOn(row: Locator, button: string): Promise<void> {
    await row.hover();
    await row.getByRole("button", { name: button }).click();
  }

  dialog(text: string): Locator {
    return this.page.locator(".monaco-dialog-box", { hasText: text });
  }

  /** Presses a button of the dialog with a text. */
  async confirm(text: string, button: string | RegExp): Promise<void> {
    await this.dialog(text).getByRole("button", { name: button, exact: true }).click();
  }

  toast(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** They lie over the buttons of the panel's rows. */
  async clearToasts(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
  }

  /** Gives the side bar another width for a while. */
  async withSideBar(width: number, body: () => Promise<void>): Promise<void> {
    const before = await this.dragSideBar(width);
    try {
      await body();
    } finally {
      await this.dragSideBar(before);
    }
  }

  /** Returns the width that it had. */
  private async dragSideBar(to: number): Promise<number> {
    const { x = 0, width = 0 } = (await this.page.locator(".part.sidebar").boundingBox()) ?? {};
    const { mouse } = this.page;
    await mouse.move(x + width, 50);
    await mouse.down();
    await mouse.move(x + to, 50);
    await mouse.up();
    await eventually(async () => assert.ok(Math.abs((await this.prompt.evaluate(() => innerWidth)) - to) < 5));
    return width;
  }

  /** Closes the editors and the panel. */
  async tidy(): Promise<void> {
    await this.command("View: Close All Editors");
    await this.page.getByRole("button", { name: /^Hide Panel/ }).click();
  }

  async shows(selector: string, text: string | RegExp): Promise<void> {
    await this.chat.locator(selector, { hasText: text }).first().waitFor();
  }

  /** Waits until the card with a text shows its keys, which count from then on. */
  async keysCount(text: string): Promise<void> {
    await this.chat.locator(".approval", { hasText: text }).getByText("Ctrl+Alt+Y").waitFor();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `out/screenshots/${name.replace(/\W+/g, "-")}.png` });
  }

  /**
   * The command before may still be moving the focus, which no person is quick enough to meet. F1 is lost then,
   * and keys would land in the chat, so the query is set without them.
   */
  private async quickOpen(query: string, label: string): Promise<void> {
    const timeout = patience / 6;
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input:visible").evaluate(setValue, query, { timeout: timeout / 5 });
      await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click({ timeout });
    });
  }
}

function setValue(field: HTMLInputElement, value: string): void {
  field.value = value;
  field.dispatchEvent(new Event("input"));
}

function endGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
}

/** Tests, by name. */
export type Cases = Record<string, (code: Workbench) => Promise<void>>;
