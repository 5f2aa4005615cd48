// Measures the packaged extension in its real web view.

import { setTimeout as delay } from "node:timers/promises";
import { run, script, use, write } from "./bed";
import { Workbench } from "./workbench";

const turns = 30;
/** With its prompt and last reply, a turn has 80 items. */
const steps = 39;
const keys = 200;
const paragraph =
  "The loop at `main.go:12` has **two** faults:\n\n- it never ends\n- it leaks\n\n```go\nfor i := range n {\n\tgo work(i)\n}\n```\n\n";

interface Sample {
  /** From each key's time stamp to the end of the frame that shows it. */
  latencies: number[];
  redrawn: Set<Element>;
}

function watch(body: HTMLElement): Sample {
  const sample: Sample = { latencies: [], redrawn: new Set() };
  let pressed = 0;
  body.onkeydown = ({ timeStamp }) => (pressed = timeStamp);
  body.oninput = () => {
    const began = pressed;
    requestAnimationFrame(() => {
      // A task that is queued in a frame runs once that is painted.
      void scheduler.postTask(() => sample.latencies.push(performance.now() - began), { priority: "user-blocking" });
    });
  };
  new MutationObserver((records) => {
    for (const { target } of records) {
      const item = (target instanceof Element ? target : target.parentElement)?.closest("article");
      if (item) sample.redrawn.add(item);
    }
  }).observe(body, { subtree: true, childList: true, attributes: true, characterData: true });
  return sample;
}

function percentiles(values: number[]): string {
  const sorted = values.toSorted((a, b) => a - b);
  return [50, 95].map((p) => `p${p} ${sorted[Math.floor((sorted.length * p) / 100)]?.toFixed(1) ?? "?"} ms`).join(", ");
}

async function measure(code: Workbench, name: string): Promise<void> {
  await code.prompt.click();
  const handle = await code.chat.locator("body").evaluateHandle(watch);
  for (let i = 0; i < keys; i++) {
    await code.page.keyboard.press(i % 6 === 5 ? "Space" : "e");
    await delay(30 + (i % 17)); // Out of step with the frames.
  }
  const { latencies, redrawn } = await handle.evaluate((sample) => ({ ...sample, redrawn: sample.redrawn.size }));
  const items = await code.chat.locator("article").count();
  console.log(`${name}, ${items} items: key to paint ${percentiles(latencies)}; items redrawn ${redrawn}`);
  await code.prompt.fill("");
}

async function measureStreaming(code: Workbench, name: string, text: string): Promise<void> {
  script({ text, chunk: 20, pace: 10e6 });
  await code.send("stream");
  const reply = code.chat.locator(".assistant[data-status=running]");
  await reply.waitFor();
  await measure(code, name);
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
    await measure(code, "at rest");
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
    await measureStreaming(code, "streaming markdown", paragraph.repeat(2000));
    await measureStreaming(code, "streaming one code block", "```go\n" + "go work(i) // and one more line\n".repeat(8000));

    await code.command("Developer: Show Running Extensions");
    const activation = code.page
      .locator(".runtime-extensions-editor .extension", { hasText: "agentls" })
      .locator(".activation-time");
    console.log(await activation.textContent());
  } finally {
    await code.close();
  }
}

void main();
