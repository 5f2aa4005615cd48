import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Approval, Attachment, ReviewChange, Snapshot, Update } from "../src/protocol";
import { stageFor } from "../src/shared/asking";
import { targetOf, targetOfCode } from "../src/shared/links";
import { carry, toBytes, toIndex } from "../src/shared/offsets";
import { noContent, Publisher } from "../src/shared/publisher";
import { reduce } from "../src/shared/reducer";
import { ReviewPublisher } from "../src/shared/review";
import { serially } from "../src/shared/serial";
import { resumed, type Unshared } from "../src/shared/unshared";

interface Step {
  do: string;
  text?: string;
  version?: number;
  attachments?: string[];
  force?: boolean;
  failed?: boolean;
  switchTo?: string;
  returns?: string;
  moves?: string[];
  prompts?: object[];
  own?: boolean;
  replaces?: boolean;
  sends?: object;
}

const vectors = JSON.parse(readFileSync("../testdata/vectors.json", "utf8")) as {
  reducer: { name: string; start: Snapshot; updates: Update[]; want: Snapshot }[];
  publisher: { name: string; version: number; steps: Step[] }[];
};
const images = ["image", "more"].map((data): Attachment => ({ kind: "image", data }));
assert.ok(vectors.reducer.length > 0 && vectors.publisher.length > 0);

for (const { name, start, updates, want } of vectors.reducer) {
  test(`reducer: ${name}`, () => {
    for (const update of updates) reduce(start, update);
    assert.deepEqual(start, want);
  });
}

for (const { name, version, steps } of vectors.publisher) {
  test(`publisher: ${name}`, () => {
    let seq = 0;
    const publisher = new Publisher(() => ++seq, version);
    for (const [i, step] of steps.entries()) {
      take(publisher, step);
      const prompts = [];
      for (let next = publisher.nextPrompt(); next; next = publisher.nextPrompt()) prompts.push({ ...next, force: undefined });
      assert.deepEqual(onWire(prompts), step.prompts ?? [], `step ${i}`);
      const sent = publisher.nextDraft();
      const names = sent?.attachments?.length ? sent.attachments.map(({ data }) => data) : undefined;
      assert.deepEqual(sent && onWire({ ...sent, cursor: undefined, attachments: names }), step.sends, `step ${i}`);
    }
  });
}

function onWire(value: object): unknown {
  return JSON.parse(JSON.stringify(value));
}

function take(publisher: Publisher, step: Step): void {
  const { do: action, text = "", version = 0, own = false, replaces } = step;
  const attachments = images.filter(({ data = "" }) => step.attachments?.includes(data));
  const draft = { ...noContent, text, version, attachments };
  if (action === "edit") publisher.edit(draft);
  else if (action === "flush") publisher.flush();
  else if (action === "wait") publisher.pauseOver();
  else if (action === "ack") publisher.acknowledged(version);
  else if (action === "fail") publisher.failed();
  else if (action === "submit") publisher.submit({ text, force: step.force });
  else if (action === "submitAnswered") {
    const sent = step.failed ? undefined : { itemId: "", switchTo: step.switchTo };
    assert.equal(publisher.answered(publisher.unsent[0] ?? assert.fail(), sent)?.text, step.returns);
  } else if (action === "release") publisher.release();
  else if (action === "handOver")
    assert.deepEqual(
      publisher.handOver().map((moved) => moved.text),
      step.moves,
    );
  else if (action === "receive") assert.equal(publisher.receive(draft, own), replaces);
  else if (action === "catchUp") assert.equal(publisher.catchUp() !== undefined, replaces);
  else if (action === "snapshot") assert.equal(publisher.resync(draft), replaces);
  else assert.fail(`unknown step ${action}`);
}

test("a review has one request in flight, and the latest state of each field follows", async () => {
  const sent: ReviewChange[] = [];
  const publisher: ReviewPublisher = new ReviewPublisher((change) => {
    if (sent.push(change) === 1) {
      for (const later of [{ note: "ab" }, { unticked: [1] }, { note: "abc" }]) void publisher.change(later);
    }
    return Promise.resolve();
  });
  await publisher.change({ note: "a" });
  assert.deepEqual(sent, [{ note: "a" }, { unticked: [1] }, { note: "abc" }]);
});

test("a review's refused text fails each flush until it is replaced, and refused ticks do not", async () => {
  const publisher = new ReviewPublisher(({ content }) => (content === "fits" ? Promise.resolve() : Promise.reject(new Error())));
  await assert.rejects(publisher.change({ unticked: [9] }));
  await publisher.flush();
  await assert.rejects(publisher.change({ content: "too large" }));
  await assert.rejects(publisher.flush());
  await publisher.change({ content: "fits" });
  await publisher.flush();
});

test("a link leads to the web or to a file", () => {
  assert.deepEqual(targetOf("HTTPS://example.com/a:1"), { url: "HTTPS://example.com/a:1" });
  assert.deepEqual(targetOf("main.go:12:3"), { path: "main.go", line: 12 });
  assert.deepEqual(targetOf("a b/main.go#L4-L9"), { path: "a b/main.go", line: 4 });
  assert.deepEqual(targetOf("docs/a.md#keys"), { path: "docs/a.md" });
  assert.deepEqual(targetOf("file:///src/a.go:2"), { path: "/src/a.go", line: 2 });
  assert.deepEqual(targetOf("C:\\src\\a.go:2"), { path: "C:\\src\\a.go", line: 2 });
  for (const href of [
    "command:workbench.action.quit",
    "JavaScript:alert(1)",
    "vscode://a.b/c",
    "data:text/html,x",
    "//host/share",
    "\\\\host\\share",
    "#top",
    "",
  ]) {
    assert.equal(targetOf(href), undefined, href);
  }
});

