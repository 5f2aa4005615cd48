/** Something that happens, and those who want to know. */
export class Signal<T = void> {
  private readonly listeners: ((value: T) => void)[] = [];
  private readonly waiting: ((value: T) => void)[] = [];

  on(listener: (value: T) => void): void {
    this.listeners.push(listener);
  }

  next(): Promise<T> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  fire(value: T): void {
    for (const listener of this.listeners) listener(value);
    for (const resolve of this.waiting.splice(0)) resolve(value);
  }
}
