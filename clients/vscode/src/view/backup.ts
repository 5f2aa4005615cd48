import { typingMs } from "../shared/messages";
import { textsOf, type Unshared } from "../shared/unshared";
import { kept } from "./host";

/** Has the host keep what the server lacks of a session. It forgets the session once there is nothing. */
export function keepUnshared(sessionId: string, unshared?: Unshared): void {
  const { [sessionId]: before, ...others } = kept.get().unshared ?? {};
  const matters = unshared && (unshared.content ?? textsOf(unshared).length > 0);
  if (matters) kept.set({ unshared: { ...others, [sessionId]: unshared } });
  else if (before) kept.set({ unshared: others });
}

/** Makes what is typed in the composer outlast the view. A composer without a session has an empty id. */
export class Backup {
  private timer?: number;

  constructor(
    private readonly present: () => [sessionId: string, Unshared],
    private readonly saved: (unshared: Unshared) => void,
  ) {
    // A phone ends a hidden tab without warning, and runs no timer before it.
    document.addEventListener("visibilitychange", () => this.save());
    window.addEventListener("pagehide", () => this.save());
  }

  /** Returns the texts that VS Code's last view left. */
  restore(): string[] {
    const aside = Object.values(kept.get().unshared ?? {}).flatMap(textsOf);
    if (aside.length > 0) kept.set({ unshared: { "": { prompts: [], aside } } });
    return aside;
  }

  /** Only an answer puts the saving off, and no key. So little is written while the server keeps up. */
  saveSoon(): void {
    this.timer ??= window.setTimeout(() => this.save(), typingMs);
  }

  /** What is kept must not come back once the server has it. */
  update(): void {
    this.cancel();
    if (kept.get().unshared?.[this.present()[0]]) this.save();
    else this.saveSoon();
  }

  save(): void {
    this.cancel();
    const [sessionId, unshared] = this.present();
    keepUnshared(sessionId, unshared);
    this.saved(unshared);
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
