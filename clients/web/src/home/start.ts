import type { Choice } from "../../../vscode/src/protocol";
import { messageOf } from "../../../vscode/src/shared/messages";
import { fill, h } from "../../../vscode/src/view/dom";
import { onTouch } from "../../../vscode/src/view/host";
import { form, sheet } from "../dialogs";
import { go } from "../router";
import type { Server } from "../server";

/** Asks where and with whom, and opens the session. Until its first prompt it is in no list, and has no worktree. */
export async function startSession(server: Server): Promise<void> {
  const folder = h("select", { required: true, autofocus: !onTouch() });
  const agent = h("select");
  const about = h("p", { className: "muted", role: "status" }, "Loading…");
  const worktree = h("input", { type: "checkbox" });
  let agents: Choice[] = [];
  /** Until the person chooses, each folder's own default counts. */
  let chosen: string | undefined;

  const describe = (): void => {
    about.textContent = agents[agent.selectedIndex]?.detail ?? "";
  };
  const listAgents = async (): Promise<void> => {
    const cwd = folder.value;
    const listed = await server.persist("folder/agents", { cwd });
    if (cwd !== folder.value) return;
    agents = listed.agents;
    if (!agents.some(({ text }) => text === chosen)) chosen = undefined;
    fill(agent, ...agents.map(({ label, text }) => new Option(label, text)));
    agent.value = chosen ?? agents.find(({ current }) => current)?.text ?? "";
    describe();
  };
  const listFolders = async (): Promise<void> => {
    const { folders } = await server.persist("folder/list", {});
    fill(folder, ...folders.map((path) => new Option(nameFirst(path), path)));
    if (folders.length > 0) await listAgents();
    else about.textContent = "No folder is known. Run “agentls web” in the one that you want to work in.";
  };
  const explain = (error: unknown): void => {
    about.textContent = messageOf(error);
  };
  agent.onchange = () => {
    chosen = agent.value;
    describe();
  };
  folder.onchange = () => void listAgents().catch(explain);
  listFolders().catch(explain);

  const start = async (): Promise<string> => {
    const params = { cwd: folder.value, agent: chosen, worktree: worktree.checked };
    return (await server.call("session/new", params)).session.id;
  };
  const sessionId = await sheet<string>("New session", (done) => [
    form(
      "Start",
      () => start().then(done),
      h("label", {}, "Folder", folder),
      h("label", {}, "Agent", agent),
      about,
      h("label", { className: "row" }, worktree, "In a worktree, to land later"),
    ),
  ]);
  if (sessionId) go({ screen: "session", sessionId });
}

/** A narrow list cuts a path's end, which is what tells folders apart. */
function nameFirst(path: string): string {
  return path.replace(/^(.+)[\\/]([^\\/]+)$/, "$2 ($1)");
}
