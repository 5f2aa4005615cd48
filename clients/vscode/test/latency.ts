// The time from a key to its paint, for the benchmarks of the extension and of the web page.

import { setTimeout as delay } from "node:timers/promises";
import type { BrowserContext, Locator } from "playwright-core";

const keys = 200;

export const paragraph =
  "The loop at `main.go:12` has **two** faults:\n\n- it never ends\n- it leaks\n\n```go\nfor i := range n {\n\tgo work(i)\n}\n```\n\n";

/** Replies that outlast the typing. */
export const streams = {
  "streaming markdown": paragraph.repeat(2000),
  "streaming one code block": "```go\n" + "go work(i) // and one more line\n".repeat(8000),
};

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

export function percentile(values: number[], p: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * p) / 100)] ?? NaN;
}

/** The p95 of the latest bare textarea on a blank page. */
let floor: number | undefined;

export async function measure(name: string, field: Locator): Promise<void> {
  const body = field.locator("xpath=ancestor::body");
  await field.click();
  const handle = await body.evaluateHandle(watch);
  for (let i = 0; i < keys; i++) {
    await field.page().keyboard.press(i % 6 === 5 ? "Space" : "e");
    await delay(30 + (i % 17)); // Out of step with the frames.
  }
  const { latencies, redrawn } = await handle.evaluate((sample) => ({ ...sample, redrawn: sample.redrawn.size }));
  const [p50, p95] = [percentile(latencies, 50), percentile(latencies, 95)];
  floor ??= p95;
  const overFloor = `${(p95 / floor).toFixed(2)} of the floor, ${(p95 - floor).toFixed(1)} ms over it`;
  const figures = `p50 ${p50.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms, ${overFloor}`;
  console.log(`${name}: key to paint ${figures}; ${redrawn} of ${await body.locator("article").count()} items redrawn`);
  await field.fill("");
}

export async function measureFloor(context: BrowserContext): Promise<void> {
  const blank = await context.newPage();
  await blank.setContent("<textarea></textarea>");
  floor = undefined;
  await measure("a bare textarea on a blank page", blank.locator("textarea"));
  await blank.close();
}
