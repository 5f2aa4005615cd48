// The packaged extension in real VS Code, against the real server. VS Code starts once; each test gets a new session.

import { after, before, test } from "node:test";
import { fromBed, script } from "./bed";
import { chatCases } from "./cases/chat";
import { draftCases } from "./cases/drafts";
import { editCases } from "./cases/edits";
import { lifeCases } from "./cases/life";
import { Workbench } from "./workbench";

let code: Workbench;

before(async () => {
  code = await Workbench.start();
  await code.load();
});
after(() => code.close());

for (const [name, body] of Object.entries({ ...chatCases, ...draftCases, ...editCases, ...lifeCases })) {
  test(name, { skip: !new RegExp(fromBed("ONLY")).test(name) }, async () => {
    script();
    try {
      await code.switching(() => code.command("agentls: New Session"));
      await body(code);
    } catch (error) {
      await code.screenshot(`failed ${name}`);
      throw error;
    }
  });
}