test("a code span is a link only when it names a file", () => {
  assert.deepEqual(targetOfCode("src/a.ts"), { path: "src/a.ts" });
  assert.deepEqual(targetOfCode("a.ts:3-5"), { path: "a.ts", line: 3 });
  for (const code of ["os.Exit", "net/http", "localhost:8080", "127.0.0.1:80", "cat a/b.txt"])
    assert.equal(targetOfCode(code), undefined, code);
});

test("offsets convert between UTF-8 and UTF-16", () => {
  assert.equal(toBytes("é😀x", 3), 6);
  assert.equal(toIndex("é😀x", 6), 3);
  assert.equal(toIndex("é😀x", 99), 4);
});

test("the caret stays beside its characters", () => {
  assert.equal(carry(2, "abcd", "abcdef"), 2);
  assert.equal(carry(2, "abcd", "xxabcd"), 4);
  assert.equal(carry(4, "abcd", "abcdef"), 6);
  assert.equal(carry(3, "abcd", ""), 0);
});

test("a task's approval is offered only where all of it shows", () => {
  const ask = (fields: Partial<Approval>) => stageFor({ id: "a", kind: "command", title: "Run", options: [], ...fields });
  const diff = (path: string) => ({ path, patch: "", added: 1, removed: 0 });
  assert.deepEqual(ask({ heading: "Run this?", command: "a\u202eb", reason: "Why" }), {
    on: "dialog",
    message: "Run this?",
    detail: "a‹U+202E›b\n\nWhy",
    answers: [],
  });
  const answers = ["a", "b"].map((letter) => ({ kind: "option" as const, label: letter.repeat(50) }));
  assert.equal(ask({ answers }).on, "picker");
  assert.equal(ask({ path: "a", diffs: [diff("a")] }).on, "editor");
  for (const fields of [
    { command: "x".repeat(1000) },
    { command: `true${"\n".repeat(50)}rm -r .` },
    { title: "x".repeat(1000) },
    { multiple: true },
    { answers, command: "ls" },
    { diffs: [diff("a")] },
    { path: "a", diffs: [diff("a"), diff("b")] },
    { path: "a", diffs: [diff("a")], reason: "This file is protected" },
  ]) {
    assert.equal(ask(fields).on, "card", JSON.stringify(fields));
  }
});

test("all who ask during a run share the next, also after a failure", async () => {
  let runs = 0;
  let later: Promise<void>[] = [];
  const run = serially(() => {
    if (++runs > 1) return Promise.resolve();
    later = [run(), run()];
    return Promise.reject(new Error());
  });
  await assert.rejects(run());
  await Promise.all(later);
  assert.equal(runs, 2);
});

test("a draft that two clients hold is sent once, and no text is dropped", () => {
  const photo: Attachment = { kind: "image", data: "x" };
  const typed = (text: string): Partial<Unshared> => ({ content: { ...noContent, text } });
  const sent = (text: string, more = {}): Partial<Unshared> => ({ prompts: [{ text, submittedAt: 0, ...more }] });
  /** The phone had published "go" before it lost the connection. The desk has sent and left something since. */
  const outcome = (phone: Partial<Unshared>, said: string[], text: string, attachments: Attachment[] = []): string => {
    const items = ["go", ...said].map((text, i) => ({ id: String(i), kind: "user", status: "done", text }) as const);
    const unshared = { prompts: [], version: 1, published: ["go"], lastItemId: "0", ...phone };
    const { prompts, content } = resumed({ draft: { text, cursor: 0, attachments, version: 2 }, items }, [unshared], 0);
    const ways = prompts.map(({ receiptOnly, force }) => (receiptOnly ? "return" : force ? "pass" : "send"));
    return [...ways, content.text + "+".repeat(content.attachments.length)].join();
  };
  assert.equal(outcome(typed("go"), ["go"], ""), "");
  assert.equal(outcome(typed("go"), [], ""), "go");
  assert.equal(outcome(typed("go on"), ["go"], ""), "go on");
  assert.equal(outcome({ ...typed("go on"), version: 2 }, [], "queued"), "queued\n\ngo on");
  assert.equal(outcome(typed("stop"), [], "go"), "stop");
  assert.equal(outcome(typed("go on"), [], "go", [photo]), "go on+");
  assert.equal(outcome(sent("go"), ["go"], "next"), "next");
  assert.equal(outcome(sent("go"), ["go slowly"], ""), "return,");
  assert.equal(outcome(sent("go", { attachments: [photo] }), ["go"], ""), "return,");
  assert.equal(outcome(sent("go on"), [], "go"), "send,go");
  assert.equal(outcome(sent("go on"), ["go"], ""), "pass,");
  assert.equal(outcome(sent("other"), ["go"], "next"), "pass,next");
  assert.equal(outcome(sent("other", { receiptOnly: true }), [], "go"), "return,go");
});
