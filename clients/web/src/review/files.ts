import type { Comment, FileChange, Location } from "../../../vscode/src/protocol";
import { h } from "../../../vscode/src/view/dom";
import { type FileActions, FileView } from "./file";
import type { Spot } from "./spot";

/** A longer list starts folded, but for the files that have comments. */
const fewFiles = 8;

/** The changed files. Each keeps its element, so that a new list moves neither the scroll nor the focus. */
export class Files {
  readonly element = h("div");
  private readonly views = new Map<string, FileView>();
  private marked?: FileView;

  constructor(private readonly actions: FileActions) {}

  draw(changed: FileChange[], revertible: boolean, comments: Comment[]): void {
    const files = new Map(changed.map((file) => [file.diff.path, file]));
    const paths = new Set([...files.keys(), ...comments.map(({ path }) => path)]);
    for (const [path, view] of this.views) {
      if (paths.has(path)) continue;
      view.element.remove();
      this.views.delete(path);
    }
    let next = this.element.firstChild;
    for (const path of paths) {
      const own = comments.filter((comment) => comment.path === path);
      const view = this.views.get(path) ?? new FileView(this.actions, paths.size <= fewFiles || own.length > 0);
      this.views.set(path, view);
      if (view.element === next) next = next.nextSibling;
      else this.element.insertBefore(view.element, next);
      view.draw(files.get(path) ?? unchanged(path), revertible && files.has(path), own);
    }
  }

  mark(spot?: Spot): void {
    const view = spot && this.views.get(spot.path);
    if (view !== this.marked) this.marked?.mark();
    view?.mark(spot);
    this.marked = view;
  }

  /** Gives the keyboard back to the lines that are marked. */
  focus(): void {
    this.marked?.focus();
  }

  reveal({ path, line }: Location): void {
    this.views.get(path)?.reveal(line);
  }
}

/** Stands in for a file that only has comments. */
function unchanged(path: string): FileChange {
  return { diff: { path, patch: "", added: 0, removed: 0, remark: "not among these changes" }, before: "", after: "" };
}
