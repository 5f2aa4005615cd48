import type { Comment, Failure, Item, Problem, Snapshot } from "../protocol";
import { type Fault, type ViewCommand, viewCommands } from "../shared/messages";
import { commandLine, counted } from "../shared/plain";
import { isQueued } from "../shared/reducer";
import type { Cards } from "./cards";
import { chip } from "./chips";
import type { Composer } from "./composer";
import { button, h, icon, iconButton, span } from "./dom";
import { act, inEditor } from "./host";

/** What waits above the composer: problems, a failed command, comments, approvals and queued prompts. */
export class Dock {
  private readonly fault = new Keyed();
  private readonly warnings = new Keyed();
  private readonly failure = new Keyed();
  private readonly comments = new CommentRows();
  private readonly queue = new Keyed();
  readonly element = h("div", { className: "dock" });

  constructor(
    private readonly composer: Composer,
    cards: Cards,
  ) {
    const parts = [this.fault, this.warnings, this.failure, this.comments, cards, this.queue];
    this.element.append(...parts.map(({ element }) => element));
  }

  showFault(fault?: Fault): void {
    this.fault.draw(fault ? [fault] : [], ({ message }) => message, faultBanner);
  }

  draw({ session, items, comments = [] }: Snapshot): void {
    this.warnings.draw(session.warnings ?? [], ({ message }) => message, warningBanner);
    this.failure.draw(
      session.failure && session.status === "idle" ? [session.failure] : [],
      ({ command, exitCode }) => `${exitCode} ${command}`,
      failureRow,
    );
    this.comments.draw(comments);
    this.queue.draw(
      items.filter(isQueued),
      ({ id }) => id,
      (item) => this.queued(item),
    );
  }

  private queued({ id, text, delivery, attachments = [] }: Item): HTMLElement {
    return h(
      "div",
      { className: "row queued" },
      span("muted", delivery === "steer" ? "Steering" : "Queued"),
      h("span", { className: "grow title", title: text }, text, ...attachments.map((each) => chip(each))),
      iconButton("discard", "Take Back", () => this.composer.takeBack(id)),
    );
  }
}

/** Counts the findings and the comments that wait, each with what can be done to all. */
export class CommentRows {
  private readonly findings = new Keyed();
  private readonly own = new Keyed();
  readonly element = h("div", {}, this.findings.element, this.own.element);

  draw(comments: Comment[]): void {
    const findings = comments.filter(({ proposed }) => proposed).length;
    this.findings.draw([findings].filter(Boolean), String, findingsRow);
    this.own.draw([comments.length - findings].filter(Boolean), String, commentsRow);
  }
}

function failureRow({ command, exitCode }: Failure): HTMLElement {
  return h(
    "div",
    { className: "row failure" },
    icon("error", "Failed"),
    h("span", { className: "grow title command", title: command }, commandLine(command)),
    span("muted", `exit ${exitCode}`),
    // The server keeps a browser away from the person's terminals.
    inEditor() && button(viewCommands["agentls.fix"], "secondary", () => act("run", "agentls.fix")),
  );
}

function findingsRow(count: number): HTMLElement {
  return pendingRow("eye", counted(count, "finding"), ["agentls.keepFindings", "agentls.dropFindings"]);
}

function commentsRow(count: number): HTMLElement {
  return pendingRow("comment", counted(count, "comment"), ["agentls.sendComments", "agentls.sendCommentsTo"]);
}

function pendingRow(mark: "eye" | "comment", label: string, commands: ViewCommand[]): HTMLElement {
  const show = button(label, "flat link", () => act("run", "agentls.showComments"));
  const buttons = commands.map((command) => button(viewCommands[command], "secondary", () => act("run", command)));
  return h("div", { className: "row comments" }, icon(mark), span("grow", show), ...buttons);
}

function faultBanner({ message, remedies }: Fault): HTMLElement {
  const buttons = remedies.map((command, i) =>
    button(viewCommands[command], i === 0 ? "primary" : "secondary", () => act("run", command)),
  );
  return banner("error", message, buttons);
}

function warningBanner({ message, reason, remedy }: Problem): HTMLElement {
  return banner("warning", message, remedy ? [button(remedy, "primary", () => act("settle", reason))] : []);
}

function banner(severity: "error" | "warning", message: string, buttons: HTMLElement[]): HTMLElement {
  return h(
    "div",
    { className: `banner ${severity}`, role: "alert" },
    h("div", { className: "row" }, icon(severity), span("grow", message)),
    h("div", { className: "buttons" }, ...buttons),
  );
}

/** A list whose elements last as long as their keys. */
class Keyed {
  readonly element = h("div", { className: "list" });
  private readonly shown = new Map<string, HTMLElement>();

  draw<T>(values: T[], keyOf: (value: T) => string, create: (value: T) => HTMLElement): void {
    const wanted = new Map(values.map((value) => [keyOf(value), value]));
    for (const [key, element] of this.shown) {
      if (wanted.has(key)) continue;
      element.remove();
      this.shown.delete(key);
    }
    for (const [key, value] of wanted) {
      if (!this.shown.has(key)) this.shown.set(key, this.element.appendChild(create(value)));
    }
  }
}
