// These come last, because they leave the server without its model.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { daemonPid, eventually, exists, fromBed, lastHeard, root, run, script, settle, write } from "../bed";
import { type Cases, configure, type Workbench } from "../workbench";

const { OPENAI_BASE_URL: address = "", OPENAI_API_KEY: key = "" } = process.env;
const lab = `[providers.lab]\nbase_url = "${address}"\nmodels = [{ id = "scripted" }]\n`;
const keys = join(root, "data/agentls/keys");

/** Has the window use a server that finds no model, with more variables. */
async function withoutModel(code: Workbench, name: string, variables: string): Promise<void> {
  const unset = "unset AGENTLS_MODEL OPENAI_API_KEY OPENAI_BASE_URL";
  write(`../${name}`, `#!/bin/sh\n${unset}\n${variables} exec "${fromBed("AGENTLS")}" "$@"\n`);
  chmodSync(join(root, name), 0o700);
  configure({ "agentls.path": join(root, name) });
  await eventually(() => run("grep", "-rqF", `Starting ${join(root, name)}`, join(root, "vscode/logs")));
  await code.shows(".dock .banner", "No model is set");
}

/** Runs a real keyring, on a bus of the bed's own on which nothing starts by itself. */
async function withKeyring(body: (variable: string) => Promise<void>): Promise<void> {
  const bus = `unix:path=${join(root, "bus")}`;
  const policy = '<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>';
  write("../bus.conf", `<busconfig><listen>${bus}</listen>${policy}</busconfig>`);
  const variable = `DBUS_SESSION_BUS_ADDRESS=${bus}`;
  const started = [spawn(fromBed("DBUS"), ["--nofork", "--config-file", join(root, "bus.conf")])];
  try {
    await eventually(() => assert.ok(exists("../bus")));
    const keyring = spawn("env", [variable, fromBed("KEYRING"), "--foreground", "--unlock", "--components=secrets"]);
    started.push(keyring);
    keyring.stdin.end("a password");
    // Until the keyring is on the bus, this fails for another cause.
    await eventually(() => assert.rejects(run("env", variable, "agentls", "auth", "logout", "gemini"), /has no key/));
    await body(variable);
  } finally {
    for (const program of started) program.kill();
  }
}

async function enterKey(code: Workbench): Promise<void> {
  await code.press("Set Up…");
  await code.pick("lab at 127.0.0.1");
  await code.answer("Paste the API key", key);
}

export const setupCases: Cases = {
  async "the first run offers the models that it finds"(code) {
    settle(`${lab}api_key_env = "LAB_KEY"\n`);
    await withoutModel(code, "keyed", `LAB_KEY=${key}`);
    assert.doesNotMatch((await code.chat.locator(".dock .banner").textContent()) ?? "", /--model/);
    await code.press("Model: no model");
    await code.pick("lab/scripted");
    await code.chat.locator(".dock .banner").waitFor({ state: "detached" });
    await code.send("hello");
    await code.shows(".assistant", "Done.");
  },

  async "without a keyring, set-up offers a file, and then runs the prompt that waited"(code) {
    settle(lab);
    await withoutModel(code, "keyless", "");
    await code.send("sent too early");
    await code.shows(".notice", "No model is set");
    await enterKey(code);
    await code.dialog(keys).waitFor();
    await code.screenshot("key file");
    assert.ok(!exists(keys));
    await code.confirm(keys, "Keep It in the File");
    await code.shows(".assistant", "Done.");
    await code.shows(".notice", `Saved the key in ${keys}`);
    assert.match(lastHeard().Text, /sent too early$/);
    assert.deepEqual(
      readdirSync(keys).map((name) => statSync(join(keys, name)).mode & 0o777),
      [0o600],
    );
    await code.screenshot("set up");

    await code.command("agentls: Set Up a Model");
    await code.pick("remove the key");
    await code.shows(".notice", `Removed ${keys}`);
    assert.deepEqual(readdirSync(keys), []);
  },

  async "set-up keeps a key in a real keyring"(code) {
    settle(lab);
    script({ text: "Let in." });
    await withKeyring(async (variable) => {
      await withoutModel(code, "desktop", variable);
      // The daemon asks on the bus of the client that starts it.
      const before = await daemonPid();
      process.kill(before, "SIGKILL");
      await eventually(async () => assert.notEqual(await daemonPid(), before));
      await code.send("sent too early");
      await code.shows(".notice", "No model is set");
      await enterKey(code);
      await code.shows(".assistant", "Let in.");
      await code.shows(".notice", "Saved the key in the system keyring");
      // Beside our folders lies code-server's own log, which has had the environment at the level Trace.
      await assert.rejects(run("grep", "-rqF", key, join(root, "data/agentls"), join(root, "config/agentls")), { code: 1 });
    });
  },
};
