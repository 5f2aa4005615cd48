// Opening the socket. Another program may have the port while the page is off, so the server proves itself first.

import type { Device } from "./device";

export interface Opened {
  socket: WebSocket;
  /** A sentence that says whose environment the page's turns use. */
  environment: string;
}

/** Why a socket has ended, as far as the page acts on it. */
export type Ending = "offline" | "off" | "crowded" | "unknown" | "revoked" | "impostor";

const endings: Partial<Record<number, Ending>> = { 4401: "revoked", 4429: "crowded", 4503: "off" };
const handshakeMs = 15_000;

export class Closed extends Error {
  constructor(
    readonly ending: Ending,
    message = "The connection was lost before agentls answered. Look at what happened once it is back.",
  ) {
    super(message);
  }
}

export function endingOf({ code }: CloseEvent): Ending {
  return endings[code] ?? "offline";
}

/** It fails with Closed. */
export async function openSocket({ deviceId, credential }: Device, signal?: AbortSignal): Promise<Opened> {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
  let proved = false;
  let fail: (ending: Ending) => void = () => undefined;
  const failed = new Promise<never>((_, reject) => (fail = (ending) => reject(new Closed(ending))));
  const next = <K extends "open" | "message">(type: K): Promise<WebSocketEventMap[K]> =>
    Promise.race([failed, new Promise<WebSocketEventMap[K]>((take) => socket.addEventListener(type, take, once))]);
  const ask = async (question: object): Promise<Partial<Record<string, string>>> => {
    socket.send(JSON.stringify(question));
    return JSON.parse((await next("message")).data as string) as Record<string, string>;
  };
  // Any program can close with the code for revoked.
  socket.onclose = (event) => fail(endingOf(event) === "revoked" && !proved ? "unknown" : endingOf(event));
  signal?.addEventListener("abort", () => fail("offline"));
  const timer = setTimeout(() => fail("offline"), handshakeMs);
  try {
    const challenge = crypto.randomUUID();
    const [expected] = await Promise.all([proofOf(credential, challenge), next("open")]);
    proved = (await ask({ deviceId, challenge })).proof === expected;
    if (!proved) throw new Closed("impostor");
    const { environment = "" } = await ask({ credential });
    return { socket, environment };
  } catch (error) {
    socket.close();
    throw error instanceof Closed ? error : new Closed("impostor");
  } finally {
    clearTimeout(timer);
  }
}

const once = { once: true };

async function proofOf(credential: string, challenge: string): Promise<string> {
  const { subtle } = crypto;
  const utf8 = new TextEncoder();
  const hash = await subtle.digest("SHA-256", utf8.encode(credential));
  const key = await subtle.importKey("raw", hash, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const proof = new Uint8Array(await subtle.sign("HMAC", key, utf8.encode(challenge)));
  return Array.from(proof, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
