// The embedded page in real Chromium, against the real server.

import { after, before, test } from "node:test";
import type { Browser } from "playwright-core";
import { fromBed, script, settle } from "../../vscode/test/bed";
import { accessCases } from "./cases/access";
import { attentionCases } from "./cases/attention";
import { approvalCases } from "./cases/approvals";
import { changeCases } from "./cases/changes";
import { chatCases } from "./cases/chat";
import { homeCases } from "./cases/home";
import { lossCases } from "./cases/losses";
import { pairingCases } from "./cases/pairing";
import { sceneCases } from "./cases/scene";
import { transcriptCases } from "./cases/transcript";
import { Device, launch, phone } from "./device";

let browser: Browser;
/** The headless shell can neither notify nor install a page. */
let wholeBrowser: Browser;

before(async () => {
  [browser, wholeBrowser] = await Promise.all([launch(), launch(fromBed("WHOLE_CHROMIUM"))]);
});
after(() => Promise.all([browser.close(), wholeBrowser.close()]));

for (const [name, body] of Object.entries({
  ...chatCases,
  ...approvalCases,
  ...changeCases,
  ...lossCases,
  ...pairingCases,
  ...transcriptCases,
  ...homeCases,
  ...attentionCases,
  ...sceneCases,
  ...accessCases,
})) {
  test(name, { skip: !new RegExp(fromBed("ONLY")).test(name) }, async () => {
    const devices: Device[] = [];
    script();
    settle("");
    try {
      await body(async (options = phone) => {
        const device = await Device.start(name in attentionCases ? wholeBrowser : browser, options);
        devices.push(device);
        await device.pair();
        return device;
      });
    } catch (error) {
      await Promise.allSettled(devices.map((device, i) => device.screenshot(`failed ${name} ${i}`, { always: true })));
      throw error;
    } finally {
      await Promise.all(devices.map((device) => device.close()));
    }
  });
}
