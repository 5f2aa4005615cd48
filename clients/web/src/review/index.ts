// Approvals, changes, comments and undo on the page.

import type { Location } from "../../../vscode/src/protocol";
import { revealed } from "../../../vscode/src/shared/plain";
import type { Chat } from "../../../vscode/src/view/chat";
import type { Current } from "../current";
import { showNews } from "../frame";
import type { PageHost } from "../host";
import { currentRoute, go, type Screen } from "../router";
import type { Server } from "../server";
import { turnActions } from "./actions";
import { ChangesScreen } from "./changes";
import { Comments } from "./comments";
import { ownScope, scopeOf } from "./scopes";
import { Ticks } from "./ticks";

/** Serves the chat's calls about these, and returns the screen of changes. */
export function startReviewing(server: Server, current: Current, host: PageHost, chat: Chat): Screen {
  const ticks = new Ticks(server);
  const comments = new Comments(server, current);
  const screen = new ChangesScreen(server, current, comments);
  chat.dock.element.append(turnActions(current));
  host.serve(
    {
      "approval/review": (params) => ticks.change(params),
      "approval/respond": (params) => ticks.respond(params),
      "approval/preview": (params) => server.call("approval/preview", params),
      openFile,
    },
    {
      "agentls.showComments": showComments,
      "agentls.sendComments": () => comments.send(),
      "agentls.sendCommentsTo": () => comments.sendToAnother(),
      "agentls.keepFindings": () => comments.judgeFindings("comment/keep"),
      "agentls.dropFindings": () => comments.judgeFindings("comment/drop"),
    },
  );
  return screen;

  /** The server knows which changes the comments are on. */
  async function showComments(): Promise<void> {
    const { screen: shown, sessionId = "" } = currentRoute();
    screen.wanted = shown === "changes" ? undefined : current.state?.comments?.[0];
    if (shown === "changes") screen.showComment();
    else await current.send({ sessionId, text: "/changes", force: true });
  }

  /** A link to a file leads to its diff. The page reads no other files. */
  async function openFile({ path: linked, line }: Location): Promise<void> {
    const session = current.state?.session;
    if (!session) return;
    const [sessionId, folder] = [session.id, `${session.cwd}/`];
    const path = linked.startsWith(folder) ? linked.slice(folder.length) : linked.replace(/^\.\//, "");
    const isAmong = async (word: string): Promise<boolean> => {
      const { files } = await server.call("session/changes", { sessionId, scope: scopeOf(word), diffsOnly: true });
      return files.some(({ diff }) => diff.path === path);
    };
    let detail = ownScope(session);
    // A folder without git has nothing uncommitted.
    if ((await isAmong(detail)) || (await isAmong((detail = "uncommitted")).catch(() => false))) {
      screen.wanted = { path, line };
      go({ screen: "changes", sessionId, detail });
    } else {
      showNews(`${revealed(path)} has no changes to show. To read it, ask the agent.`);
    }
  }
}
