// The wire counts UTF-8 bytes, and JavaScript UTF-16 units.

export function toBytes(text: string, index: number): number {
  return new TextEncoder().encode(text.slice(0, index)).length;
}

export function toIndex(text: string, bytes: number): number {
  return new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
}

/** Moves an index along with a change to its text, so that it stays beside the same characters. */
export function carry(index: number, from: string, to: string): number {
  let common = 0;
  while (common < index && from[common] === to[common]) common++;
  return common === index && index < from.length ? index : Math.max(common, to.length - (from.length - index));
}
