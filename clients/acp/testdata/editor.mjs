// An ACP editor on the official TypeScript SDK. It runs the steps of a JSON script
// against `agentls acp`, and prints what it sees, one line an event.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const [sdkPath, binary, script] = process.argv.slice(2);
const acp = await import(pathToFileURL(sdkPath));
const child = spawn(binary, ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const cwd = process.cwd();
let sessionId, answer;

const editor = {
  async sessionUpdate({ update }) {
    const detail = update.content?.text ?? update.status ?? update.currentModeId ?? update.availableCommands?.[0].name ?? update.title;
    console.log(update.sessionUpdate, JSON.stringify(detail));
  },
  async requestPermission({ toolCall, options }) {
    console.log("permission", toolCall.title, options.map((option) => option.kind).join(), JSON.stringify(toolCall.content));
    if (answer === "quit") {
      child.stdin.end();
      child.on("exit", () => process.exit(0));
      return new Promise(() => {});
    }
    if (answer === "cancel") {
      await agent.cancel({ sessionId });
      return { outcome: { outcome: "cancelled" } };
    }
    return { outcome: { outcome: "selected", optionId: options.find((option) => option.kind === answer).optionId } };
  },
};
const agent = new acp.ClientSideConnection(() => editor, acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));

await agent.initialize({ protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
for (const step of JSON.parse(script)) {
  answer = step.answer;
  try {
    if (step.new) ({ sessionId } = await agent.newSession({ cwd, mcpServers: [] }));
    if (step.load) {
      [{ sessionId }] = (await agent.listSessions({ cwd })).sessions;
      await agent.loadSession({ sessionId, cwd, mcpServers: [] });
    }
    if (step.mode) await agent.setSessionMode({ sessionId, modeId: step.mode });
    if (step.prompt) {
      const prompt = [{ type: "text", text: step.prompt }, ...(step.blocks ?? [])];
      console.log("stop", (await agent.prompt({ sessionId, prompt })).stopReason);
    }
  } catch (error) {
    console.log("error", error.message);
  }
}
child.stdin.end();
