// Takes the README's picture: three screens of a phone, side by side.

import { join } from "node:path";
import type { Browser } from "playwright-core";
import { root, run, script, scriptFor, settle, use, write } from "../../vscode/test/bed";
import { Device, launch, phone } from "./device";
import { Editor } from "./editor";

const before = `package client

import "time"

// Do sends a request, and tries again.
func (c *Client) Do(r *Request) error {
	var err error
	for try := range c.tries {
		if err = c.send(r); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}
`;
const patch = { old: "\t\ttime.Sleep(time.Second)", new: "\t\tpause := base << try\n\t\ttime.Sleep(jitter(pause))" };

const screen = { viewport: { width: 360, height: 792 }, deviceScaleFactor: 1.5 };
/** A phone's own font, in place of the machine's. */
const fonts = ["system-ui", "sans", "sans-serif"].map(
  (family) => `<alias binding="strong"><family>${family}</family><prefer><family>Roboto</family></prefer></alias>`,
);

async function repository(name: string, files: Record<string, string>): Promise<string> {
  const folder = join(root, name);
  for (const [path, content] of Object.entries(files)) write(join(folder, path), content);
  const git = (...args: string[]) =>
    run("git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.com", ...args);
  await git("init");
  await git("add", ".");
  await git("commit", "--message=Start");
  return folder;
}

/** Leaves two old sessions, a task that is ready to land, one that runs, and two that wait. */
async function startTasks(editor: Editor): Promise<void> {
  const payments = await repository("payments", { "retry.go": before, Makefile: "test:\n\t@sleep 600\n" });
  const shop = await repository("storefront", { "cart.ts": "export const total = (n: number) => `$${n}`;\n" });
  const start = async (prompt: string, params: { cwd: string; worktree?: boolean; mode?: "auto" }): Promise<void> => {
    editor.sessionId = (await editor.call("session/new", params)).session.id;
    await editor.send(prompt);
  };
  script();
  scriptFor(
    "prices",
    use("write", { path: "price.ts", content: "export const price = new Intl.NumberFormat().format;\n" }),
  );
  scriptFor("flaky", use("shell", { command: "make test" }));
  scriptFor("React", use("shell", { command: "npm install react@19" }));
  scriptFor(
    "Back off",
    use("read", { path: "retry.go" }),
    use(
      "edit",
      { path: "retry.go", ...patch },
      "Every client waits exactly **one second**, so they all come back at once. I will double the pause and add jitter.",
    ),
    { text: "The pause now doubles with each try." },
  );
  for (const prompt of ["Add an index for refunds", "Explain the checkout flow"]) {
    await start(prompt, { cwd: payments });
    await editor.idle();
  }
  await start("Show prices in the local currency", { cwd: shop, worktree: true, mode: "auto" });
  await editor.idle();
  await start("Find the flaky refund test", { cwd: payments, mode: "auto" });
  await start("Upgrade to React 19", { cwd: shop });
  await start("Back off between retries", { cwd: payments });
}

async function screens(device: Device): Promise<Buffer[]> {
  const { page } = device;
  const shots: Buffer[] = [];
  for (const text of ["npm install", "Ready to land", "make test", "Edit retry.go"])
    await page.getByText(text).first().waitFor();
  shots.push(await page.screenshot());

  await page.getByRole("link", { name: "Back off" }).tap();
  await page.locator(".approval.keyed").waitFor();
  shots.push(await page.screenshot());

  await page.getByRole("button", { name: "Allow", exact: true }).tap();
  await page.getByRole("log").getByText("The pause now doubles").waitFor();
  await page.getByRole("link", { name: "Changes" }).tap();
  await page.getByText("pause := base").tap();
  await page.getByRole("textbox", { name: "Comment" }).fill("Cap this at 30 seconds.");
  await page.getByRole("button", { name: "Save" }).tap();
  await page.getByRole("group").getByText("Cap this").waitFor();
  await page.getByRole("button", { name: "Save" }).waitFor({ state: "hidden" });
  return [...shots, await page.screenshot()];
}

async function saveSideBySide(browser: Browser, shots: Buffer[]): Promise<void> {
  const page = await browser.newPage({ deviceScaleFactor: screen.deviceScaleFactor });
  await page.setContent(`
    <!doctype html>
    <style>
      body { display: flex; gap: 28px; width: max-content; margin: 0 }
      img { width: ${screen.viewport.width}px; border: 6px solid #3a404c; border-radius: 22px }
    </style>
    ${shots.map((shot) => `<img src="data:image/png;base64,${shot.toString("base64")}">`).join("")}`);
  await page.locator("body").screenshot({ path: "../../docs/images/web.png", omitBackground: true });
}

async function main(): Promise<void> {
  settle("");
  write(join(root, "config/fontconfig/fonts.conf"), `<fontconfig>${fonts.join("")}</fontconfig>`);
  const browser = await launch();
  try {
    await Editor.during(async (editor) => {
      await startTasks(editor);
      const device = await Device.start(browser, { ...phone, ...screen, colorScheme: "dark" });
      await device.pair();
      await saveSideBySide(browser, await screens(device));
    });
  } finally {
    await browser.close();
  }
}

void main();
