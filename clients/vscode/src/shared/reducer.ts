import type { Change, Item, Snapshot, Update } from "../protocol";

/** Applies an update in place. An item that changes becomes a new object. */
export function reduce(state: Snapshot, update: Update): void {
  for (const change of update.changes) apply(state, change);
  state.seq = update.seq;
}

export function isQueued({ kind, status }: Item): boolean {
  return kind === "user" && status === "pending";
}

function apply(state: Snapshot, change: Change): void {
  switch (change.type) {
    case "item":
      if (change.item) put(state.items, change.item);
      break;
    case "append": {
      const item = state.items.findLast(({ id }) => id === change.itemId);
      if (item) put(state.items, { ...item, text: item.text + (change.text ?? "") });
      break;
    }
    case "remove":
      state.items = state.items.filter(({ id }) => !change.itemIds?.includes(id));
      break;
    case "session":
      state.session = change.session ?? state.session;
      break;
    case "draft":
      if (change.draft)
        state.draft = change.keepAttachments ? { ...change.draft, attachments: state.draft.attachments } : change.draft;
      break;
    case "approval":
      if (change.approval) put(state.approvals, change.approval);
      break;
    case "review": {
      const approval = state.approvals.find(({ id }) => id === change.approvalId);
      if (approval && change.review) approval.review = change.review;
      break;
    }
    case "approvalClosed":
      state.approvals = state.approvals.filter(({ id }) => id !== change.approvalId);
      break;
    case "comments":
      if (change.comments) state.comments = change.comments;
      else delete state.comments;
      break;
    case "snapshot":
      if (change.snapshot) delete state.comments;
      Object.assign(state, structuredClone(change.snapshot));
      break;
  }
}

function put<T extends { id: string }>(list: T[], value: T): void {
  const index = list.findLastIndex(({ id }) => id === value.id);
  list[index < 0 ? list.length : index] = value;
}
