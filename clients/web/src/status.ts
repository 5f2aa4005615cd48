import { button, fill, h, span } from "../../vscode/src/view/dom";
import type { Server, State } from "./server";

const explanations: Partial<Record<State, string>> = {
  connecting: "Connecting…",
  offline: "Offline. What you type is kept.",
  off: "The page is turned off. Run “agentls web” on your computer.",
  crowded: "This browser has too many tabs of agentls open.",
  impostor: "Another program answers at this address. Run “agentls web” on your computer.",
};

/** Returns the line above every screen that tells why there is no connection. */
export function connectionLine(server: Server): HTMLElement {
  const line = h("div", { className: "row connection", role: "status" });
  const retry = button("Try Now", "flat link", () => server.wake());
  const draw = (state: State): void => {
    const text = explanations[state];
    line.dataset.state = state;
    fill(line, text && span("grow", text), text && state !== "connecting" && retry);
  };
  draw(server.state);
  server.changed.on(draw);
  return line;
}
