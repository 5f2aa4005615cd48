// The packaged extension in real VS Code, against the real server. VS Code starts once; each test gets a new session.

import { after, before, test } from "node:test";
import { fromBed, script, settle } from "./bed";
import { approvalCases } from "./cases/approvals";
import { changeCases } from "./cases/changes";
import { chatCases } from "./cases/chat";
import { commandCases } from "./cases/commands";
import { commentCases } from "./cases/comments";
import { completionCases } from "./cases/completion";
import { draftCases } from "./cases/drafts";
import { editCases } from "./cases/edits";
import { languageCases } from "./cases/languages";
import { lifeCases } from "./cases/life";
import { reviewCases } from "./cases/reviews";
import { setupCases } from "./cases/setup";
import { taskCases } from "./cases/tasks";
import { terminalCases } from "./cases/terminals";
import { unattendedCases } from "./cases/unattended";
import { webCases } from "./cases/web";
import { windowCases } from "./cases/windows";
import { Workbench } from "./workbench";

let code: Workbench;

before(async () => {
  code = await Workbench.start();
  await code.load();
});
after(() => code.close());

for (const [name, body] of Object.entries({
  ...chatCases,
  ...draftCases,
  ...editCases,
  ...reviewCases,
  ...approvalCases,
  ...changeCases,
  ...commandCases,
  ...terminalCases,
  ...unattendedCases,
  ...commentCases,
  ...completionCases,
  ...taskCases,
  ...webCases,
  ...languageCases,
  ...windowCases,
  ...lifeCases,
  ...setupCases,
})) {
  test(name, { skip: !new RegExp(fromBed("ONLY")).test(name) }, async () => {
    script();
    settle("");
    try {
      await code.newSession();
      await body(code);
    } catch (error) {
      await code.screenshot(`failed ${name}`);
      await code.command("Terminal: Kill All Terminals"); // The next test counts them.
      throw error;
    }
  });
}
