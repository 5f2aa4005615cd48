import assert from "node:assert/strict";
import { workspace } from "../bed";
import { type Cases, startPatience } from "../workbench";

export const windowCases: Cases = {
  async "of two windows on a folder each keeps its session over a reload, and one with no folder asks for it"(first) {
    await first.send("in the first window");
    await first.shows(".assistant", "Done.");
    const session = await first.session();
    const second = await first.newWindow();
    try {
      await second.goTo(`folder=${workspace}`);
      await second.openChat();
      await second.newSession();
      await second.send("in the second window");
      await second.shows(".assistant", "Done.");
      await first.prompt.press("ArrowUp");
      await first.holds("in the first window");

      // As a window leaves, VS Code writes out its memory of the folder, which then names the second session.
      await second.goTo("ew=true");
      await second.page.locator(".statusbar-item", { hasText: "agentls" }).click({ timeout: startPatience });
      await second.shows(".dock .banner", "Open a folder");
      assert.equal(await second.chat.locator("textarea:visible, .welcome:visible").count(), 0);
      await second.screenshot("no folder");
      await second.press("Open Folder…");
      await second.page.locator(".quick-input-title", { hasText: "Open Folder" }).waitFor();

      await first.reload();
      await first.loaded();
      assert.equal(await first.session(), session);
    } catch (error) {
      await second.screenshot("failed second window");
      throw error;
    } finally {
      await second.page.close({ runBeforeUnload: true });
    }
  },
};
