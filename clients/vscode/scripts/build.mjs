// Bundles the extension and its web view into dist, and the tests into out.

import { build } from "esbuild";
import { forView } from "./view.mjs";

const common = { bundle: true, target: "es2023", logLevel: "warning" };
const shipped = { ...common, outdir: "dist", minify: true };

/** esbuild copies the whole API for each file that imports it, at every activation. With this, all share one copy. */
const oneApi = {
  name: "one-api",
  setup(bundle) {
    bundle.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "api" ? undefined : { path, namespace: "api" },
    );
    bundle.onLoad({ filter: /./, namespace: "api" }, () => ({ contents: 'export * from "vscode"' }));
  },
};

await Promise.all([
  build({
    ...shipped,
    platform: "node",
    external: ["vscode", "./client.js"],
    entryPoints: ["src/host/extension.ts"],
    plugins: [oneApi],
    supported: { "dynamic-import": false },
  }),
  // The language client is most of the code, so it is a file of its own that loads after activation.
  build({ ...shipped, platform: "node", external: ["vscode"], entryPoints: ["src/host/client.ts"] }),
  build({
    ...shipped,
    ...forView,
    entryPoints: [
      { in: "src/view/main.ts", out: "view" },
      { in: "src/view/style/index.css", out: "view" },
    ],
  }),
  build({ ...common, platform: "node", external: ["vscode"], outdir: "out", entryPoints: ["test/servers.ts"] }),
  build({
    ...common,
    platform: "node",
    packages: "external",
    outdir: "out",
    sourcemap: "inline",
    entryPoints: ["test/unit.ts", "test/e2e.ts", "test/bench.ts", "test/agent.ts"],
  }),
]);
