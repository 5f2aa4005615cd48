// Text from a model or a program, as a person should see it.

/** Spells out the characters that could hide or reorder what a person is asked to allow. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}

/** Puts a command on one line. Its line breaks show, since without them it would read as another. */
export function commandLine(command: string): string {
  return revealed(command.trim().replace(/\r?\n/g, " ↵ "));
}

/** Drops escape sequences, and what a carriage return has overwritten. */
export function asShown(output: string): string {
  // eslint-disable-next-line no-control-regex
  const plain = output.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))/g, "");
  return plain
    .split("\n")
    .map((line) => line.trimEnd().split("\r").at(-1))
    .join("\n")
    .trimEnd();
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
