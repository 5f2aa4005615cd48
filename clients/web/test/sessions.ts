// Sessions that another client has started.

import type { Snapshot, TasksResult } from "../../vscode/src/protocol";
import { run } from "../../vscode/test/bed";

/** Runs one turn in a new session, and returns its id. */
export async function sessionAfter(prompt: string): Promise<string> {
  const [first = ""] = (await run("agentls", "run", "--json", prompt)).split("\n");
  return (JSON.parse(first) as { snapshot: Snapshot }).snapshot.session.id;
}

/** Ends what earlier cases have left, for one that counts the tasks of the whole daemon. */
export async function stopTasks(): Promise<void> {
  const { tasks } = JSON.parse(await run("agentls", "tasks", "--json")) as TasksResult;
  const ids = tasks.filter(({ state }) => state !== "ready").map(({ session }) => session.id);
  if (ids.length > 0) await run("agentls", "tasks", "stop", ...ids);
}
