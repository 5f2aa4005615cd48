// Bundles the extension and its web view into dist, and the tests into out.

import { build } from "esbuild";

const common = { bundle: true, target: "es2023", logLevel: "warning" };
const shipped = { ...common, outdir: "dist", minify: true };

await Promise.all([
  build({
    ...shipped,
    platform: "node",
    external: ["vscode", "./client.js"],
    entryPoints: ["src/host/extension.ts"],
    supported: { "dynamic-import": false },
  }),
  // The language client is most of the code, so it is a file of its own that loads after activation.
  build({ ...shipped, platform: "node", external: ["vscode"], entryPoints: ["src/host/client.ts"] }),
  build({
    ...shipped,
    loader: { ".ttf": "file" },
    entryPoints: [
      { in: "src/view/main.ts", out: "view" },
      { in: "src/view/style/index.css", out: "view" },
    ],
  }),
  build({
    ...common,
    platform: "node",
    packages: "external",
    outdir: "out",
    sourcemap: "inline",
    entryPoints: ["test/unit.ts", "test/e2e.ts", "test/bench.ts", "test/agent.ts"],
  }),
]);
