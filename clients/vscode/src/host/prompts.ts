// Sending prompts, and the pickers that the server's answers call for.

import * as vscode from "vscode";
import type { Choice, Reason, SendParams, Sent, View } from "../protocol";
import type { Chat } from "./chat";
import type { Server } from "./server";
import { settle } from "./setup";
import { showError, withoutIcons } from "./text";

type Row = vscode.QuickPickItem & Pick<Choice, "text">;

export class Prompts {
  private readonly viewAsked = new vscode.EventEmitter<View>();
  /** A slash command asks for a view of the chat's session. */
  readonly onView = this.viewAsked.event;

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
  ) {}

  /** Returns once the server has the prompt and a session that it names is shown. It does not wait for a picker. */
  async send(params: SendParams): Promise<Sent> {
    const sent = await this.server.persist("chat/send", { messageId: crypto.randomUUID(), ...params });
    await this.follow(sent);
    return sent;
  }

  /** Shows what the answer to a prompt asks for. */
  async follow({ switchTo, pick, view }: Sent): Promise<void> {
    if (switchTo) await this.chat.open(switchTo).catch(showError);
    if (pick) this.pick(pick).catch(showError);
    if (view) this.viewAsked.fire(view);
  }

  /** Lets the person pick the argument of a slash command, and runs it. */
  async pick(command: string): Promise<void> {
    const { id: sessionId, warnings = [] } = (await this.chat.current()).session;
    // While there is no model, its picker would be empty.
    if (command === "/model " && warnings.some(({ reason }) => reason === "noModel")) return this.settle("noModel");
    const argument = await this.argument(sessionId, command);
    if (argument !== undefined) await this.send({ sessionId, text: command + argument, force: true });
  }

  /** Lets the person pick what a slash command would take. */
  argument(sessionId: string, command: string, title = command.trim()): Promise<string | undefined> {
    return choose(title, async (query) => {
      return (await this.server.call("chat/complete", { sessionId, text: command + query })).choices;
    });
  }

  /** Shows the server's dialog for a warning. */
  async settle(reason: Reason): Promise<void> {
    await settle(this.server, (await this.chat.current()).session.id, reason);
  }
}

/** Shows a picker whose rows the server finds for what is typed. */
function choose(title: string, find: (query: string) => Promise<Choice[]>): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = title;
  picker.placeholder = "Type to search";
  const search = async (query: string): Promise<void> => {
    picker.busy = true;
    const choices = await find(query);
    if (query !== picker.value) return;
    picker.items = choices.map(({ text, label, detail = "", current }) => ({
      text,
      label: withoutIcons(label),
      description: withoutIcons(detail),
      iconPath: new vscode.ThemeIcon(current ? "check" : "blank"),
      alwaysShow: true,
    }));
    if (!query) picker.activeItems = picker.items.filter((_, i) => choices[i]?.current);
    picker.busy = false;
  };
  return new Promise<string | undefined>((resolve, reject) => {
    let searched = search("").catch(reject);
    picker.onDidChangeValue((query) => (searched = search(query).catch(reject)));
    picker.onDidAccept(async () => {
      // Enter may come before the rows for what was typed.
      const [row] = picker.busy ? await searched.then(() => picker.items) : picker.activeItems;
      if (row) resolve(row.text);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
