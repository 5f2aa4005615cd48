import type { Choice } from "../protocol";
import { toIndex } from "../shared/offsets";
import { fill, h, span } from "./dom";
import { call } from "./host";

/** The composer's completions, which the server finds. */
export class Menu {
  readonly element = h("div", { id: "menu", role: "listbox", ariaLabel: "Completions", hidden: true });
  private choices: Choice[] = [];
  /** The choice that Enter takes, if any. */
  private active?: number;
  /** The text up to the caret that the choices are for, and where in it they start. */
  private typed = "";
  private start = 0;
  private asked = 0;

  constructor(
    private readonly input: HTMLTextAreaElement,
    private readonly completed: () => void,
  ) {
    input.ariaAutoComplete = "list";
    input.setAttribute("aria-controls", this.element.id);
    this.element.onmousedown = (event) => event.preventDefault(); // The caret stays in the composer.
  }

  async update(sessionId: string): Promise<void> {
    const text = this.beforeCaret();
    if (!/^\/[^\n]*$|(^|\s)@\S*$/.test(text)) {
      this.close();
      return;
    }
    const asked = ++this.asked;
    const { start, choices } = await call("chat/complete", { sessionId, text });
    if (asked !== this.asked) return;
    [this.typed, this.start] = [text, toIndex(text, start)];
    this.show(choices);
  }

  close(): void {
    this.asked++;
    if (this.choices.length > 0) this.show([]);
  }

  /** Reports whether the menu has taken the key. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const { active } = this;
    const choice = this.choices[active ?? 0];
    if (!choice || shiftKey) return false;
    // Enter sends what was typed ahead of the menu, and what is complete already.
    const completes = active !== undefined && this.typed === this.beforeCaret() && !this.isTyped(choice);
    if (key === "ArrowDown") this.activate((active ?? -1) + 1);
    else if (key === "ArrowUp") this.activate((active ?? 0) - 1);
    else if (key === "Escape") this.close();
    else if (key === "Tab" || (key === "Enter" && completes)) this.accept(choice);
    else return false;
    return true;
  }

  private beforeCaret(): string {
    return this.input.value.slice(0, this.input.selectionStart);
  }

  private isTyped({ text }: Choice): boolean {
    return text === this.typed.slice(this.start);
  }

  private accept({ text }: Choice): void {
    const { input, start } = this;
    if (this.beforeCaret().startsWith(this.typed.slice(0, start + 1))) {
      input.setRangeText(text.endsWith("/") ? text : `${text} `, start, input.selectionStart, "end");
    }
    this.close();
    this.completed();
  }

  private show(choices: Choice[]): void {
    this.choices = choices;
    const rows = choices.map((choice, i) =>
      h(
        "div",
        { id: `choice-${i}`, role: "option", className: "row", onclick: () => this.accept(choice) },
        span("title", choice.label),
        span("grow title muted", choice.detail),
      ),
    );
    fill(this.element, ...rows);
    this.element.hidden = rows.length === 0;
    this.activate(this.offered());
  }

  /** What is typed in full, else the best match, but never an argument: `/web ` must not turn into `/web stop`. */
  private offered(): number | undefined {
    const exact = this.choices.findIndex((choice) => this.isTyped(choice));
    if (exact >= 0) return exact;
    return this.start === 0 || this.typed[this.start] === "@" ? 0 : undefined;
  }

  private activate(index: number | undefined): void {
    const rows = [...this.element.children];
    this.active = index === undefined ? undefined : (index + rows.length) % rows.length;
    const selected = rows[this.active ?? -1];
    for (const row of rows) row.ariaSelected = String(row === selected);
    selected?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", selected?.id ?? "");
  }
}
