// The server's pickers and set-up dialogs.

import type { Reason } from "../../vscode/src/protocol";
import { messageOf } from "../../vscode/src/shared/messages";
import { serially } from "../../vscode/src/shared/serial";
import { fill, h } from "../../vscode/src/view/dom";
import { onTouch, report } from "../../vscode/src/view/host";
import type { Current } from "./current";
import { choiceButton, choose, confirm, sheet } from "./dialogs";
import { showNews } from "./frame";
import type { PageHost } from "./host";
import type { Server } from "./server";

/** Lets the person pick what a slash command such as "/model " would take. */
export function pickArgument(
  server: Server,
  sessionId: string,
  command: string,
  title = command.trim(),
): Promise<string | undefined> {
  return sheet<string>(title, (done) => {
    // On a phone, the keyboard would cover the rows.
    const query = h("input", { type: "search", placeholder: "Search", ariaLabel: "Search", autofocus: !onTouch() });
    const rows = h("div", { className: "options" });
    const status = h("p", { className: "muted", role: "status" }, "Loading…");
    const search = serially(async () => {
      try {
        const { choices } = await server.call("chat/complete", { sessionId, text: command + query.value });
        fill(rows, ...choices.map((choice) => choiceButton(choice, () => done(choice.text))));
        status.textContent = choices.length > 0 ? "" : "There is nothing to choose.";
      } catch (error) {
        fill(rows);
        status.textContent = messageOf(error);
      }
    });
    let searched = search();
    query.oninput = () => (searched = search());
    query.onkeydown = ({ key, isComposing }) => {
      // Enter may come before the rows for what was typed.
      if (key === "Enter" && !isComposing && query.value)
        void searched.then(() => rows.querySelector("button")?.click());
    };
    return [query, status, rows];
  });
}

export function servePickers(server: Server, current: Current, host: PageHost): void {
  const pick = async (command: string): Promise<void> => {
    if (!current.state) return;
    const { id: sessionId, warnings = [] } = current.state.session;
    // While there is no model, its picker would be empty.
    const noModel = command === "/model " && warnings.some(({ reason }) => reason === "noModel");
    if (noModel) return settle(server, sessionId, "noModel");
    const argument = await pickArgument(server, sessionId, command);
    if (argument !== undefined) await current.send({ sessionId, text: command + argument, force: true });
  };
  current.pickAsked.on((command) => void pick(command).catch(report));
  host.serve(
    { settle: (reason) => current.state && settle(server, current.state.session.id, reason) },
    {
      "agentls.pickAgent": () => pick("/agent "),
      "agentls.pickModel": () => pick("/model "),
      "agentls.pickMode": () => pick("/mode "),
    },
  );
}

/** Shows the server's dialog for a warning. It takes no API key: the keyring may ask on the computer's own screen. */
async function settle(server: Server, sessionId: string, reason: Reason): Promise<void> {
  const { title, text, options, decline, done = "" } = await server.call("setup/dialog", { sessionId, reason });
  const keyless = options.filter(({ needsKey }) => !needsKey);
  const noKeys = keyless.length < options.length && "This page takes no API key. Add one with /model on your computer.";
  const about = [keyless.length > 0 && text, noKeys].filter(Boolean).join("\n");
  const [only] = keyless;
  const option =
    decline && only ? (await confirm(title, text, only.label, decline)) && only : await choose(title, keyless, about);
  if (!option) return;
  await server.call("setup/choose", { sessionId, optionId: option.id });
  showNews(done);
}
