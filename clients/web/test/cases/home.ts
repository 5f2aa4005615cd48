import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { exists, inRepository, read, root, run, scriptFor, settle, use, write } from "../../../vscode/test/bed";
import { type Case, desktop } from "../device";
import { sessionAfter, stopTasks } from "../sessions";

export function row(page: Page, list: string, text: string): Locator {
  return page.getByRole("list", { name: list }).getByRole("listitem").filter({ hasText: text });
}

export function press(within: Page | Locator, name: string | RegExp): Promise<void> {
  return within.getByRole("button", { name }).click();
}

async function back(page: Page): Promise<void> {
  await page.getByRole("link", { name: "Back" }).click();
}

async function confirm(page: Page, text: string, answer: string): Promise<void> {
  await press(page.getByRole("dialog").filter({ hasText: text }), new RegExp(`^${answer}$`));
}

export const homeCases: Record<string, Case> = {
  async "tasks are counted, answered, stopped, dismissed and landed from the first screen"(device) {
    await stopTasks();
    const phone = await device();
    const { page } = phone;
    write("nest.txt", "base\n");
    await inRepository(async () => {
      await phone.open(await sessionAfter("the starter"));
      scriptFor("one bird", use("edit", { path: "nest.txt", old: "base", new: "one" }));
      scriptFor("two birds", use("task", { title: "Part", prompt: "the helper's part" }));
      scriptFor("helper's part", use("shell", { command: "sleep 600" }));
      scriptFor("doomed", { status: 404, text: "No such model" });
      await phone.send("&doomed");
      await phone.send("&one bird");
      await phone.send("&two birds <img src=x>");
      await press(page, "2 waiting elsewhere");
      await phone.titled("(2) agentls");
      await row(page, "Failed", "No such model").waitFor();
      await phone.screenshot("first screen");

      // A subagent's question is its parent's.
      await row(page, "Waiting", "<img src=x>").getByText("sleep 600").tap();
      await press(page.locator(".approval"), /^Allow$/);
      await page.getByText("1 waiting elsewhere").waitFor();
      await back(page);
      await press(row(page, "Running", "two birds"), "Stop");
      await confirm(page, "two birds", "Stop");
      await row(page, "Sessions", "two birds").waitFor();
      await press(row(page, "Failed", "doomed"), "Dismiss");
      await row(page, "Sessions", "doomed").waitFor();

      await row(page, "Waiting", "one bird").getByRole("link").tap();
      await press(page.locator(".approval"), /^Allow$/);
      await back(page);
      const ready = row(page, "Ready to land", "one bird");
      await ready.getByText("+1 −1 in 1 file").waitFor();
      await press(ready, "Changes");
      await page.locator("ins", { hasText: "one" }).waitFor();
      await page.goBack();
      write("nest.txt", "mine\n");
      await ready.getByRole("button", { name: "Land" }).dblclick();
      await phone.screenshot("landing");
      await confirm(page, "will be applied", "Land");
      const conflict = page.locator(".approval", { hasText: "conflicts with your changes in nest.txt" });
      await conflict.getByRole("button").last().click();
      await conflict.waitFor({ state: "detached" });
      assert.equal(read("nest.txt"), "mine\n");

      write("nest.txt", "base\n");
      await back(page);
      await press(ready, "Land");
      await confirm(page, "will be applied", "Land");
      await row(page, "Sessions", "one bird").waitFor();
      assert.equal(read("nest.txt"), "one\n");
    });
  },

  async "a session starts in a known folder, with an agent and in a worktree"(device) {
    const [other, gone] = [join(root, "other place"), join(root, "gone")];
    for (const folder of [other, gone, join(root, "data/agentls-worktrees/copy")]) {
      mkdirSync(folder, { recursive: true });
      await run("sh", "-c", 'cd "$0" && agentls run "marmalade in $0"', folder);
    }
    rmSync(gone, { recursive: true });
    const desk = await device(desktop);
    const { page } = desk;
    await page.getByRole("searchbox").fill("marmalade gone");
    await row(page, "Sessions", "other place").waitFor({ state: "detached" });
    await row(page, "Sessions", "marmalade").waitFor();
    await page.getByRole("searchbox").fill("");

    settle('[agents.mine]\ncommand = ["cat"]\n');
    await press(page, "New Session");
    const folder = page.getByLabel("Folder");
    await folder.selectOption(other);
    assert.deepEqual(await folder.getByRole("option").allTextContents(), [`other place (${root})`, `work (${root})`]);
    await page.getByLabel("In a worktree").check();
    await press(page.getByRole("dialog"), "Start");
    await page.getByRole("dialog").getByText("a worktree needs a git repository").waitFor();
    await desk.screenshot("new session");
    await inRepository(async () => {
      await folder.selectOption(join(root, "work"));
      await page.getByRole("combobox", { name: "Agent" }).selectOption("custom:mine");
      await page.getByRole("button", { name: "Start" }).dblclick();
      await page.getByText("worktree", { exact: true }).waitFor();

      await press(page, "Agent: custom:mine");
      await desk.screenshot("picker");
      await page.keyboard.type("nat\n");
      await page.getByRole("button", { name: "Agent: native" }).waitFor();
      await desk.send("/mode");
      await press(page.getByRole("dialog"), /^plan/);
      await page.getByRole("button", { name: "Mode: plan" }).waitFor();
    });
  },

  async "a folder's settings are trusted on a sheet"(device) {
    const phone = await device();
    write(".agentls/config.toml", 'notify.command = "true"\n');
    try {
      await phone.open(await sessionAfter("hello"));
      const warning = phone.page.locator(".banner.warning");
      await warning.getByRole("button").first().tap();
      await confirm(phone.page, "config.toml", "Trust them as they are now");
      await warning.waitFor({ state: "detached" });
    } finally {
      rmSync(join(root, "work", ".agentls"), { recursive: true });
    }
  },

  async "attempts are compared, and one lands"(device) {
    const phone = await device();
    const { page } = phone;
    settle('try.check = "echo looked; test -e egg.txt"\npermissions.allow = ["shell(echo *)", "shell(test *)"]\n');
    await inRepository(async () => {
      await phone.open(await sessionAfter("the starter"));
      scriptFor("lay an egg", use("write", { path: "egg.txt", content: "egg\n" }));
      await phone.send("/try native,native lay an egg");
      const second = row(page, "Agents", "native (2)");
      await page.getByText("check passed").nth(1).waitFor();
      await phone.screenshot("attempts");
      await press(second, /^Check/);
      await confirm(page, "looked", "Close");
      await press(second, "Land");
      await confirm(page, "native (2)", "Land");
      await press(page.locator(".approval"), /^Discard/);
      await page.locator(".approval").waitFor({ state: "detached" });
      assert.ok(exists("egg.txt"));
    });
  },
};
