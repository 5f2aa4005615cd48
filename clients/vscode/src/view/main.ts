import type { Change, Snapshot } from "../protocol";
import { canWait } from "../shared/messages";
import { reduce } from "../shared/reducer";
import { Composer } from "./composer";
import { Dock } from "./dock";
import { h } from "./dom";
import { act, errorLine, kept, listen } from "./host";
import { Pacer } from "./pacer";
import { Transcript } from "./transcript";

const transcript = new Transcript();
const composer = new Composer(transcript.follow.bind(transcript));
const dock = new Dock(composer);
/** A screen reader is told of whole replies, and not of each piece. */
const announcer = h("div", { className: "unseen", ariaLive: "polite" });
const pacer = new Pacer(draw);
let state: Snapshot | undefined;

document.body.append(transcript.element, dock.element, errorLine, composer.element, announcer);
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
      break;
    case "fault":
      dock.showFault(message.fault);
      return;
    case "compose":
      composer.add(message.prompts, message.attachments);
      composer.focus();
      return;
  }
  if (canWait(message)) pacer.drawBetweenKeys();
  else pacer.drawSoon();
});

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
  if (!state) return;
  transcript.draw(state);
  dock.draw(state);
  composer.draw(state.session);
  if (document.body.dataset.session !== state.session.id) document.body.dataset.session = state.session.id;
  transcript.keepUp();
}
