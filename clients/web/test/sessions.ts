// Sessions that another client has started.

import type { Snapshot } from "../../vscode/src/protocol";
import { run } from "../../vscode/test/bed";

/** Runs one turn in a new session, and returns its id. */
export async function sessionAfter(prompt: string): Promise<string> {
  const [first = ""] = (await run("agentls", "run", "--json", prompt)).split("\n");
  return (JSON.parse(first) as { snapshot: Snapshot }).snapshot.session.id;
}
