import type { Delivery, Session } from "../protocol";
import { type ViewCommand, viewCommands } from "../shared/messages";
import { describeUsage } from "../shared/usage";
import { button, fill, h, icon, iconButton, span } from "./dom";
import { act, inEditor, onTouch } from "./host";
import { Ports } from "./ports";

/** The row under the composer's text. */
export class Toolbar {
  private readonly agent = picker("agentls.pickAgent");
  private readonly model = picker("agentls.pickModel");
  private readonly mode = picker("agentls.pickMode");
  private readonly stop = iconButton("stop-circle", keyed("Stop", "Escape"), () => act("run", "agentls.stop"));
  private readonly steer: HTMLElement;
  private readonly send: HTMLElement;
  /** A finger gets no tooltip, so during a turn it gets words in place of the icons. */
  private readonly queue: HTMLElement;
  private readonly facts = span("facts");
  private readonly elsewhere = button("", "flat link elsewhere", () => act("run", "agentls.showTasks"));
  readonly usage = span("usage muted", this.facts, this.elsewhere);
  readonly ports = new Ports();
  readonly element: HTMLElement;
  /** The name of the session's folder, unless that is the workspace's only one. */
  folder?: string;

  constructor(submit: (delivery: Delivery) => void) {
    const attach = iconButton("add", inEditor() ? "Attach Files" : "Attach a Photo", () =>
      act("run", "agentls.attachFiles"),
    );
    this.send = iconButton("send", keyed("Send", "Enter"), () => submit("queue"));
    this.queue = h("button", { className: "primary queue", onclick: () => submit("queue") }, "Queue");
    this.steer = onTouch()
      ? h("button", { className: "secondary", onclick: () => submit("steer") }, "Steer")
      : iconButton("merge", "Steer (Ctrl+Enter)", () => submit("steer"));
    this.steer.classList.add("steer");
    this.stop.hidden = this.steer.hidden = this.queue.hidden = this.elsewhere.hidden = true;
    this.elsewhere.title = viewCommands["agentls.showTasks"];
    this.element = h(
      "div",
      { className: "row toolbar" },
      attach,
      onTouch() && this.stop, // Where Send was, the second half of a double tap would stop the turn.
      span("grow pickers", this.agent.element, this.model.element, this.mode.element),
      !onTouch() && this.stop,
      this.steer,
      onTouch() && this.queue,
      this.send,
    );
  }

  showElsewhere(waiting: number): void {
    this.elsewhere.textContent = `${waiting} waiting elsewhere`;
    this.elsewhere.hidden = waiting === 0;
  }

  draw({ agent, model, mode, origin, noSandbox, ports, status, resumesAt, usage, cwd }: Session): void {
    this.agent.show(agent);
    this.model.show(model.slice(model.indexOf("/") + 1) || (agent === "native" ? "no model" : "default"));
    this.mode.show(mode);
    this.ports.draw(ports);
    this.stop.hidden = this.steer.hidden = status === "idle";
    this.send.hidden = onTouch() && status !== "idle";
    this.queue.hidden = !this.send.hidden;
    fill(
      this.facts,
      span("grow title", { idle: "", ended: "", running: working(resumesAt), waiting: "Waiting for you" }[status]),
      this.folder && fact(this.folder, origin ?? cwd),
      origin && fact("worktree", `A worktree of ${origin}; /worktree applies or discards it`),
      noSandbox && fact("no sandbox", noSandbox),
      describeUsage(usage) && span("fact", describeUsage(usage)),
    );
  }
}

function keyed(label: string, key: string): string {
  return onTouch() ? label : `${label} (${key})`;
}

function working(resumesAt?: number): string {
  if (!resumesAt) return "Working…";
  const time = new Date(resumesAt).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
  return `Waiting until ${time}`;
}

function picker(command: ViewCommand): { element: HTMLElement; show(value: string): void } {
  const label = span("title");
  const element = h(
    "button",
    { className: "flat picker", hidden: true, ariaHasPopup: "listbox", onclick: () => act("run", command) },
    label,
    icon("chevron-down"),
  );
  return {
    element,
    show(value) {
      label.textContent = value;
      element.title = element.ariaLabel = `${viewCommands[command]}: ${value}`;
      element.hidden = false;
    },
  };
}

function fact(text: string, title: string): HTMLElement {
  return h("span", { className: "fact", title }, text);
}
