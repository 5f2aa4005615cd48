import assert from "node:assert/strict";
import { script, write } from "../../../vscode/test/bed";
import type { Case } from "../device";
import { sessionAfter } from "../sessions";

/** A session comes with its last 200 items. */
const reads = 230;

export const transcriptCases: Record<string, Case> = {
  async "scrolling back brings earlier items and moves none, and markdown is drawn whole"(device) {
    write("lines.txt", "line\n");
    const read = (_: unknown, i: number) => ({
      name: "read",
      arguments: JSON.stringify({ path: "lines.txt", limit: i + 1 }),
    });
    const text = "&lt;b&gt; &hellip; &semi; &notes; &nope; &NotEqualTilde;\n\n```go\nfunc main() {}\n```";
    script({ calls: Array.from({ length: reads }, read) }, { text });
    const sessionId = await sessionAfter("read it again and again");
    const phone = await device();
    await phone.open(sessionId);
    const log = phone.page.getByRole("log");
    assert.equal(await log.locator(".markdown p").textContent(), "<b> … ; &notes; &nope; ≂̸");
    assert.equal(await log.locator(".hljs-keyword").textContent(), "func");

    assert.equal(await log.locator("article").count(), 200);
    const first = await log.locator("article").first().elementHandle();
    const top = await first.evaluate((item) => {
      item.closest("main")?.scrollTo(0, 0);
      return item.getBoundingClientRect().top;
    });
    await log.getByText("read it again and again").waitFor({ state: "attached" });
    assert.equal(await log.locator("article").count(), reads + 2);
    const moved = await first.evaluate(async (item, from) => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      return item.getBoundingClientRect().top - from;
    }, top);
    assert.ok(Math.abs(moved) < 1, `it has moved by ${moved} px`);
  },
};
