import assert from "node:assert/strict";
import { join } from "node:path";
import { echoAgent, eventually, exists, fromBed, lastHeard, read, script, scriptFor, settle, use, workspace } from "../bed";
import type { Cases } from "../workbench";

export const commandCases: Cases = {
  async "subagents, jobs, background sessions and compaction show, and /edit and /fork go back"(code) {
    script(use("task", { title: "Start the server", prompt: "as a subagent" }), { text: "It runs." });
    scriptFor("as a subagent", use("shell", { command: "sleep 600", background: true }), { text: "Started job 1." });
    await code.send("first prompt");
    await code.shows(".approval", "Subagent: Run this command?");
    await code.screenshot("subagent");
    await code.press("Allow");
    await code.shows(".assistant", "It runs.");
    await code.idle();
    await code.send("/jobs");
    await code.shows(".notice", /running\s+sleep 600/);
    await code.send("/jobs stop 1");
    await code.shows(".notice", "Stopped job 1");

    script();
    await code.send("&count the files");
    await code.shows(".notice", "“count the files” is done");
    await code.chat.locator(".notice").getByRole("link", { name: "Open the session" }).waitFor();
    await code.send("/mcp");
    await code.shows("main", /MCP servers/i);
    await code.idle();
    await code.send("/compact");
    await code.shows(".tool[data-status=done]", "compact");
    await code.idle();
    await code.command("agentls: Choose Reasoning Effort");
    await code.pick("high");
    await code.shows(".notice", "Reasoning effort: high");
    await code.screenshot("commands");

    const original = await code.session();
    await code.chat.locator(".tool summary").getByRole("link", { name: "/sessions" }).click();
    await code.shows(".assistant", "Started job 1.");
    await code.switching(() => code.send(`/sessions ${original}`));
    await code.switching(() => code.send("/fork"));
    await code.send("/edit");
    await code.pick("first prompt");
    await eventually(async () => assert.equal(await code.prompt.inputValue(), "first prompt"));
    await code.prompt.fill("");
    await code.send("/help");
    await code.shows(".notice .columns span", "List the commands");
    await code.screenshot("help");
  },

  async "a hosted agent is picked, with its own commands and options"(code) {
    settle(echoAgent);
    const heard = lastHeard();
    await code.press("Agent: native");
    await code.pick("echo");
    await code.shows(".picker", "echo");
    await code.send("/option");
    await code.pick("deep");
    await code.shows(".notice", "deep");
    await code.prompt.pressSequentially("/my:revi");
    await code.shows("[role=option]", "Look over the branch");
    await code.prompt.press("Enter");
    await code.send("main");
    await code.shows(".assistant", "deep: /review main");
    assert.deepEqual(lastHeard(), heard);
    await code.screenshot("hosted");
  },

  async "a real hosted agent's edit opens in the diff editor, and its command asks on a card"(code) {
    const env = [
      `ANTHROPIC_BASE_URL=${new URL(process.env.OPENAI_BASE_URL ?? "").origin}`,
      `ANTHROPIC_API_KEY=${process.env.OPENAI_API_KEY ?? ""}`,
      "ANTHROPIC_MODEL=scripted",
      "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false",
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
      ...["TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER"].map((call) => `DISABLE_${call}=1`),
    ];
    settle(`[agents.claude]\ncommand = ${JSON.stringify([fromBed("CLAUDE")])}\nenv = ${JSON.stringify(env)}\n`);
    script(
      use("Write", { file_path: join(workspace, "hosted.txt"), content: "by Claude\n" }),
      use("Bash", { command: "touch refused-too.txt", description: "Touch it" }),
    );
    await code.send("/agent claude");
    await code.shows(".picker", "claude");
    await code.send("write it");
    await code.page.locator(".monaco-diff-editor .view-line", { hasText: /by\sClaude/ }).waitFor();
    await code.screenshot("real hosted");
    await code.press("Allow");
    await code.shows(".approval", "touch refused-too.txt");
    await code.press("Deny");
    await code.idle();
    assert.equal(read("hosted.txt"), "by Claude\n");
    assert.ok(!exists("refused-too.txt"));
  },
};
