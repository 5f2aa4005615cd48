// Reports opencode's status to agentls's session list. `agentls hooks uninstall` removes this file.
import { spawnSync } from "node:child_process";

const program = "agentls";
const statuses = {
  "session.idle": "idle",
  "session.deleted": "ended",
  "permission.asked": "waiting",
  "permission.replied": "running",
};

export const Agentls = async ({ directory }) => {
  let last;
  return {
    event: async ({ event: { type, properties } }) => {
      const status = type === "session.status" && properties.status?.type === "busy" ? "running" : statuses[type];
      const input = JSON.stringify({ session_id: properties?.sessionID ?? properties?.info?.id, cwd: directory });
      if (status && status + input !== last) {
        last = status + input;
        spawnSync(program, ["hooks", "report", "opencode", status], { input, stdio: ["pipe", "ignore", "ignore"] });
      }
    },
  };
};
