// The terminal client, as a second client of a session.

import assert from "node:assert/strict";
import { join } from "node:path";
import { eventually, root, run, workspace } from "./bed";

export function tmux(...args: string[]): Promise<string> {
  return run("tmux", "-u", "-S", join(root, "tmux"), "-f", "/dev/null", ...args);
}

export function terminalShows(text: RegExp): Promise<void> {
  return eventually(async () => {
    assert.match(await tmux("capture-pane", "-p"), text);
  });
}

export async function joinInTerminal(sessionId: string): Promise<void> {
  await tmux("new", "-d", "-x", "100", "-y", "30", "-c", workspace, "agentls", "--session", sessionId);
}
