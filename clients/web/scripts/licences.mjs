// The licences of the libraries in the page, which must travel with it.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const codicons = `
==== @vscode/codicons ====

The icons are Codicons (https://github.com/microsoft/vscode-codicons), copyright Microsoft Corporation, under the
Creative Commons Attribution 4.0 licence (https://creativecommons.org/licenses/by/4.0/). Their coordinates are rounded.
`;

/** Returns the licences of the packages that some bundled files come from. */
export function licencesOf(files) {
  const matches = files.map((file) => /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)).filter(Boolean);
  const folders = new Map(matches.map(([folder, name]) => [name, folder]));
  const sections = [...folders.keys()].sort().map((name) => `\n==== ${name} ====\n\n${licenceIn(folders.get(name))}\n`);
  return codicons + sections.join("");
}

function licenceIn(folder) {
  const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!name) throw new Error(`${folder} has no licence file; see whether it may be shipped.`);
  return readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n").trim();
}
