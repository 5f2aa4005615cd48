import { call } from "./host";

/** A walk through earlier prompts, which starts from what was typed and can return to it. */
export class History {
  private readonly entries: Promise<string[]>;
  private index = 0;

  constructor(sessionId: string, typed: string) {
    this.entries = call("chat/history", { sessionId }).then(({ prompts }) => [typed, ...prompts]);
  }

  /** Goes back (1) or forward (-1). At either end it returns nothing. */
  async step(by: number): Promise<string | undefined> {
    const entry = (await this.entries)[this.index + by];
    if (entry !== undefined) this.index += by;
    return entry;
  }
}
