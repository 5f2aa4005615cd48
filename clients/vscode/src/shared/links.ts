import type { Location } from "../protocol";

/** Where a link may lead: to the web, a file or a session, and never to a command. */
export type Target = { url: string } | { sessionId: string } | Location;

/** Finds path/file.ext:line in prose. The first group is what precedes it. */
export const placePattern = /(^|[\s("'])([\w./@~-]{0,200}\w\.[a-z]\w{0,9}:\d+(?:[:-]\d+)?)\b/gi;

/** Matches a link to a file. Its groups are the path and the line. */
const filePattern = /^(?:file:\/\/(?:\/(?=[a-z]:))?)?((?:[a-z]:[\\/])?[^:#?]+)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?|#.*)?$/i;

export function targetOf(href: string): Target | undefined {
  if (/^(https?:\/\/|mailto:)/i.test(href)) return { url: href };
  const place = filePattern.exec(href);
  const path = place?.[1];
  // Two slashes would name another machine.
  if (!path || /^[\\/]{2}/.test(path)) return undefined;
  return place[2] ? { path, line: Number(place[2]) } : { path };
}

/** Returns the file that a code span names: one with a line, or with a folder and an extension. */
export function targetOfCode(code: string): Target | undefined {
  return /^[\w./@-]{1,300}(\.[a-z]\w*:\d+([:-]\d+)?|\/[\w.-]+\.[a-z]\w{0,4})$/i.test(code) ? targetOf(code) : undefined;
}
