// What was typed and may not have reached the server, and how it joins a draft that has moved on since.

import type { Attachment, Draft, Item, Snapshot } from "../protocol";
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
  /** What is typed on cards, by the approval's id. */
  notes?: Record<string, string>;
  /** The last version of the draft that the composer had seen. */
  version?: number;
  /** That version's text, and that of a draft/update that has had no answer. */
  published?: string[];
  /** The last prompt that the composer had seen in the conversation. */
  lastItemId?: string;
}

/** After this long the session may have moved on, and a prompt such as /undo would mean something else. */
export const freshMs = 5 * 60_000;

export function textsOf({ prompts, content, aside = [], notes = {} }: Unshared): string[] {
  return [...prompts.map(({ text }) => text), ...Object.values(notes), ...aside, content?.text ?? ""].filter(Boolean);
}

/** Returns the prompts to send again, and what the composer holds then. That is the draft itself if it can stay. */
export function resumed(
  { draft, items }: Pick<Snapshot, "draft" | "items">,
  all: Unshared[],
  now: number,
): { prompts: Submitted[]; content: Content } {
  // Two tabs may have kept the same one.
  const prompts = new Map<string | undefined, Submitted>();
  let content: Content = draft;
  for (const each of all) {
    // The text that was shared is the first prompt's, or else the composer's.
    const first = each.prompts[0] ?? each.content;
    // A draft that another client has written since is neither replaced nor cleared.
    const seen = isKnown(draft, each, first);
    const taken = first && wasTaken(first.text, each, draft);
    const spent = taken && promptsAfter(each.lastItemId, items).some((item) => says(item, first)) ? first : undefined;
    if (each.content && each.content !== spent)
      content = seen && content === draft ? each.content : merged(content, each.content);
    for (const text of each.aside ?? []) content = merged(content, { ...noContent, text });
    for (const prompt of each.prompts.filter((prompt) => prompt !== spent)) {
      const receiptOnly =
        Boolean(prompt.receiptOnly) || (taken && prompt === first) || now - prompt.submittedAt > freshMs;
      prompts.set(prompt.messageId, { ...prompt, draftSeq: 0, force: Boolean(prompt.force) || !seen, receiptOnly });
    }
  }
  const sorted = [...prompts.values()].sort((a, b) => a.submittedAt - b.submittedAt);
  // Each that is refused goes ahead of the composer's text, so the late ones go newest first.
  const late = sorted.filter(({ receiptOnly }) => receiptOnly).reverse();
  return { prompts: [...late, ...sorted.filter(({ receiptOnly }) => !receiptOnly)], content };
}

/** The version alone does not tell: it also counts up when a caret moves, and a crash sets it back. */
function isKnown({ text, attachments, version }: Draft, kept: Unshared, ours?: Prompt): boolean {
  const held = distinct(ours?.attachments ?? []);
  const noneAdded = version === kept.version || distinct([...held, ...attachments]).length === held.length;
  return noneAdded && Boolean(kept.published?.includes(text));
}

/** Reports whether a text was the shared draft, and is gone from there. Another client may have sent it. */
function wasTaken(text: string, { published = [], version = 0 }: Unshared, draft: Draft): boolean {
  const stillOurs = draft.text.includes(text) || (draft.text !== "" && published.includes(draft.text));
  return published.includes(text) && draft.version > version && !stillOurs;
}

/** It returns none if the item is no longer among the others. */
function promptsAfter(itemId: string | undefined, items: Item[]): Item[] {
  const at = items.findIndex(({ id }) => id === itemId);
  return itemId && at < 0 ? [] : items.slice(at + 1).filter(({ kind }) => kind === "user");
}

function says(item: Item, { text, attachments = [] }: Prompt): boolean {
  return item.text.trim() === text.trim() && attachments.length <= (item.attachments?.length ?? 0);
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
