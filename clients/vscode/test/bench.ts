// Measures the packaged extension in its real web view.

import { run, script, use, write } from "./bed";
import { measure, measureFloor, paragraph, percentile, streams } from "./latency";
import { Workbench } from "./workbench";

const turns = 30;
/** With its prompt and last reply, a turn has 80 items. */
const steps = 39;
const starts = 5;

async function measureFloors(code: Workbench): Promise<void> {
  await measureFloor(code.page.context());
  const ours = await code.chat.locator("body").evaluateHandle((body) => {
    const children = [...body.children];
    body.replaceChildren(document.createElement("textarea"));
    return children;
  });
  await measure("a bare textarea in the web view", code.prompt);
  await ours.evaluate((children) => document.body.replaceChildren(...children));
}

/** Reloads the window, and returns VS Code's report of that start. */
async function startAgain(code: Workbench): Promise<string> {
  await code.command("View: Close All Editors");
  await code.page.reload();
  await code.page.locator(".statusbar-item", { hasText: "agentls" }).waitFor();
  await code.command("Developer: Startup Performance");
  await code.page.locator(".view-line", { hasText: /System\sInfo/ }).click();
  await code.page.keyboard.press("Control+a");
  await code.page.keyboard.press("Control+c");
  return code.page.evaluate(() => navigator.clipboard.readText());
}

/** VS Code's figure counts the extensions that load ahead of ours at the same event. Its marks, where it has them, do not. */
async function measureActivation(code: Workbench, name: string): Promise<void> {
  const [reported, own]: [number[], number[]] = [[], []];
  for (let i = 0; i < starts; i++) {
    const report = await startAgain(code);
    const [, loading, activating] = /\| agentls\.agentls +\| \w+ +\| (\d+) +\| (\d+)/.exec(report) ?? [];
    const [, ownLoading] = /didLoadExtensionCode\/agentls\.agentls\t\S+\t(\S+)/.exec(report) ?? [];
    if (!loading) throw new Error("VS Code's report does not list the extension");
    reported.push(Number(loading) + Number(activating));
    if (ownLoading) own.push(Number(ownLoading) + Number(activating));
  }
  const spread = (times: number[]): string => `${percentile(times, 50)} ms (${Math.min(...times)} to ${Math.max(...times)})`;
  console.log(`activation, ${name}: ${spread(reported)}${own.length > 0 ? `, of which our own ${spread(own)}` : ""}`);
}

async function measureStreaming(code: Workbench, name: string, text: string): Promise<void> {
  script({ text, chunk: 20, pace: 10e6 });
  await code.send("stream");
  const reply = code.chat.locator(".assistant[data-status=running]");
  await reply.waitFor();
  await measure(name, code.prompt);
  if ((await reply.count()) === 0) throw new Error("the reply ended before the typing did");
  await code.prompt.press("Escape");
  await reply.waitFor({ state: "detached" });
}

async function main(): Promise<void> {
  write("main.go", "package main\n");
  script(...Array.from({ length: steps }, (_, i) => use("read", { path: "main.go", limit: i + 1 }, paragraph)));
  for (let turn = 0; turn < turns; turn++) await run("agentls", "run", ...(turn > 0 ? ["-c"] : []), "the long session");

  const code = await Workbench.start();
  try {
    await code.load();
    await measureFloors(code);
    await measure("the composer, at rest", code.prompt);
    await code.switching(async () => {
      await code.command("agentls: Switch Session");
      await code.pick("the long session");
    });
    const earlier = code.chat.locator("button.earlier");
    while (await earlier.isVisible()) {
      const shown = await code.chat.locator("article").count();
      await earlier.dispatchEvent("click");
      await code.chat.locator("article").nth(shown).waitFor({ state: "attached" });
    }
    for (const [name, text] of Object.entries(streams)) await measureStreaming(code, name, text);

    await code.newSession();
    await measureActivation(code, "with the chat open");
    await code.command("View: Show Explorer");
    await measureActivation(code, "with the chat closed");
  } finally {
    await code.close();
  }
}

void main();
