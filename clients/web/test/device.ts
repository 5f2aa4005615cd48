import assert from "node:assert/strict";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { chromiumArgs, eventually, fromBed, patience, run } from "../../vscode/test/bed";

export const phone = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const desktop = { viewport: { width: 1280, height: 800 } };

export function launch(program = fromBed("CHROMIUM")): Promise<Browser> {
  return chromium.launch({ executablePath: program, args: chromiumArgs });
}

export async function newLink(): Promise<string> {
  return (JSON.parse(await run("agentls", "web", "--json")) as { url: string }).url;
}

/** A browser with storage of its own, as a person holds it. */
export class Device {
  readonly prompt: Locator;
  private readonly errors: Error[] = [];

  private constructor(readonly page: Page) {
    this.prompt = page.getByRole("textbox", { name: "Prompt" });
    page.on("pageerror", (error) => this.errors.push(error));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.errors.push(new Error(message.text()));
    });
  }

  static async start(browser: Browser, options: BrowserContextOptions): Promise<Device> {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(patience);
    return new Device(await context.newPage());
  }

  async pair(): Promise<void> {
    await this.page.goto(await newLink());
    await this.page.waitForFunction(() => localStorage.getItem("device"));
  }

  async open(sessionId: string): Promise<void> {
    await this.page.goto(new URL(`/#session/${sessionId}`, this.page.url()).href);
    await this.page.locator(`.chat[data-session="${sessionId}"]`).waitFor();
  }

  /** Sends a prompt, or queues it during a turn. */
  async send(text: string): Promise<void> {
    await this.prompt.fill(text);
    await this.page
      .locator(".toolbar")
      .getByRole("button", { name: /^(Send|Queue)/ })
      .click();
  }

  holds(text: string): Promise<void> {
    return eventually(async () => assert.equal(await this.prompt.inputValue(), text));
  }

  titled(title: string): Promise<void> {
    return eventually(async () => assert.equal(await this.page.title(), title));
  }

  /** A run of the whole suite saves the time, and takes only those of a failure. */
  async screenshot(name: string, { always = false } = {}): Promise<void> {
    if (always || fromBed("ONLY") !== "") await this.page.screenshot({ path: `out/screenshots/${name}.png` });
  }

  async close(): Promise<void> {
    await this.page.context().close();
    assert.deepEqual(this.errors, []);
  }
}

/** A test gets paired devices from this function. They are closed after it. */
export type Case = (device: (options?: BrowserContextOptions) => Promise<Device>) => Promise<void>;
