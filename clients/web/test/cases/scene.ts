import assert from "node:assert/strict";
import { eventually, lastHeard, read, run, script, use, workspace, write } from "../../../vscode/test/bed";
import { terminalShows, tmux } from "../../../vscode/test/tmux";
import type { Case } from "../device";

/** Runs a program in a terminal, and then closes that as a person closes its window. */
async function inTerminal(command: string[], body: () => Promise<void>): Promise<void> {
  await tmux("new", "-d", "-x", "160", "-y", "40", "-c", workspace, ...command);
  try {
    await body();
  } finally {
    await tmux("kill-session");
    await eventually(() => assert.rejects(tmux("list-sessions"), /no server running|error connecting/));
  }
}

async function enter(text: string, shown: RegExp): Promise<void> {
  await tmux("send-keys", "-l", text);
  await terminalShows(shown);
  await tmux("send-keys", "Enter");
}

export const sceneCases: Record<string, Case> = {
  async "start in the terminal, close it, approve on the page, and finish the draft in Neovim"(device) {
    write("greeting.txt", "helo\n");
    script(use("read", { path: "greeting.txt" }), use("edit", { path: "greeting.txt", old: "helo", new: "hello" }), {
      text: "The typo is gone.",
    });
    await inTerminal(["agentls"], async () => {
      await terminalShows(/scripted/);
      await enter("mend the greeting", /mend the greeting/);
      await terminalShows(/Edit greeting\.txt/);
    });

    const { page, prompt } = await device();
    await page.getByRole("link", { name: /mend the greeting/ }).tap();
    await page.getByRole("button", { name: "Allow", exact: true }).tap();
    await page.getByRole("log").getByText("The typo is gone.").waitFor();
    assert.equal(read("greeting.txt"), "hello\n");
    await prompt.pressSequentially("now add a fare");

    script({ text: "Goodbye is in." });
    await run("agentls", "install", "nvim");
    await inTerminal(["nvim", "-n", "-i", "NONE", "-c", "Agentls"], async () => {
      await terminalShows(/The typo is gone\.[^]*now add a fare/);
      await tmux("send-keys", "-l", "well");
      await eventually(async () => assert.equal(await prompt.inputValue(), "now add a farewell"));
      await tmux("send-keys", "Enter");
      await terminalShows(/Goodbye is in\./);
    });
    assert.match(lastHeard().Text, /now add a farewell$/);
    await page.getByRole("log").getByText("Goodbye is in.").waitFor();
    assert.equal(await prompt.inputValue(), "");
  },
};
