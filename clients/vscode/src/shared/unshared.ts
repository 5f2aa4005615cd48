// What was typed and may not have reached the server, and how it joins a draft that has moved on since.

import type { Attachment, Draft } from "../protocol";
import { toBytes } from "./offsets";
import { type Content, noContent, type Prompt } from "./publisher";

export type Submitted = Prompt & { submittedAt: number };

export interface Unshared {
  /** The prompts that have had no answer, oldest first. */
  prompts: Submitted[];
  /** The composer's, unless the server has confirmed it. */
  content?: Content;
  /** Texts from outside the field, such as one that the history has taken out of it. */
  aside?: string[];
  /** The last version of the draft that the composer had seen. */
  version?: number;
  /** The text of the draft/update that has had no answer. */
  sent?: string;
}

/** After this long the session may have moved on, and a prompt such as /undo would mean something else. */
export const freshMs = 5 * 60_000;

export function textsOf({ prompts, content, aside = [] }: Unshared): string[] {
  return [...prompts.map(({ text }) => text), ...aside, content?.text ?? ""].filter(Boolean);
}

/** Returns the prompts to send again, and what the composer holds then. That is the draft itself if it can stay. */
export function resumed(draft: Draft, all: Unshared[], now: number): { prompts: Submitted[]; content: Content } {
  // Two tabs may have kept the same one.
  const prompts = new Map<string | undefined, Submitted>();
  let content: Content = draft;
  for (const each of all) {
    // A draft that another client has written since is neither replaced nor cleared.
    const seen = draft.version === each.version || draft.text === each.sent;
    if (each.content) content = seen && content === draft ? each.content : merged(content, each.content);
    for (const text of each.aside ?? []) content = merged(content, { ...noContent, text });
    for (const prompt of each.prompts) {
      const force = Boolean(prompt.force) || !seen;
      prompts.set(prompt.messageId, { ...prompt, draftSeq: 0, force, receiptOnly: now - prompt.submittedAt > freshMs });
    }
  }
  const sorted = [...prompts.values()].sort((a, b) => a.submittedAt - b.submittedAt);
  // Each that is refused goes ahead of the composer's text, so the late ones go newest first.
  const late = sorted.filter(({ receiptOnly }) => receiptOnly).reverse();
  return { prompts: [...late, ...sorted.slice(late.length)], content };
}

/** Joins two contents, of which one may be an earlier state of the other. It returns the first if that has it all. */
export function merged(first: Content, second: Content): Content {
  let text = `${first.text}\n\n${second.text}`;
  if (first.text.includes(second.text)) text = first.text;
  else if (second.text.includes(first.text)) text = second.text;
  const attachments = distinct([...first.attachments, ...second.attachments]);
  if (text === first.text && attachments.length === first.attachments.length) return first;
  return { text, cursor: toBytes(text, text.length), attachments };
}

export function distinct(attachments: Attachment[]): Attachment[] {
  // The server's copy has its fields in another order.
  return [...new Map(attachments.map((each) => [JSON.stringify(each, Object.keys(each).sort()), each])).values()];
}
