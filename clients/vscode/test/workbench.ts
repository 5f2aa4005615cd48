import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { eventually, fromBed, patience, root, run, workspace, write } from "./bed";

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

const startPatience = 3 * patience;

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
  "files.autoSave": "off",
  "git.enabled": false,
};

export function configure(machine: object): void {
  write(join(root, "vscode/Machine/settings.json"), JSON.stringify(machine));
}

/** Real VS Code in a browser, with the packaged extension installed. */
export class Workbench {
  readonly chat: FrameLocator;
  readonly prompt: Locator;

  private constructor(
    readonly page: Page,
    private readonly browser: Browser,
    private readonly server: ChildProcess,
    private readonly url: string,
  ) {
    this.chat = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
    this.prompt = this.chat.locator("textarea");
  }

  static async start(): Promise<Workbench> {
    process.env.EXTENSIONS_GALLERY = "{}";
    write(join(root, "vscode/User/settings.json"), JSON.stringify(settings));
    configure({});
    await run(node, ...codeServer, "--install-extension", join(root, "agentls.vsix"));
    const flags = [
      "--auth=none",
      "--bind-addr=127.0.0.1:0",
      "--disable-workspace-trust",
      "--disable-getting-started-override",
      "--disable-proxy",
    ];
    const server = spawn(node, [...codeServer, ...flags], { cwd: root, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    process.on("exit", () => endGroup(server));
    const url = await new Promise<string>((resolve, reject) => {
      server.on("exit", () => reject(new Error("code-server has ended")));
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
    });

    const args = [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ];
    const browser = await chromium.launch({ executablePath: fromBed("CHROMIUM"), args });
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    page.setDefaultTimeout(patience);
    return new Workbench(page, browser, server, url);
  }

  /** Opens a folder or a workspace, and the chat. */
  async load(query = `folder=${workspace}`): Promise<void> {
    await this.page.goto(`${this.url}?${query}`, { timeout: startPatience });
    await this.page.locator(".statusbar-item", { hasText: "agentls" }).click({ timeout: startPatience });
    await this.loaded();
  }

  async loaded(): Promise<void> {
    await this.chat.locator("body[data-session]").waitFor({ timeout: startPatience });
  }

  async close(): Promise<void> {
    await this.browser.close();
    const ended = once(this.server, "exit");
    endGroup(this.server);
    await ended;
  }

  /** Waits until the chat shows a session, and returns its id. */
  async session(): Promise<string> {
    return (await this.chat.locator("body[data-session]").getAttribute("data-session")) ?? "";
  }

  /** Does something that makes the chat show another session. */
  async switching(action: () => Promise<void>): Promise<void> {
    const before = await this.session();
    await action();
    await this.chat.locator(`body[data-session]:not([data-session="${before}"])`).waitFor();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, file);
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

  async press(label: string): Promise<void> {
    await this.chat.getByRole("button", { name: label, exact: true }).click();
  }

  async shows(selector: string, text: string | RegExp): Promise<void> {
    await this.chat.locator(selector, { hasText: text }).first().waitFor();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `out/screenshots/${name.replace(/\W+/g, "-")}.png` });
  }

  /** The palette closes when something else takes the focus, as a view that is still loading does. */
  private async quickOpen(query: string, label: string): Promise<void> {
    const timeout = patience / 6;
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, { timeout });
      await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click({ timeout });
    });
  }
}

function endGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
}

/** Tests, by name. */
export type Cases = Record<string, (code: Workbench) => Promise<void>>;
