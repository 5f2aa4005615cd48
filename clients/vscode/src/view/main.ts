import type { Change, Snapshot } from "../protocol";
import { reduce } from "../shared/reducer";
import { Composer } from "./composer";
import { Dock } from "./dock";
import { h } from "./dom";
import { act, errorLine, kept, listen } from "./host";
import { Transcript } from "./transcript";

/** While someone types, streamed text is drawn this seldom, which leaves most frames to the keys. */
const typingPauseMs = 150;

const transcript = new Transcript();
const composer = new Composer(transcript.follow.bind(transcript));
const dock = new Dock(composer);
/** A screen reader is told of whole replies, and not of each piece. */
const announcer = h("div", { className: "unseen", ariaLive: "polite" });
let state: Snapshot | undefined;
let frame: number | undefined;
let pause: number | undefined;
let typedAt = -Infinity;

document.body.append(transcript.element, dock.element, errorLine, composer.element, announcer);
window.addEventListener("input", () => (typedAt = performance.now()));
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) composer.focus();
  act("focused", true);
});
window.addEventListener("blur", () => act("focused", false));

listen((message) => {
  switch (message.type) {
    case "attached":
      state = message.snapshot;
      if (kept.get()?.sessionId !== state.session.id) kept.set({ sessionId: state.session.id, folds: {} });
      composer.attach(state, message.draftSeq, message.keepDraft);
      transcript.follow();
      break;
    case "update":
      if (!state) return;
      reduce(state, message.update);
      for (const change of message.update.changes) react(state.session.id, change);
      if (performance.now() - typedAt < typingPauseMs && message.update.changes.every(canWait)) {
        pause ??= window.setTimeout(drawSoon, typingPauseMs);
        return;
      }
      break;
    case "fault":
      dock.showFault(message.fault);
      return;
    case "compose":
      composer.add(message.prompts, message.attachments);
      composer.focus();
      return;
  }
  drawSoon();
});

function canWait({ type }: Change): boolean {
  return type === "append" || type === "draft";
}

function drawSoon(): void {
  clearTimeout(pause);
  pause = undefined;
  frame ??= requestAnimationFrame(draw);
}

function react(sessionId: string, change: Change): void {
  const { item, approval } = change;
  composer.receive(change);
  if (approval) announcer.textContent = `Waiting for you: ${approval.title}`;
  else if ((item?.kind === "assistant" || item?.kind === "notice") && item.status !== "running")
    announcer.textContent = item.text.slice(0, 2000);
  // An editor that opened while the person types in another would take their keys.
  if (approval?.diffs && document.hasFocus()) act("review", { sessionId, approvalId: approval.id });
}

function draw(): void {
  frame = undefined;
  if (!state) return;
  transcript.draw(state);
  dock.draw(state);
  composer.draw(state.session);
  if (document.body.dataset.session !== state.session.id) document.body.dataset.session = state.session.id;
}
