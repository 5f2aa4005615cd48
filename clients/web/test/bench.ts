// Measures the embedded page in real Chromium, on the long session that bench_test.go has stored.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { daemonPid, fromBed, script } from "../../vscode/test/bed";
import { measure, measureFloor, percentile, streams } from "../../vscode/test/latency";
import { desktop, Device, launch, phone } from "./device";

const sessionId = fromBed("SESSION");
const loads = 9;
const shownItems = 2400;
/** Opening the page arms one-shot timers of up to 10 s, such as that of an idle HTTP connection. */
const settlingMs = 15_000;
const restMs = 10_000;

/** It runs in the page, before the page's own script. */
function markFirstPaint(): void {
  const observer = new MutationObserver(() => {
    if (!document.querySelector("article")) return;
    observer.disconnect();
    requestAnimationFrame(
      () => void scheduler.postTask(() => performance.mark("shown"), { priority: "user-blocking" }),
    );
  });
  observer.observe(document, { subtree: true, childList: true });
}

/** Each load starts with an empty cache, and with the session closed in the daemon. */
async function measureLoads({ page }: Device): Promise<void> {
  const address = new URL(`/#session/${sessionId}`, page.url()).href;
  const devtools = await page.context().newCDPSession(page);
  await page.addInitScript(markFirstPaint);
  const times: number[] = [];
  for (let i = 0; i < loads; i++) {
    await page.goto("about:blank");
    await devtools.send("Network.clearBrowserCache");
    await delay(500);
    await page.goto(address, { waitUntil: "commit" });
    const shown = await page.waitForFunction(() => performance.getEntriesByName("shown")[0]?.startTime, null, {
      polling: 250,
    });
    times.push(Math.round((await shown.jsonValue()) ?? NaN));
  }
  console.log(
    `from navigation to the painted session: median ${percentile(times, 50)} ms, worst ${Math.max(...times)} ms`,
  );
}

/** It runs in the page, and returns the time from each request for earlier items to their paint. */
async function scrollBack(scroller: HTMLElement, wanted: number): Promise<number[]> {
  const painted = (): Promise<unknown> => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const items = scroller.getElementsByTagName("article");
  const times: number[] = [];
  while (items.length < wanted) {
    const [first, began] = [items[0], performance.now()];
    scroller.scrollTop = 0;
    while (items[0] === first) await painted();
    times.push(Math.round(performance.now() - began));
  }
  scroller.scrollTop = scroller.scrollHeight;
  return times;
}

async function measureScrolling({ page }: Device): Promise<void> {
  const times = await page.getByRole("main").evaluate(scrollBack, shownItems);
  console.log(
    `earlier items, up to ${shownItems}: median ${percentile(times, 50)} ms a page, the last ${times.at(-1)} ms`,
  );
}

async function measureStreaming({ page, prompt }: Device, name: string, text: string): Promise<void> {
  script({ text, chunk: 20, pace: 10e6 });
  await prompt.fill("stream");
  await page.locator(".toolbar [aria-label^=Send]").click();
  const reply = page.locator(".assistant[data-status=running]");
  await reply.waitFor();
  await measure(name, prompt);
  assert.equal(await reply.count(), 1, "the reply ended before the typing did");
  await page.locator(".toolbar [aria-label^=Stop]").click();
  await reply.waitFor({ state: "detached" });
}

/** Returns how long a process's threads have run, and how often they were woken. */
function workOf(pid: number): { ms: number; wakeUps: number } {
  const work = { ms: 0, wakeUps: 0 };
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    const [ns, , slices] = readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ");
    work.ms += Number(ns) / 1e6;
    work.wakeUps += Number(slices);
  }
  return work;
}

async function measureRest({ page }: Device): Promise<void> {
  const pid = await daemonPid();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const scriptMs = async (): Promise<number> =>
    1000 *
    ((await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ScriptDuration")?.value ??
      NaN);
  await delay(settlingMs);
  const before = { ...workOf(pid), script: await scriptMs() };
  await delay(restMs);
  const after = { ...workOf(pid), script: await scriptMs() };
  const daemon = `the daemon ran ${(after.ms - before.ms).toFixed(2)} ms and woke ${after.wakeUps - before.wakeUps} times`;
  console.log(
    `${restMs / 1000} s at rest: ${daemon}; the page's script ran ${(after.script - before.script).toFixed(2)} ms`,
  );
}

async function main(): Promise<void> {
  const browser = await launch();
  try {
    const sizes = Object.entries({ phone, desktop });
    // The loads come first, while the session ends in ordinary turns.
    const devices = new Map<string, Device>();
    for (const [name, options] of sizes) {
      console.log(`\nOn a ${name}`);
      const device = await Device.start(browser, options);
      devices.set(name, device);
      await device.pair();
      await measureLoads(device);
      await measureRest(device);
      await device.page.goto(new URL("/licences.txt", device.page.url()).href);
    }
    for (const [name, device] of devices) {
      console.log(`\nTyping on a ${name}`);
      await measureFloor(device.page.context());
      await device.open(sessionId);
      await measureScrolling(device);
      await measure("the composer, at rest", device.prompt);
      for (const [stream, text] of Object.entries(streams)) await measureStreaming(device, stream, text);
      await device.close();
    }
  } finally {
    await browser.close();
  }
}

void main();
