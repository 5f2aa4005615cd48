// Questions for the person, each on a modal sheet. The browser keeps the focus inside, and gives it back afterwards.

import { messageOf } from "../../vscode/src/shared/messages";
import { button, h, icon, iconButton, span } from "../../vscode/src/view/dom";
import { onLeaving } from "./router";

type Content = (Node | false | undefined)[];

/** The second half of a double tap may land on the sheet that the first has opened. */
const doubleTapMs = 350;

/** Shows a sheet until its content calls done. Escape, the close button and another screen end it without a value. */
export function sheet<T>(title: string, content: (done: (value?: T) => void) => Content): Promise<T | undefined> {
  return new Promise((resolve) => {
    let outcome: T | undefined;
    const dialog = h("dialog", { className: "sheet", ariaLabel: title });
    const dismiss = (): void => dialog.close();
    const done = (value?: T): void => {
      outcome = value;
      dialog.close();
    };
    const close = iconButton("close", "Close", dismiss);
    const top = h("div", { className: "row" }, h("h2", { className: "grow" }, title), close);
    dialog.append(h("div", {}, top, ...content(done)));
    // A stray tap beside the sheet must not throw away what was typed on it.
    dialog.onclick = ({ target, detail }) => {
      if (target === dialog && detail < 2 && !dialog.querySelector("form")) dismiss();
    };
    onLeaving(dismiss);
    dialog.onclose = () => {
      dialog.remove();
      resolve(outcome);
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}

export interface Choice {
  label: string;
  detail?: string;
  /** It marks the value in force. */
  current?: boolean;
}

export function choiceButton({ label, detail, current }: Choice, press: () => void): HTMLButtonElement {
  const element = button(label, "flat row choice", press);
  element.replaceChildren(span("grow", label, detail && span("muted", detail)));
  if (current) element.append(icon("check", "current"));
  return element;
}

/** Returns the choice that the person takes. */
export function choose<C extends Choice>(title: string, choices: C[], text = ""): Promise<C | undefined> {
  return sheet<C>(title, (done) => [
    text !== "" && h("p", {}, text),
    h("div", { className: "options" }, ...choices.map((choice) => choiceButton(choice, () => done(choice)))),
  ]);
}

/** Enter refuses, until the person moves the focus. */
export async function confirm(title: string, text: string, yes: string, no = "Cancel"): Promise<boolean> {
  const agreed = await sheet<boolean>(title, (done) => {
    const refuse = Object.assign(button(no, "secondary", done), { autofocus: true });
    const agree = button(yes, "primary", () => {
      if (!agree.ariaDisabled) done(true);
    });
    agree.ariaDisabled = "true";
    setTimeout(() => (agree.ariaDisabled = null), doubleTapMs);
    return [h("p", {}, text), h("div", { className: "buttons" }, refuse, agree)];
  });
  return agreed === true;
}

/** Returns a sheet's form. It does its work once at a time, and after a failure it stays, with the cause. */
export function form(verb: string, work: () => Promise<unknown>, ...fields: Content): HTMLFormElement {
  const failure = h("div", { className: "banner error", role: "alert" });
  const submit = h("button", { className: "primary" }, verb);
  const element = h("form", {}, ...fields, failure, h("div", { className: "buttons" }, submit));
  element.onsubmit = (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true"; // A disabled button would drop the focus.
    failure.textContent = "";
    work()
      .catch((error: unknown) => (failure.textContent = messageOf(error)))
      .finally(() => (submit.ariaDisabled = null));
  };
  return element;
}

export interface TextQuestion {
  title: string;
  /** The button's label. */
  verb: string;
  value?: string;
  /** It goes above the field, such as the lines that a comment is about. */
  above?: Node;
  /** It gets each change, so that the text can outlast the sheet. */
  typed?: (text: string) => void;
  save: (text: string) => Promise<unknown>;
}

/** Asks for some lines of text, and reports whether they were saved. */
export async function askText({ title, verb, value = "", above, typed, save }: TextQuestion): Promise<boolean> {
  const field = h("textarea", { value, ariaLabel: title, rows: 3, required: true, autofocus: true });
  field.oninput = () => typed?.(field.value);
  field.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) field.form?.requestSubmit();
  };
  const saved = await sheet<boolean>(title, (done) => [
    form(verb, () => save(field.value).then(() => done(true)), above, field),
  ]);
  return saved === true;
}
