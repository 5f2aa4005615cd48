import type { AnswerRow, Approval } from "../protocol";
import { revealed } from "./plain";

/** How long a request is in view, with no early press, before a press allows it. A held key repeats sooner. */
export const unreadMs = 750;

// The system's own dialogs do not scroll, and their buttons share one line.
const dialog = { characters: 800, lines: 12, labels: 60 };
// A picker's title wraps, but it has no detail, and it cuts its rows.
const picker = { characters: 300, label: 70 };

export interface Question {
  on: "dialog" | "picker";
  message: string;
  detail: string;
  /** Notes, ticks and the answers that also allow later requests are left to the session's card. */
  answers: AnswerRow[];
}

/** Picks the place where all can be read of an approval that the chat does not show. A card can show anything. */
export function stageFor(approval: Approval): Question | { on: "editor" } | { on: "card" } {
  const { title, heading, reason, command, path, diffs = [], multiple } = approval;
  if (diffs.length > 0) {
    const diffSaysAll = diffs.length === 1 && diffs[0]?.path === path && !reason && !command;
    return { on: diffSaysAll ? "editor" : "card" };
  }
  if (multiple) return { on: "card" };
  const question = {
    message: revealed(heading ?? title),
    detail: revealed([command, reason].filter(Boolean).join("\n\n")),
    answers: (approval.answers ?? []).filter(({ kind, lasting }) => kind === "option" && !lasting),
  };
  if (fitsDialog(question)) return { on: "dialog", ...question };
  return fitsPicker(question) ? { on: "picker", ...question } : { on: "card" };
}

function fitsDialog({ message, detail, answers }: Omit<Question, "on">): boolean {
  const text = `${message}\n${detail}`;
  const labels = answers.map(({ label }) => label).join("");
  return text.length <= dialog.characters && text.split("\n").length <= dialog.lines && labels.length <= dialog.labels;
}

function fitsPicker({ message, detail, answers }: Omit<Question, "on">): boolean {
  const short = message.length <= picker.characters && !message.includes("\n");
  return short && !detail && answers.every(({ label }) => label.length <= picker.label);
}
