import highlighter from "highlight.js/lib/common";
import { fill, h, icon, iconButton, scroller, span } from "./dom";
import { act, call, inEditor, report } from "./host";
import { setHtml } from "./html";

/** Highlighting more than this would hold up a key. */
const maxHighlighted = 20_000;
const partSize = 1000;
const confirmedMs = 2000;

/** Adds to a block's code. Whole lines go into boxes of their own, which the browser need not lay out again. */
export function appendCode(code: Element, text: string): void {
  const rest = code.lastChild instanceof Text ? code.lastChild : code.appendChild(new Text());
  rest.appendData(text);
  const end = rest.data.lastIndexOf("\n") + 1;
  if (end < partSize) return;
  rest.before(span("part", rest.data.slice(0, end)));
  rest.deleteData(0, end);
}

export function codeBlock(text: string, info: string, highlight: boolean): HTMLElement {
  const language = /^[\w+#-]*/.exec(info.trim())?.[0] ?? "";
  const code = h("code", {}, text);
  if (highlight && text.length <= maxHighlighted && highlighter.getLanguage(language)) {
    setHtml(code, highlighter.highlight(text, { language }).value); // It escapes the text and adds only spans.
  }
  const content = (): string => code.textContent.replace(/\n$/, "");
  return h(
    "div",
    { className: "code" },
    h(
      "div",
      { className: "row", onpointerdown: holdOn },
      span("grow muted", language),
      copyButton(content),
      inEditor() && iconButton("insert", "Insert at Cursor", () => act("insert", content())),
    ),
    scroller(h("pre", {}, code)),
  );
}

function copyButton(content: () => string): HTMLElement {
  let timer: number | undefined;
  const show = (mark: "check" | "copy", label: string): void => {
    fill(button, icon(mark));
    button.title = button.ariaLabel = label;
  };
  const confirm = (): void => {
    show("check", "Copied");
    clearTimeout(timer);
    timer = window.setTimeout(() => show("copy", "Copy"), confirmedMs);
  };
  const button = iconButton("copy", "Copy", () => void call("copy", content()).then(confirm, report));
  return button;
}

/** A block that grows moves its buttons away from under the pointer, between a press and its release. */
function holdOn({ target, pointerId }: PointerEvent): void {
  if (target instanceof Element) target.closest("button")?.setPointerCapture(pointerId);
}
