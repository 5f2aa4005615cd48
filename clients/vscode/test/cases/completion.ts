import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { eventually, read, settle, write } from "../bed";
import type { Cases } from "../workbench";

export const completionCases: Cases = {
  async "a suggestion shows once the setting is made, is typed along without a request, and is accepted"(code) {
    const asked: string[] = [];
    const model = createServer((request, response) => {
      void json(request).then((body) => {
        const before = (body as { input_prefix: string }).input_prefix;
        asked.push(before);
        response.end(JSON.stringify({ content: before.endsWith("return ") ? "sum(values) / count\n\n# 😀 the mean" : "" }));
      });
    }).listen(0, "127.0.0.1");
    await once(model, "listening");
    const { keyboard } = code.page;
    const line = code.page.locator(".editor-instance .view-line", { hasText: "return" });
    const ghost = async (): Promise<string> =>
      (await line.locator("[class*=ghost-text]").allTextContents()).join("").replaceAll("\u00a0", " ");
    try {
      const address = `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`;
      settle(`completion.model = "llamacpp/coder"\nproviders.llamacpp.base_url = "${address}"\n`);
      write("mean.py", "def mean(values, count):\r\n    return");
      await code.open("mean.py");
      await line.click();
      await keyboard.press("End");
      // The editor hears of the setting a moment after a save.
      await eventually(async () => {
        await keyboard.press("Control+S");
        await code.command("Trigger Inline Suggestion");
        assert.ok(asked.length > 0);
      });
      await keyboard.type(" ");
      await eventually(async () => assert.equal(await ghost(), "sum(values) / count"));
      await code.screenshot("inline completion");

      const before = asked.length;
      await keyboard.type("sum(val", { delay: 100 });
      await keyboard.press("Backspace");
      await eventually(async () => assert.match(await ghost(), /^lues\)? \/ count$/));
      await code.screenshot("inline completion, typed along");
      assert.deepEqual(asked.slice(before), []);
      await keyboard.press("Tab");
      await keyboard.press("Control+S");
      const whole = "def mean(values, count):\r\n    return sum(values) / count\r\n\r\n# 😀 the mean";
      await eventually(() => assert.equal(read("mean.py"), whole));
    } finally {
      model.close();
      model.closeAllConnections();
    }
    await code.command("View: Close All Editors");
  },
};
