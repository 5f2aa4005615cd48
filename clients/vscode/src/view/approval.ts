import {
  type Answer,
  type Approval,
  type Diff,
  type Option,
  OptionAllowAlways,
  OptionAllowSession,
  OptionDeny,
} from "../protocol";
import { hunksOf, tally } from "./diff";
import { button, h, icon, revealed, span } from "./dom";
import { act } from "./host";

type Respond = (answer: Answer) => void;

/** Options that outlast the request look like links. */
const lastingOptions = [OptionAllowSession, OptionAllowAlways];

/** A card never takes the focus, so that no key meant for the composer answers it. */
export function approvalCard(sessionId: string, approval: Approval, answered: () => void): HTMLElement {
  const { id: approvalId, kind, title, diffs, command } = approval;
  const respond: Respond = (answer) => {
    act("approval/respond", { sessionId, approvalId, ...answer });
    answered();
  };
  const heading = h(
    "div",
    { className: "row heading" },
    icon(kind === "question" || kind === "terminal" ? kind : "shield"),
    span("grow", revealed(kind === "command" && command ? title.replace(/(^|: )Run .*/s, "$1Run this command?") : title)),
    diffs &&
      span(
        "row",
        tally(diffs),
        button("Open Diff", "flat link", () => act("review", { sessionId, approvalId })),
      ),
  );
  return h(
    "section",
    { className: "approval", ariaLabel: title },
    heading,
    ...(kind === "question" ? question : permission)(approval, respond),
  );
}

function permission({ title, options, command, diffs = [], revisable }: Approval, respond: Respond): HTMLElement[] {
  const subject = h("div", { className: "subject" }, command && h("pre", { className: "command" }, revealed(command)));
  for (const diff of diffs) {
    if (diffs.length > 1 || !title.endsWith(` ${diff.path}`)) subject.append(fileLabel(diff));
    subject.append(...hunkRows(diff, revisable));
  }

  const note = textField("Or say what to do instead", (text) => respond({ optionId: OptionDeny, text }));
  const choice = ({ id: optionId, label }: Option, style: string): HTMLElement =>
    button(label, style, () => {
      const boxes = checkboxes(subject);
      const hunks = boxes.flatMap(({ checked }, i) => (checked ? [i] : []));
      const partial = hunks.length < boxes.length;
      respond({
        optionId: partial && hunks.length === 0 ? OptionDeny : optionId,
        hunks: partial ? hunks : undefined,
        text: note.value,
      });
    });
  const once = options
    .filter(({ id }) => !lastingOptions.includes(id))
    .map((option, i) => choice(option, i === 0 ? "primary" : "secondary"));
  const lasting = options.filter(({ id }) => lastingOptions.includes(id)).map((option) => choice(option, "flat link"));
  return [subject, h("div", { className: "buttons" }, ...once), h("div", { className: "grants" }, ...lasting), note];
}

function fileLabel({ path, created, deleted }: Diff): HTMLElement {
  return h("div", { className: "muted" }, revealed(path), created && " (new)", deleted && " (deleted)");
}

function hunkRows(diff: Diff, revisable = false): HTMLElement[] {
  const hunks = hunksOf(diff);
  return hunks.flatMap(({ line, element }, i) =>
    revisable && hunks.length > 1 ? [checkbox(`Hunk ${i + 1}, line ${line}`, true), element] : [element],
  );
}

function question({ options, multiple, freeform }: Approval, respond: Respond): HTMLElement[] {
  const choices = h(
    "div",
    { className: "subject choices" },
    ...options.map(({ id, label }) =>
      multiple ? checkbox(label, false) : button(label, "secondary", () => respond({ optionId: id })),
    ),
  );
  const boxes = checkboxes(choices);
  const ticked = (): string[] => options.filter((_, i) => boxes[i]?.checked).map(({ id }) => id);
  const answer = (): void => respond({ optionIds: ticked(), text: own.value });
  const own = textField("Your own answer", answer);
  own.hidden = !freeform;
  const send = button("Answer", "primary", answer);
  send.disabled = true;
  choices.oninput = own.oninput = () => (send.disabled = ticked().length === 0 && !own.value.trim());
  const buttons = h(
    "div",
    { className: "buttons" },
    (multiple ?? freeform) && send,
    !options.some(({ id }) => id === OptionDeny) && button("Dismiss", "secondary", () => respond({ optionId: OptionDeny })),
  );
  return [choices, own, buttons];
}

function checkbox(label: string, checked: boolean): HTMLElement {
  return h("label", { className: "row" }, h("input", { type: "checkbox", checked }), label);
}

function checkboxes(parent: HTMLElement): HTMLInputElement[] {
  return [...parent.querySelectorAll("input")];
}

function textField(label: string, enter: (text: string) => void): HTMLInputElement {
  const field = h("input", { type: "text", placeholder: label, ariaLabel: label });
  field.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing && field.value.trim()) enter(field.value);
  };
  return field;
}
