// The view in VS Code, whose host is the extension.

import type { FromView, ToView } from "../shared/messages";
import { Chat } from "./chat";
import { act, type Kept, useHost } from "./host";

type Answer = Extract<ToView, { type: "answer" }>;

const api = acquireVsCodeApi<Kept>();
const waiting = new Map<number, (answer: Answer) => void>();
let lastId = 0;

useHost({
  editor: true,
  async call(method, params) {
    const id = ++lastId;
    const { result, error } = await new Promise<Answer>((resolve) => {
      waiting.set(id, resolve);
      api.postMessage({ id, method, params } satisfies FromView<typeof method>);
    });
    if (error !== undefined) throw new Error(error);
    return result;
  },
  recall: () => api.getState(),
  keep: (kept) => void api.setState(kept),
});

const chat = new Chat();
document.body.append(chat.element);

window.addEventListener("focus", () => {
  if (document.activeElement === document.body) chat.composer.focus();
  act("focused", true);
});
window.addEventListener("blur", () => act("focused", false));
window.addEventListener("message", ({ data }: MessageEvent<ToView[]>) => {
  for (const message of data) {
    if (message.type === "answer") {
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    } else {
      chat.receive(message);
    }
  }
});
act("ready", null);
