import type { Attachment, Snapshot } from "../protocol";
import { isQueued } from "./reducer";

/** What was typed for the model, and can no longer reach it. */
export interface Stranded {
  prompts: string[];
  attachments: Attachment[];
}

/**
 * Returns the notes and the queued prompts that are gone from a new snapshot, as they are after a crash.
 * A card may have more of its note than the server had.
 */
export function strandedBetween(
  before: Snapshot,
  after: Snapshot,
  noteOnCard: (approvalId: string) => string,
): Stranded {
  const closed = before.approvals.filter(({ id }) => !after.approvals.some((open) => open.id === id));
  const notes = closed.map(({ id, review }) => noteOnCard(id) || (review?.note ?? ""));
  const dropped = before.items.filter((item) => isQueued(item) && !after.items.some(({ id }) => id === item.id));
  return {
    prompts: [...notes, ...dropped.map(({ text }) => text)].filter(Boolean),
    attachments: dropped.flatMap(({ attachments = [] }) => attachments),
  };
}
