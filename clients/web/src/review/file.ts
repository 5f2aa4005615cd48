import type { Comment, FileChange } from "../../../vscode/src/protocol";
import { counted } from "../../../vscode/src/shared/plain";
import { diffLine, fileLabel, type Hunk, isRemoved, type Line, parse } from "../../../vscode/src/view/diff";
import { button, fill, h, icon, span } from "../../../vscode/src/view/dom";
import { fewLines, LongHunk } from "../../../vscode/src/view/lines";
import { isIn, type Spot } from "./spot";

/** What the person does in a file's diff. */
export interface FileActions {
  /** They have chosen lines for a comment. */
  choose(path: string, lines: Line[]): void;
  write(): void;
  /** Without a line, the whole file is meant. */
  revert(file: FileChange, line?: number): void;
  drawComment(comment: Comment, besideItsLines: boolean): HTMLElement;
}

interface Row {
  line: Line;
  element(): HTMLElement | undefined;
}

const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

/** One file's diff, with its comments. It is drawn only while it is open. */
export class FileView {
  private readonly summary = h("summary", { className: "row" });
  private readonly body = h("div");
  readonly element = h("details", { className: "changed" }, this.summary, this.body);
  private shown?: { file: FileChange; revertible: boolean; comments: Comment[] };
  /** What the heading, the lines and the comments were drawn from. */
  private readonly drawn = { heading: "", lines: "", comments: "" };
  /** The lines that have a number. */
  private rows: Row[] = [];
  private readonly lineOf = new WeakMap<EventTarget, Line>();
  private spot?: Spot;
  /** The row at which a range starts, and the one that was last pressed or focused. */
  private anchor?: number;
  private cursor = 0;

  constructor(
    private readonly actions: FileActions,
    open: boolean,
  ) {
    this.element.open = open;
    this.element.ontoggle = () => this.drawBody();
    this.body.onclick = (event) => this.click(event);
    this.body.onkeydown = (event) => this.press(event);
  }

  draw(file: FileChange, revertible: boolean, comments: Comment[]): void {
    this.shown = { file, revertible, comments };
    if (this.differs("heading", [{ ...file.diff, patch: "" }, comments.length])) {
      const count = comments.length > 0 && icon("comment", counted(comments.length, "comment"));
      fill(this.summary, icon("chevron-right"), fileLabel(file.diff), count);
    }
    this.drawBody();
  }

  /** Highlights the lines of the comment that is being written. */
  mark(spot?: Spot): void {
    if (!spot && !this.spot) return;
    this.spot = spot;
    for (const element of this.body.querySelectorAll(".chosen")) element.classList.remove("chosen");
    for (const row of this.rows) if (spot && isIn(spot, row.line)) row.element()?.classList.add("chosen");
  }

  /** Opens the file, and brings it or the nearest of its lines into view. */
  reveal(number = 0): void {
    this.element.open = true;
    this.drawBody();
    const row = number ? (this.rows.find(({ line }) => line.place >= number) ?? this.rows.at(-1)) : undefined;
    const target = row?.element() ?? this.summary;
    target.scrollIntoView({ block: row ? "center" : "start" });
    target.focus({ preventScroll: true });
  }

  focus(): void {
    this.rows[this.cursor]?.element()?.focus({ preventScroll: true });
  }

  private differs(part: keyof FileView["drawn"], source: unknown): boolean {
    const before = this.drawn[part];
    return before !== (this.drawn[part] = JSON.stringify(source));
  }

  private drawBody(): void {
    if (!this.shown || !this.element.open) return;
    const { file, revertible, comments } = this.shown;
    const redrawn = this.differs("lines", [file, revertible]);
    if (redrawn) this.drawLines(file, revertible);
    if (this.differs("comments", comments) || redrawn) this.drawComments(comments);
  }

  private drawLines(file: FileChange, revertible: boolean): void {
    const hadFocus = this.body.contains(document.activeElement);
    const hunks = parse(file.diff);
    const atOnce = file.diff.added + file.diff.removed <= fewLines;
    const revert = (label: string, line?: number): HTMLElement =>
      button(label, "flat link", () => this.actions.revert(file, line));
    this.rows = [];
    this.anchor = undefined;
    fill(this.body, revertible && h("div", { className: "row" }, span("grow"), revert("Revert File")));
    for (const hunk of hunks) {
      const place = span("grow muted", `Line ${hunk.line}`);
      if (hunks.length > 1)
        this.body.append(h("div", { className: "row" }, place, revertible && revert("Revert Hunk", hunk.line)));
      this.body.append(this.drawHunk(hunk, atOnce));
    }
    this.mark(this.spot);
    if (hadFocus) this.focus();
  }

  private drawHunk({ lines }: Hunk, atOnce: boolean): HTMLElement {
    const hunk = new LongHunk(lines, atOnce, (line) => {
      const element = diffLine(line);
      if (line.number) element.tabIndex = line === lines[0] ? 0 : -1; // Tab goes by hunk, and the arrows by line.
      this.lineOf.set(element, line);
      return element;
    });
    for (const [i, line] of lines.entries())
      if (line.number) this.rows.push({ line, element: () => hunk.elementAt(i) });
    return hunk.element;
  }

  /** A comment goes below its last line. If the diff does not show that, it goes on top. */
  private drawComments(comments: Comment[]): void {
    const hadFocus = this.body.querySelector(".comment:focus-within");
    for (const element of this.body.querySelectorAll(".comment")) element.remove();
    for (const comment of comments.toReversed()) {
      const { endLine, removed = false, outdated } = comment;
      const isLast = ({ line }: Row): boolean => isRemoved(line) === removed && line.place === endLine;
      const last = outdated ? undefined : this.rows.findLast(isLast)?.element();
      const element = this.actions.drawComment(comment, last !== undefined);
      if (last) last.after(element);
      else this.body.prepend(element);
    }
    if (hadFocus) this.summary.focus({ preventScroll: true });
  }

  /** A second tap, or a click with Shift, ends a range that the first began. */
  private click({ target, shiftKey, detail }: MouseEvent): void {
    const row = this.rowAt(target);
    if (row < 0 || detail > 1 || (!shiftKey && getSelection()?.isCollapsed === false)) return;
    const began = this.spot && (shiftKey || this.anchor === this.cursor);
    if (!began) this.anchor = undefined;
    this.choose(row);
    this.actions.write();
  }

  private press(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, altKey, target } = event;
    const row = this.rowAt(target);
    const step = steps[key];
    if (row < 0 || ctrlKey || metaKey || altKey) return;
    if (step) {
      const next = Math.min(Math.max(row + step, 0), this.rows.length - 1);
      this.anchor = shiftKey ? (this.anchor ?? row) : undefined;
      if (shiftKey) this.choose(next);
      this.rows[(this.cursor = next)]?.element()?.focus();
    } else if (key === "Enter" || key === "c") {
      if (!this.spot || row !== this.cursor) this.anchor = undefined;
      this.choose(row);
      this.actions.write();
    } else {
      return;
    }
    event.preventDefault();
  }

  private rowAt(target: EventTarget | null): number {
    const pressed = target && this.lineOf.get(target);
    return this.rows.findIndex(({ line }) => line === pressed);
  }

  private choose(row: number): void {
    const anchor = (this.anchor ??= row);
    this.cursor = row;
    const lines = this.rows.slice(Math.min(anchor, row), Math.max(anchor, row) + 1).map(({ line }) => line);
    this.actions.choose(this.shown?.file.diff.path ?? "", lines);
  }
}
