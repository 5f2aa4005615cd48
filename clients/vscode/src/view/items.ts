import type { Item, ItemStatus, Notice, PlanStep, TableRow, Tool } from "../protocol";
import { viewCommands } from "../shared/messages";
import { asShown, commandLine, revealed } from "../shared/plain";
import { chip } from "./chips";
import { fileLabel, hunksOf, tally } from "./diff";
import { button, fill, h, icon, link, scroller, span } from "./dom";
import { act, inEditor, kept } from "./host";
import { Markdown } from "./markdown";

/** An item's element, and the way to bring it up to date. */
export interface ItemView {
  element: HTMLElement;
  draw(item: Item): void;
}

const speakers = {
  user: "You",
  assistant: "Agent",
  reasoning: "Reasoning",
  tool: "Tool",
  plan: "Plan",
  notice: "Notice",
  aside: "On the side",
};
const toolIcons = {
  read: "file",
  search: "search",
  edit: "edit",
  command: "terminal",
  question: "question",
  other: "tools",
  wait: "watch",
} as const;
const statusIcons = {
  pending: "circle-large",
  running: "loading",
  done: "pass",
  failed: "error",
  cancelled: "circle-slash",
} as const;

export function itemView({ id, kind }: Item): ItemView {
  const element = h("article", { className: kind, ariaLabel: speakers[kind] });
  const draw = painter(kind, id, element);
  return {
    element,
    draw(item) {
      if (element.dataset.status !== item.status) element.dataset.status = item.status;
      draw(item);
    },
  };
}

function painter(kind: Item["kind"], id: string, element: HTMLElement): (item: Item) => void {
  switch (kind) {
    case "user":
      return ({ text, attachments }) =>
        fill(
          element,
          text,
          attachments && h("div", { className: "chips" }, ...attachments.map((attachment) => chip(attachment))),
        );
    case "assistant": {
      const markdown = new Markdown();
      element.append(markdown.element);
      return ({ text, status }) => markdown.draw(text, status === "running");
    }
    case "aside":
      return asidePainter(element);
    case "reasoning":
      return reasoningPainter(new Fold(id, element));
    case "tool":
      return toolPainter(new Fold(id, element), element);
    case "plan":
      return ({ plan = [] }) => fill(element, h("ul", {}, ...plan.map(planStep)));
    case "notice":
      return ({ text, status, retryable, notice = { text } }) => {
        const mark = status === "failed" ? icon("error", "Error") : icon("info");
        const body = noticeBody(notice);
        if (retryable) body.append(retryRow());
        fill(element, mark, body);
      };
    default: // A kind from a newer server.
      return () => (element.hidden = true);
  }
}

/** The transcript shows it on the latest turn alone. */
function retryRow(): HTMLElement {
  const retry = button(viewCommands["agentls.retry"], "secondary", () => act("run", "agentls.retry"));
  return h("div", { className: "retry" }, retry);
}

function noticeBody({ diffs = [], rows, text, sessionId }: Notice): HTMLElement {
  const files = diffs.flatMap((diff) => [fileLabel(diff), ...hunksOf(diff)]);
  const lines = text ? text.split("\n").map((line) => h("div", {}, line)) : [];
  const open = sessionId && h("div", {}, link({ sessionId }, "Open the session"));
  return h("div", { className: "parts grow" }, ...files, rows && table(rows), ...lines, open);
}

/** The last cell goes below the others where the row is too wide. Many columns scroll sideways instead. */
function table(rows: TableRow[]): HTMLElement {
  const widths: number[] = [];
  for (const { cells } of rows) cells.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, cell.length)));
  const lines = rows.map(({ cells }) => {
    const first = cells.slice(0, -1).map((cell, i) => cell.padEnd((widths[i] ?? 0) + 2));
    return h("div", {}, h("pre", {}, ...first), span("", cells.at(-1)));
  });
  return h("div", { className: widths.length > 4 ? "columns many" : "columns" }, ...lines);
}

function planStep({ text, status }: PlanStep): HTMLElement {
  const mark = icon(status === "running" ? "arrow-circle-right" : statusIcons[status], status);
  return h("li", { className: status }, mark, text);
}

function asidePainter(element: HTMLElement): (item: Item) => void {
  const head = h("div", { className: "row heading" });
  const markdown = new Markdown();
  element.append(head, markdown.element, h("div", { className: "muted" }, "On the side: the agent does not see this"));
  let headed: ItemStatus | undefined;
  return ({ question, text, status }) => {
    const mark = status === "done" ? icon("comment") : icon(statusIcons[status], status);
    if (status !== headed) fill(head, mark, span("grow", question));
    headed = status;
    markdown.draw(text, status === "running");
  };
}

