import type { Approval, Change, Snapshot, Update } from "../protocol";
import { type Attached, canWait, maxDiffTabs, type News } from "../shared/messages";
import { reduce } from "../shared/reducer";
import { strandedBetween } from "../shared/stranded";
import { Announcer } from "./announcer";
import { Cards } from "./cards";
import { Composer } from "./composer";
import { Dock } from "./dock";
import { h } from "./dom";
import { act, errorLine, kept } from "./host";
import { Pacer } from "./pacer";
import { Transcript } from "./transcript";

/** The whole view of one session. */
export class Chat {
  private readonly transcript = new Transcript();
  readonly composer: Composer = new Composer(() => this.transcript.follow(), {
    unpublished: () => this.cards.unpublishedNotes,
    restore: (approvalId, note) => this.cards.restoreNote(approvalId, note),
  });
  private readonly pacer = new Pacer(() => this.draw());
  private readonly cards = new Cards(
    () => this.composer.focus(),
    () => {
      this.pacer.drawBetweenKeys();
      this.composer.backup.update(); // The server may have confirmed a note.
    },
    () => this.composer.backup.saveSoon(),
  );
  readonly dock = new Dock(this.composer, this.cards);
  private readonly announcer = new Announcer();
  readonly element = h(
    "div",
    { className: "chat" },
    this.transcript.element,
    this.dock.element,
    errorLine,
    this.composer.element,
    this.announcer.element,
  );
  private state?: Snapshot;

  receive(news: News): void {
    const { composer, state } = this;
    switch (news.type) {
      case "attached":
        this.attach(news);
        break;
      case "update":
        if (!state) return;
        this.update(state, news.update);
        break;
      case "fault":
        this.dock.showFault(news.fault);
        // Opening a folder starts the window anew, which would lose what is typed.
        composer.element.hidden = !state && news.fault?.remedies[0] === "workbench.action.files.openFolder";
        return;
      case "elsewhere":
        composer.toolbar.showElsewhere(news.waiting);
        return;
      case "keys":
        this.cards.keyed = news.approvalId;
        break;
      case "compose":
        composer.add(news.prompts, news.attachments);
        composer.focus();
        return;
    }
    if (canWait(news)) this.pacer.drawBetweenKeys();
    else this.pacer.drawSoon();
  }

  private attach(news: Attached): void {
    const { snapshot } = news;
    const { id } = snapshot.session;
    const before = this.state;
    this.state = snapshot;
    if (kept.get().sessionId !== id) kept.set({ sessionId: id, folds: {} });
    const closed = before?.approvals.filter((old) => !snapshot.approvals.some((open) => open.id === old.id)) ?? [];
    const notes = news.stays ? closed.map((approval) => this.unsentNote(approval)) : [];
    this.composer.toolbar.folder = news.folder;
    this.cards.draw(snapshot); // The composer may have kept their notes.
    this.composer.attach(news, notes.filter(Boolean));
    if (before?.session.id === id) return;
    this.transcript.follow();
    this.announcer.clear();
  }

  /** Takes a card away, and returns its note unless the server has that, whose answer may still be on the way. */
  private unsentNote({ id, review }: Pick<Approval, "id" | "review">): string {
    const note = this.cards.remove(id);
    return note === review?.note ? "" : note;
  }

  private update(state: Snapshot, { changes, ...rest }: Update): void {
    for (const change of changes) {
      const arrivals = arrivalsIn(change, state);
      this.rescue(state, change);
      reduce(state, { ...rest, changes: [change] });
      this.composer.receive(change.keepAttachments ? { ...change, draft: state.draft } : change);
      if (change.item) this.announcer.tell(change.item);
      for (const approval of arrivals) this.present(state.session.id, approval);
    }
  }

  /**
   * Moves to the composer what a change would take off the screen. After a crash the server does so too,
   * but with the draft that it had saved last, and the composer's is the later one.
   */
  private rescue(state: Snapshot, { type, approvalId = "", snapshot }: Change): void {
    if (snapshot) {
      const { prompts, attachments } = strandedBetween(state, snapshot, (id) => this.cards.remove(id));
      this.composer.add(prompts, attachments);
    } else if (type === "approvalClosed") {
      const note = this.unsentNote(state.approvals.find(({ id }) => id === approvalId) ?? { id: approvalId });
      if (note) this.composer.add([note]);
    }
  }

  private present(sessionId: string, { id: approvalId, title, diffs }: Approval): void {
    this.announcer.say(`Waiting for you: ${title}`);
    // An editor that opened while the person types in another would take their keys.
    if (diffs && diffs.length <= maxDiffTabs && document.hasFocus()) act("review", { sessionId, approvalId });
  }

  private draw(): void {
    const { state, element } = this;
    if (!state) return;
    this.transcript.draw(state);
    this.dock.draw(state);
    this.cards.draw(state);
    this.composer.draw(state.session);
    if (element.dataset.session !== state.session.id) element.dataset.session = state.session.id;
    this.transcript.keepUp();
  }
}

/** Returns the approvals that a change brings. Those that opened while the connection was down come in a snapshot. */
function arrivalsIn({ approval, snapshot }: Change, before: Snapshot): Approval[] {
  if (approval) return [approval];
  return snapshot?.approvals.filter(({ id }) => !before.approvals.some((known) => known.id === id)) ?? [];
}
