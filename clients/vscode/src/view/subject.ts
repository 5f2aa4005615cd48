import type { Approval, Diff, PreviewParams, Review } from "../protocol";
import { revealed } from "../shared/plain";
import { fileLabel, parse, shortHunk, tally, tightHunks } from "./diff";
import { button, fill, h, span } from "./dom";
import { call, inEditor } from "./host";
import { fewLines, LongHunk, whenSeen } from "./lines";

/** What a permission is for: its command, and its diffs with a tick for each hunk. */
export class Subject {
  readonly element = h("div", { className: "subject" });
  readonly tally = span("row");
  /** A hunk that a cut patch lacks has no box, and stays as it is. */
  unticked: number[] = [];
  /** The person's version, which takes the place of the agent's. */
  private amended?: Diff;
  /** The whole diffs behind the cut ones. */
  private readonly uncut = new WeakMap<Diff, Diff>();
  private enlarged = false;

  constructor(
    private readonly ids: PreviewParams,
    private readonly approval: Approval,
    ticked: (unticked: number[]) => void,
    private readonly failed: (error: unknown) => void,
  ) {
    this.element.oninput = () => {
      const boxes = boxesIn(this.element);
      const shown = boxes.flatMap(({ checked }, i) => (checked ? [] : [i]));
      ticked((this.unticked = [...shown, ...this.unticked.filter((hunk) => hunk >= boxes.length)]));
    };
    this.draw();
  }

  show({ amended, unticked = [] }: Review): void {
    this.unticked = unticked;
    if (amended?.patch === this.amended?.patch) {
      this.showTicks();
    } else {
      this.amended = amended;
      this.draw();
    }
  }

  /** On the whole screen the hunks have all their context, and the rest of a cut diff is fetched. */
  enlarge(enlarged: boolean): void {
    this.enlarged = enlarged;
    this.draw();
  }

  private draw(): void {
    const { amended, approval } = this;
    const diffs = amended ? [amended] : (approval.diffs ?? []);
    const isSmall = diffs.reduce((lines, { added, removed }) => lines + added + removed, 0) <= fewLines;
    fill(this.tally, tally(diffs));
    fill(
      this.element,
      approval.command && h("pre", { className: "command" }, revealed(approval.command)),
      amended && h("div", { className: "muted" }, amended.patch ? "Your version" : "Your version changes nothing"),
    );
    for (const diff of diffs) {
      if (diffs.length > 1 || diff.path !== approval.path) this.element.append(fileLabel(diff));
      this.element.append(this.hunks(diff, isSmall));
    }
    this.showTicks();
  }

  private hunks(diff: Diff, atOnce: boolean): HTMLElement {
    const element = h("div");
    const shown = this.uncut.get(diff) ?? diff;
    for (const [i, { line, lines }] of (this.enlarged ? parse(shown) : tightHunks(shown)).entries()) {
      if (this.approval.revisable) element.append(checkbox(`Hunk ${i + 1}, line ${line}`));
      element.append(inEditor() ? shortHunk(lines) : new LongHunk(lines, atOnce).element);
    }
    if (diff.cut && shown === diff && !inEditor()) {
      const showRest = (): void => void this.showRest(diff, element).catch(this.failed);
      element.append(button("Show the Rest", "secondary rest", showRest));
      if (this.enlarged) whenSeen(element, showRest);
    }
    return element;
  }

  private async showRest(diff: Diff, shown: HTMLElement): Promise<void> {
    const { files } = await call("approval/preview", { ...this.ids, uncut: diff.path });
    this.uncut.set(diff, files[0]?.diff ?? diff);
    shown.replaceWith(this.hunks(diff, false));
    this.showTicks();
  }

  private showTicks(): void {
    const left = new Set(this.unticked);
    for (const [i, box] of boxesIn(this.element).entries()) box.checked = !left.has(i);
  }
}

export function boxesIn(element: HTMLElement): HTMLInputElement[] {
  return [...element.querySelectorAll("input")];
}

export function checkbox(label: string): HTMLElement {
  return h("label", { className: "row" }, h("input", { type: "checkbox" }), label);
}