function reasoningPainter(fold: Fold): (item: Item) => void {
  const markdown = new Markdown();
  fold.body.append(markdown.element);
  return ({ text, status }) => {
    const running = status === "running";
    fold.head(status, () => [
      icon(running ? statusIcons.running : "lightbulb"),
      span("grow", running ? "Thinking…" : "Reasoning"),
    ]);
    fold.draw(false, () => markdown.draw(text, running));
  };
}

function toolPainter(fold: Fold, element: HTMLElement): (item: Item) => void {
  const remarks = element.appendChild(h("div", { className: "remarks" }));
  let remarked: Tool | undefined;
  const output = h("pre");
  let described: Tool | undefined;
  return ({ tool, text, status, turnId }) => {
    if (!tool) return;
    fold.head(tool, () => toolHead(tool, status));
    if (remarked !== tool) fill(remarks, ...remarksOf(tool));
    remarked = tool;
    // A command shows its output while it runs, when it fails, and when it is the person's own.
    const live = tool.kind === "command" && (status === "running" || (status === "pending" && text !== "") || !turnId);
    const answered = tool.kind === "question" && status === "done";
    fold.draw(status === "failed" || live || answered, () => {
      if (described !== tool) {
        const hunks = (tool.diffs ?? []).flatMap(hunksOf);
        const isLongCommand = tool.kind === "command" && (tool.title.length > 40 || tool.title.includes("\n"));
        const command = isLongCommand && h("pre", { className: "command" }, revealed(tool.title));
        fill(
          fold.body,
          !inEditor() && toolLink(tool),
          command,
          ...hunks,
          scroller(h("div", { className: "output" }, output)),
        );
      }
      described = tool;
      output.textContent = asShown(text);
    });
  };
}

/** What an edit has broken shows also while its diff is folded. */
function remarksOf({ remark, errors = [] }: Tool): (HTMLElement | false)[] {
  const rows = errors.map(({ path, line, message, uncertain }) =>
    h(
      "div",
      { className: "row", title: message },
      uncertain ? icon("warning", "May be older") : icon("error", "New error"),
      span("grow", link({ path, line }, revealed(`${path}:${line}`)), ` ${message}`),
    ),
  );
  return [!!remark && h("div", { className: "reason" }, remark), ...rows];
}

/** On the page the link is in the body: in the heading, a thumb would hit it by mistake and VoiceOver not find it. */
function toolLink({ kind, locations = [], sessionId }: Tool): HTMLElement | undefined {
  if (sessionId) return h("p", {}, link({ sessionId }, "Open the session"));
  const place = kind === "edit" && locations.length === 1 ? locations[0] : undefined;
  return place && h("p", {}, link(place, "Show in Changes"));
}

function toolHead(
  { name, label = name, kind, title, summary, diffs, locations, exitCode, outside, sessionId }: Tool,
  status: ItemStatus,
): (Node | false | undefined)[] {
  const linked = inEditor() && (kind === "edit" || kind === "read");
  const place = linked && locations?.length === 1 ? locations[0] : undefined;
  const outcome = summary ?? (exitCode ? `exit ${exitCode}` : "");
  return [
    status === "done" ? icon(toolIcons[kind]) : icon(statusIcons[status], status),
    outside && h("span", { className: "outside", title: "This command was not confined" }, "Outside the sandbox:"),
    kind !== "command" && kind !== "question" && span("", label),
    h("span", { className: `grow title ${kind}`, title }, place ? link(place, title) : commandLine(title)),
    diffs ? tally(diffs) : span("outcome", sessionId && inEditor() ? link({ sessionId }, outcome) : outcome),
  ];
}

/** A heading over a body that is drawn only while it is open. The person's choice beats the default. */
class Fold {
  readonly body = h("div", { className: "body" });
  private readonly summary = h("summary", { className: "row" });
  private readonly details = h("details", {}, this.summary, this.body);
  private headKey: unknown;
  private drawBody?: () => void;

  constructor(
    private readonly id: string,
    parent: HTMLElement,
  ) {
    parent.append(this.details);
    this.summary.onclick = (event) => {
      if (!event.defaultPrevented) this.toggled(!this.details.open);
    };
  }

  /** Draws the heading when its key has changed. */
  head(key: unknown, children: () => (Node | false | undefined)[]): void {
    if (key !== this.headKey) fill(this.summary, ...children(), icon("chevron-right"));
    this.headKey = key;
  }

  draw(openByDefault: boolean, drawBody: () => void): void {
    this.drawBody = drawBody;
    this.details.open = kept.get().folds?.[this.id] ?? openByDefault;
    if (this.details.open) drawBody();
  }

  private toggled(open: boolean): void {
    kept.set({ folds: { ...kept.get().folds, [this.id]: open } });
    if (open) this.drawBody?.();
  }
}
