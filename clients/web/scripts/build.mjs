// Builds the page into dist, which the binary embeds.

import { cp, rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await cp("static", "dist", { recursive: true });
await build({
  bundle: true,
  minify: true,
  target: "es2023",
  logLevel: "warning",
  outdir: "dist",
  loader: { ".ttf": "file" },
  entryPoints: [
    { in: "src/main.ts", out: "page" },
    { in: "src/style/index.css", out: "page" },
  ],
});
