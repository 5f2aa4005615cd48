// What every host says and knows about a session's changes and the comments on them.

import type { Change, Comment, FileChange, Scope } from "../protocol";

export const doubt =
  "It changed while a command or a hosted agent ran, so the change may be yours or another program's.";

const severities = ["error", "warning", "information", "hint"];

export function titleOf({ kind, branch = "" }: Scope): string {
  const titles = {
    turn: "Last Turn",
    session: "Session",
    uncommitted: "Uncommitted",
    branch: `Against ${branch}`,
    worktree: "Worktree",
  };
  return titles[kind];
}

export function mayChangeFiles({ type, item, session }: Change): boolean {
  const writes = item?.tool?.kind === "edit" || item?.tool?.kind === "command";
  const ended = item?.status !== "pending" && item?.status !== "running";
  return type === "snapshot" || type === "remove" || session?.status === "idle" || (writes && ended);
}

export function revertQuestion({ diff: { path, created }, uncertain }: FileChange): string {
  if (uncertain) return `${created ? "Delete" : "Revert the changes to"} ${path}, which may be yours?`;
  return created ? `Delete ${path}, which this session created?` : `Revert this session's changes to ${path}?`;
}

export function revertDetail({ uncertain }: FileChange): string {
  const wayBack = "/redo takes the revert back, and /recover keeps the file as it is now for 30 days.";
  return uncertain ? `${doubt} ${wayBack}` : wayBack;
}

/** Returns the command that has an agent review a scope. For the session's own changes, the server picks that. */
export function reviewCommand(agent: string, { kind, branch }: Scope): string {
  return `/review ${agent} ${kind === "session" ? "" : (branch ?? kind)}`.trim();
}

export function findingIds(comments: Comment[] = []): string[] {
  return comments.filter(({ proposed }) => proposed).map(({ id }) => id);
}

export function severityOf({ severity = 0 }: Comment): string | undefined {
  return severities[severity - 1];
}

/** Returns words such as "Comment on lines 3–5". */
export function headingOf(comment: Pick<Comment, "line" | "endLine" | "proposed" | "outdated" | "removed">): string {
  const { line, endLine, proposed, outdated, removed } = comment;
  const lines = removed ? "removed lines" : endLine > line ? `lines ${line}–${endLine}` : `line ${line}`;
  return `${proposed ? "Finding" : "Comment"} on ${lines}${outdated ? " (outdated)" : ""}`;
}
