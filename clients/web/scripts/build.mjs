// Builds the page into dist, which the binary embeds. With --check, it only says whether dist is up to date.

import { Buffer } from "node:buffer";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { build } from "esbuild";
import { forView } from "../../vscode/scripts/view.mjs";
import { licencesOf } from "./licences.mjs";

const { outputFiles, metafile } = await build({
  ...forView,
  bundle: true,
  minify: true,
  target: "es2023",
  legalComments: "none",
  logLevel: "warning",
  outdir: "dist",
  write: false,
  metafile: true,
  entryPoints: [
    { in: "src/main.ts", out: "page" },
    { in: "src/style/index.css", out: "page" },
    { in: "src/worker/worker.ts", out: "worker" },
  ],
});

const wanted = new Map([
  ...filesIn("static"),
  ...outputFiles.map(({ path, contents }) => [basename(path), Buffer.from(contents)]),
  ["licences.txt", Buffer.from(licencesOf(Object.keys(metafile.inputs)))],
]);

if (process.argv.includes("--check")) check();
else write();

function check() {
  const present = filesIn("dist");
  const same = (name) => wanted.has(name) && present.get(name)?.equals(wanted.get(name));
  const stale = [...new Set([...wanted.keys(), ...present.keys()])].filter((name) => !same(name));
  if (stale.length === 0) return;
  process.stderr.write(
    `clients/web/dist is not what the sources build (${stale.join(", ")}): run \`make generate\`.\n`,
  );
  process.exitCode = 1;
}

function write() {
  rmSync("dist", { recursive: true, force: true });
  mkdirSync("dist");
  for (const [name, content] of wanted) writeFileSync(join("dist", name), content);
}

/** Like Go's embedding, it leaves out hidden files such as .DS_Store. */
function filesIn(folder) {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  return new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
}
