import type { Approval, Change, Item, Snapshot, Update } from "../protocol";
import { canWait, maxDiffTabs } from "../shared/messages";
import { reduce } from "../shared/reducer";
import { strandedBetween } from "../shared/stranded";
import { Cards } from "./cards";
import { Composer } from "./composer";
import { Dock } from "./dock";
import { h } from "./dom";
import { act, errorLine, kept, listen } from "./host";
import { Pacer } from "./pacer";
import { Transcript } from "./transcript";

const transcript = new Transcript();
const composer = new Composer(transcript.follow.bind(transcript));
const pacer = new Pacer(draw);
const cards = new Cards(composer.focus.bind(composer), pacer.drawBetweenKeys.bind(pacer));
const dock = new Dock(composer, cards);
/** A screen reader is told of whole replies, and not of each piece. */
const announcer = h("div", { className: "unseen", ariaLive: "polite" });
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
      if (kept.get().sessionId !== state.session.id) kept.set({ sessionId: state.session.id, folds: {} });
      composer.toolbar.folder = message.folder;
      composer.attach(state, message.draftSeq, message.keepDraft);
      transcript.follow();
      break;
    case "update":
      if (!state) return;
      update(state, message.update);
      break;
    case "fault":
      dock.showFault(message.fault);
      // Opening a folder starts the window anew, which would lose what is typed.
      composer.element.hidden = !state && message.fault?.remedies[0] === "workbench.action.files.openFolder";
      return;
    case "elsewhere":
      composer.toolbar.showElsewhere(message.waiting);
      return;
    case "keys":
      cards.keyed = message.approvalId;
      break;
    case "compose":
      composer.add(message.prompts, message.attachments);
      composer.focus();
      return;
  }
  if (canWait(message)) pacer.drawBetweenKeys();
  else pacer.drawSoon();
});

function update(state: Snapshot, { changes, ...rest }: Update): void {
  for (const change of changes) {
    const arrivals = arrivalsIn(change, state);
    rescue(state, change);
    reduce(state, { ...rest, changes: [change] });
    composer.receive(change);
    if (change.item) announce(change.item);
    for (const approval of arrivals) present(state.session.id, approval);
  }
}

/**
 * Moves to the composer what a change would take off the screen. After a crash the server does so too,
 * but with the draft that it had saved last, and the composer's is the later one.
 */
function rescue(state: Snapshot, { type, approvalId = "", snapshot }: Change): void {
  if (snapshot) {
    const { prompts, attachments } = strandedBetween(state, snapshot, (id) => cards.remove(id));
    composer.add(prompts, attachments);
  } else if (type === "approvalClosed") {
    const note = cards.remove(approvalId);
    // The server may have the note, though its answer is still on the way.
    const stored = state.approvals.find(({ id }) => id === approvalId)?.review?.note;
    if (note && note !== stored) composer.add([note]);
  }
}

/** Returns the approvals that a change brings. Those that opened while the connection was down come in a snapshot. */
function arrivalsIn({ approval, snapshot }: Change, before: Snapshot): Approval[] {
  if (approval) return [approval];
  return snapshot?.approvals.filter(({ id }) => !before.approvals.some((known) => known.id === id)) ?? [];
}

function announce({ kind, status, text }: Item): void {
  if ((kind === "assistant" || kind === "notice") && status !== "running") announcer.textContent = text.slice(0, 2000);
}

function present(sessionId: string, { id: approvalId, title, diffs }: Approval): void {
  announcer.textContent = `Waiting for you: ${title}`;
  // An editor that opened while the person types in another would take their keys.
  if (diffs && diffs.length <= maxDiffTabs && document.hasFocus()) act("review", { sessionId, approvalId });
}

function draw(): void {
  if (!state) return;
  transcript.draw(state);
  dock.draw(state);
  cards.draw(state);
  composer.draw(state.session);
  if (document.body.dataset.session !== state.session.id) document.body.dataset.session = state.session.id;
  transcript.keepUp();
}
