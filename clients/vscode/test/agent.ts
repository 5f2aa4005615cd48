// An ACP agent with one command and one option, which answers with that option and the prompt.

import { createInterface } from "node:readline";

interface Request {
  id?: number;
  method: string;
  params: { value?: string; prompt?: { text?: string }[] };
}

const options = ["quick", "deep"].map((value) => ({ value, name: value }));
const depth = { id: "depth", name: "Depth", type: "select", currentValue: "quick", options };

function send(message: object): void {
  console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

function update(update: object): void {
  send({ method: "session/update", params: { sessionId: "s", update } });
}

createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line) as Request;
  if (method === "initialize") {
    send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  } else if (method === "session/prompt") {
    const text = `${depth.currentValue}: ${params.prompt?.map((block) => block.text).join(" ") ?? ""}`;
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    send({ id, result: { stopReason: "end_turn" } });
  } else if (id !== undefined) {
    depth.currentValue = params.value ?? depth.currentValue;
    send({ id, result: { sessionId: "s", configOptions: [depth] } });
    update({
      sessionUpdate: "available_commands_update",
      availableCommands: [{ name: "review", description: "Look over the branch" }],
    });
  }
});
