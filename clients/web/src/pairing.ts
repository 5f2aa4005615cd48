import { messageOf } from "../../vscode/src/shared/messages";
import { fill, h } from "../../vscode/src/view/dom";
import { report } from "../../vscode/src/view/host";
import { canStore, deviceKey, knownDevice, pair, voidLink } from "./device";
import type { Server, State } from "./server";
import { type Closed, openSocket } from "./socket";

const headings: Partial<Record<State, string>> = {
  unpaired: "This browser is not paired",
  unknown: "agentls no longer knows this browser",
  revoked: "This device was revoked",
};

/** Turns a link into a credential, and takes the place of all screens while there is none that counts. */
export class Pairing {
  private readonly heading = h("h1", { tabIndex: -1 });
  private readonly problem = h("div", { className: "banner error", role: "alert" });
  private readonly field = h("input", {
    type: "text",
    ariaLabel: "Link",
    placeholder: "Paste the link",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  private readonly page = h(
    "div",
    { className: "page" },
    this.heading,
    this.problem,
    h("p", {}, "Run ", h("code", {}, "agentls web"), " on your computer. Scan its code, or paste its link here."),
    h("form", { className: "row" }, this.field, h("button", { className: "primary" }, "Pair")),
  );
  private readonly element = h("main", { className: "pairing" }, this.page);
  private busy = false;

  constructor(private readonly server: Server) {}

  /** It must come before anything else reads the address. */
  start(): void {
    const link = takeLink();
    if (!isSecureContext) {
      this.refuse("This address is not secure", "Open the page over HTTPS, or as localhost.");
    } else if (!canStore()) {
      this.refuse("This browser blocks storage", "Allow cookies and site data here, and open the link again.");
    } else {
      this.listen();
      // The screens listen to the server first.
      queueMicrotask(() => (link === undefined ? this.server.wake() : void this.use(link)));
    }
  }

  private listen(): void {
    this.server.changed.on((state) => this.follow(state));
    this.page.onsubmit = (event) => {
      event.preventDefault();
      void this.use(this.field.value);
    };
    window.addEventListener("hashchange", () => {
      const link = takeLink();
      if (link !== undefined) void this.use(link);
    });
    window.addEventListener("storage", ({ key, newValue }) => {
      if (key === null)
        this.server.revoke(); // Another tab was told so.
      else if (key === deviceKey && newValue) this.resume();
    });
  }

  private follow(state: State): void {
    const heading = headings[state];
    if (state === "revoked") {
      localStorage.clear();
      history.replaceState(null, "", "/");
      document.title = "agentls";
      document.body.replaceChildren();
    }
    if (heading) this.show(heading);
    else this.element.remove();
  }

  private async use(text: string): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.field.value = "";
    fill(this.problem);
    try {
      const link = /agentls_link_\w+/.exec(text)?.[0];
      if (!link) throw new Error("That is not a whole link of agentls.");
      if (await isPaired()) voidLink(link);
      else await pair(link);
    } catch (error) {
      if (this.server.state === "online") report(error);
      else fill(this.problem, messageOf(error));
      if (this.server.state === "revoked") return;
    } finally {
      this.busy = false;
    }
    this.resume();
  }

  private resume(): void {
    if (this.server.state === "revoked")
      location.reload(); // Its screens are gone.
    else this.server.wake();
  }

  private refuse(heading: string, advice: string): void {
    fill(this.page, this.heading, h("p", {}, advice));
    this.show(heading);
  }

  private show(heading: string): void {
    this.heading.textContent = heading;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    if (this.element.isConnected) return; // The person may be typing in its field.
    document.body.prepend(this.element);
    this.heading.focus();
  }
}

/** Takes a link's secret out of the address and the tab's history. */
function takeLink(): string | undefined {
  const link = /^#link=(.*)/.exec(location.hash)?.[1];
  if (link !== undefined) history.replaceState(null, "", "/");
  return link;
}

/** A browser whose credential counts keeps it. Otherwise each link would add a device to the list. */
async function isPaired(): Promise<boolean> {
  const device = knownDevice();
  if (!device) return false;
  try {
    (await openSocket(device)).socket.close();
    return true;
  } catch (error) {
    const { ending } = error as Closed;
    if (ending === "unknown" || ending === "revoked") return false;
    throw new Error("agentls does not answer at this address.", { cause: error });
  }
}
