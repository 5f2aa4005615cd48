// The build gives markdown-it this in place of the package "entities", whose table of names a browser has already.

import { setHtml } from "./html";

const decoder = document.createElement("textarea");

/** Returns the character that a reference such as "&amp;" stands for, or else the reference. */
export function decodeHTMLStrict(reference: string): string {
  if (!/^&[a-z\d]+;$/i.test(reference)) return reference;
  setHtml(decoder, reference);
  // HTML also knows some names without their semicolon, and would read "&notes;" as "¬es;".
  return /.;$/.test(decoder.value) ? reference : decoder.value;
}
