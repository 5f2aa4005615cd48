// What esbuild needs to bundle the view, for the extension and for the web page.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, URL } from "node:url";

const extension = fileURLToPath(new URL("..", import.meta.url));
const codicons = join(extension, "node_modules/@vscode/codicons/src");

/** Makes `@import "codicons:FILE"` a style sheet with the icons that FILE quotes. Their whole font is 62 KB. */
const icons = {
  name: "codicons",
  setup(bundle) {
    bundle.onResolve({ filter: /^codicons:/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace("codicons:", "")),
      namespace: "codicons",
    }));
    bundle.onLoad({ filter: /./, namespace: "codicons" }, ({ path }) => {
      const names = [...readFileSync(path, "utf8").matchAll(/"(.+?)"/g)].map(([, name]) => name);
      const synonyms = Object.values(JSON.parse(readFileSync(join(codicons, "template/mapping.json"), "utf8")));
      return { loader: "css", contents: names.map((name) => ruleFor(name, synonyms)).join("\n") };
    });
  },
};

function ruleFor(name, synonyms) {
  const files = synonyms.find((names) => names.includes(name))?.map((each) => join(codicons, `icons/${each}.svg`));
  const file = files?.find(existsSync);
  if (!file) throw new Error(`There is no codicon named ${name}.`);
  // Two decimals are a hundredth of a pixel, and halve the size.
  const svg = readFileSync(file, "utf8").replace(/(\.\d\d)\d+/g, "$1");
  const quoted = svg.replace(/\s+/g, " ").replace(/[%#']/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return `.codicon-${name} { mask-image: url('data:image/svg+xml,${quoted}') }`;
}

export const forView = {
  plugins: [icons],
  alias: { entities: join(extension, "src/view/entities.ts") },
};
