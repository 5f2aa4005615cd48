// The keys that answer a card. VS Code binds them itself.

import type { AnswerKey, AnswerRow } from "../protocol";
import { span } from "./dom";

const onMac = navigator.userAgent.includes("Macintosh");
const names: Partial<Record<AnswerKey, string>> = { allow: "Y", allowEdits: "Shift+Y", deny: "N" };

export function keyHint({ key, hint = "" }: AnswerRow): HTMLElement | undefined {
  const name = key && names[key];
  return name ? span("", `${onMac ? "Ctrl+Cmd" : "Ctrl+Alt"}+${name} ${hint}`) : undefined;
}

/** It goes by the character, since some layouts type letters of their own with Ctrl+Alt. */
export function answerKeyOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): AnswerKey | undefined {
  if (!ctrlKey || !(onMac ? metaKey : altKey)) return undefined;
  const name = `${shiftKey ? "Shift+" : ""}${key.toUpperCase()}`;
  return (Object.keys(names) as AnswerKey[]).find((each) => names[each] === name);
}
