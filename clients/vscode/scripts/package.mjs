// Packs what build.mjs made into a .vsix, with the server inside.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import process from "node:process";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

const {
  values: { target, binary, notices, version, out },
} = parseArgs({
  options: {
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    binary: { type: "string" },
    notices: { type: "string" },
    version: { type: "string" },
    out: { type: "string" },
  },
});

const [system, processor] = target.split("-");
const GOOS = { linux: "linux", alpine: "linux", darwin: "darwin", win32: "windows" }[system];
const GOARCH = { x64: "amd64", arm64: "arm64" }[processor];
if (!GOOS || !GOARCH) {
  process.stderr.write(`Unknown target ${target}: give linux, alpine, darwin or win32, then -x64 or -arm64.\n`);
  process.exit(2);
}

rmSync("bin", { recursive: true, force: true });
mkdirSync("bin");
const bundled = GOOS === "windows" ? "bin/agentls.exe" : "bin/agentls";
if (binary) {
  copyFileSync(binary, bundled);
} else {
  const env = { ...process.env, CGO_ENABLED: "0", GOOS, GOARCH };
  execFileSync("go", ["build", "-ldflags=-s -w", "-o", bundled, "agentls/cmd/agentls"], { env, stdio: "inherit" });
}
copyFileSync("../../LICENSE", "bin/LICENSE");
if (notices) copyFileSync(notices, "bin/NOTICES");

await createVSIX({
  target,
  version,
  packagePath: out,
  updatePackageJson: false,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
