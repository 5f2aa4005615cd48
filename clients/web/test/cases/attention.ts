import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { eventually, exists, read, root, run, scriptFor, settle, use } from "../../../vscode/test/bed";
import { type Case, desktop, newLink } from "../device";
import { Editor } from "../editor";
import { Network } from "../network";
import { sessionAfter, stopTasks } from "../sessions";
import { press, row } from "./home";

/** Playwright keeps every page visible and focused. */
function setHidden(page: Page, hidden: boolean): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);
}

function notifies(page: Page, ...expected: string[]): Promise<void> {
  return eventually(async () => {
    const shown = await page.evaluate(async () => {
      const all = await (await navigator.serviceWorker.ready).getNotifications();
      return all.map(({ title, body }) => `${title}: ${body.split("\n", 1).join()}`);
    });
    assert.deepEqual(shown, expected);
  });
}

async function deny(editor: Editor): Promise<void> {
  const [{ id } = { id: "" }] = (await editor.state()).approvals;
  await editor.call("approval/respond", { approvalId: id, optionId: "deny" });
}

/** Reports as the hooks of Claude Code's own program do. */
async function report(name: string, status: string): Promise<void> {
  const details = JSON.stringify({ session_id: name, prompt: name });
  await run("sh", "-c", 'echo "$0" | agentls hooks report claude "$1"', details, status);
}

/** Answers on the page's port as a proxy does whose server is down. */
async function behindProxy(page: Page, body: () => Promise<unknown>): Promise<void> {
  const proxy = createServer((_, response) => response.writeHead(502).end("Bad Gateway"));
  await once(proxy.listen(Number(new URL(page.url()).port), "127.0.0.1"), "listening");
  try {
    await body();
  } finally {
    proxy.close().closeAllConnections();
  }
}

export const attentionCases: Record<string, Case> = {
  async "a notification tells what waits, opens it, and closes once that is answered"(device) {
    await stopTasks();
    const heard = join(root, "heard");
    settle(`notify.command = "cat >> ${heard}"`);
    const phone = await device();
    const { page } = phone;
    const network = await Network.of(page);
    await page.exposeFunction("agree", () => page.context().grantPermissions(["notifications"]));
    await page.evaluate("void (Notification.requestPermission = agree)");
    await press(page, "Turn On Notifications");
    await page.getByText("Notifications are on").waitFor();
    scriptFor("tidy up", ...["a", "b", "c", "d"].map((name) => use("shell", { command: `rm ${name}` })));
    await Editor.during(async (editor) => {
      await editor.call("tasks/watch", { away: true });
      await setHidden(page, true);
      await eventually(() => assert.match(network.delivered.findLast((f) => f.includes("away")) ?? "", /"away":true/));
      await editor.send("tidy up");
      await notifies(page, "“tidy up” needs your answer: Run rm a");
      await phone.titled("(1) agentls");
      await eventually(() => assert.ok(exists(heard) && read(heard).includes("Run rm a")));

      await network.cut();
      await deny(editor);
      await eventually(() => assert.match(read(heard), /Run rm b/));
      await network.mend();
      await notifies(page, "“tidy up” needs your answer: Run rm b");

      // No test can tap the system's notification. Without a tap the worker may not focus the tab either.
      const [worker] = page.context().serviceWorkers();
      await worker?.evaluate(`registration.getNotifications().then(([notification]) =>
        dispatchEvent(new NotificationEvent("notificationclick", { notification })))`);
      await page.locator(".approval", { hasText: "rm b" }).waitFor();
      await deny(editor);
      await notifies(page, "“tidy up” needs your answer: Run rm c");
      await setHidden(page, false);
      await notifies(page); // The session is in sight.
      await setHidden(page, true);
      await deny(editor);
      await notifies(page, "“tidy up” needs your answer: Run rm d");
      await editor.call("chat/cancel", {});
      await notifies(page);
      await editor.idle();
      await editor.send("thanks");
      await notifies(page, "agentls: “tidy up” is done");
      await phone.titled("tidy up · agentls");

      // What ends while the phone sleeps is told afterwards, though the editor has it open.
      await setHidden(page, false);
      await page.getByRole("link", { name: "Back" }).tap();
      await network.cut();
      scriptFor("once more", { status: 400, text: "no such model" });
      await editor.send("once more");
      await eventually(async () => assert.match(await run("agentls", "tasks"), /failed +tidy up/));
      await network.mend();
      await page.locator(".news", { hasText: "no such model" }).waitFor();
      await row(page, "Failed", "tidy up").waitFor();
      assert.doesNotMatch(await page.locator(".news").innerText(), /is done/);
    });
  },

  async "rows stand still under the pointer, and keep the focus"(device) {
    await stopTasks();
    const desk = await device(desktop);
    const { page } = desk;
    await page.clock.install();
    await report("first program", "running");
    const first = row(page, "Running", "first program");
    await first.getByText("working in its own terminal").waitFor();
    assert.equal(await first.getByRole("link").count(), 0);

    await page.clock.pauseAt(Date.now() + 20_000);
    await first.getByRole("button", { name: "Stop" }).focus();
    await first.hover();
    const place = await first.boundingBox();
    await report("second program", "waiting");
    await report("first program", "waiting");
    await desk.titled("(2) agentls");
    assert.deepEqual(await first.boundingBox(), place);
    await page.clock.resume();
    await row(page, "Waiting", "first program").getByText("asking in its own terminal").waitFor();
    await page.locator("[aria-live]", { hasText: "Waiting for you · second program" }).waitFor({ state: "attached" });
    assert.match(await page.locator("li:focus-within").innerText(), /first program/);
    await report("first program", "ended");
    await report("second program", "ended");
  },

  async "the page can be installed, and opens with the typed text while the server is out of reach"(device) {
    const phone = await device();
    const { page } = phone;
    const devtools = await page.context().newCDPSession(page);
    await page.locator(".environment", { hasText: "the client that turned the page on" }).waitFor();
    const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
    assert.deepEqual(
      installabilityErrors.map(({ errorId }) => errorId),
      ["in-incognito"],
    );

    await phone.open(await sessionAfter("hello"));
    await page.evaluate("navigator.serviceWorker.ready");
    await eventually(async () => assert.ok(await page.evaluate(() => caches.match("/").then(Boolean))));
    await run("agentls", "web", "stop");
    await page.locator(".connection[data-state=off]").waitFor();
    await phone.prompt.fill("typed in a tunnel");
    // The copy is now that of an earlier version.
    await page.evaluate(async () => {
      const script = `window.outdated = true; ${(await (await caches.match("/page.js"))?.text()) ?? ""}`;
      const headers = { "Content-Type": "text/javascript", ETag: "earlier" };
      await (await caches.open("page")).put("/page.js", new Response(script, { headers }));
    });
    await behindProxy(page, () => page.goto(new URL("/", page.url()).href));
    await page.getByText("Offline").waitFor();
    await page.reload(); // Now nothing answers.
    await phone.screenshot("offline start");
    await page.getByRole("link", { name: "typed in a tunnel" }).tap();
    assert.equal(await page.evaluate("window.outdated"), true);

    const reloaded = page.waitForEvent("load");
    await newLink();
    await page.evaluate(() => dispatchEvent(new Event("online"))).catch(() => undefined); // It may be loading already.
    await reloaded;
    assert.equal(await page.evaluate("window.outdated"), undefined);
    await phone.holds("typed in a tunnel");
  },
};
