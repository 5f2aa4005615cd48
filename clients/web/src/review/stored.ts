import { report } from "../../../vscode/src/view/host";
import { stored, storedKeys } from "../device";

/** Values of one kind that outlast the tab. Each has a key of its own, so that two tabs do not undo each other. */
export class Stored<Value> {
  private readonly prefix: string;

  constructor(kind: string) {
    this.prefix = `${kind} `;
  }

  get(id: string): Value | undefined {
    return stored(this.prefix + id) as Value | undefined;
  }

  all(): Value[] {
    return storedKeys(this.prefix).flatMap((key) => this.get(key.slice(this.prefix.length)) ?? []);
  }

  set(id: string, value: Value): void {
    try {
      localStorage.setItem(this.prefix + id, JSON.stringify(value));
    } catch {
      report("The browser's storage is full, so what you write here would not outlast a reload.");
    }
  }

  delete(id: string): void {
    localStorage.removeItem(this.prefix + id);
  }
}
