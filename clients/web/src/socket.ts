// Opening the socket. Another program may have the port while the page is off, so the server proves itself first.

import type { Device } from "./device";

export interface Opened {
  socket: WebSocket;
  /** A sentence that says whose environment the page's turns use. */
  environment: string;
}

export class Closed extends Error {
  constructor(readonly code: number) {
    super("The connection to agentls was lost.");
  }
}

export async function openSocket({ deviceId, credential }: Device): Promise<Opened> {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
  await next(socket, "open");
  const challenge = crypto.randomUUID();
  const { proof } = await ask<{ proof: string }>(socket, { deviceId, challenge });
  if (proof !== (await proofOf(credential, challenge))) {
    socket.close();
    throw new Error("Another program answers at this address.");
  }
  return { socket, ...(await ask<{ environment: string }>(socket, { credential })) };
}

async function ask<Answer>(socket: WebSocket, question: object): Promise<Answer> {
  socket.send(JSON.stringify(question));
  return JSON.parse((await next(socket, "message")).data as string) as Answer;
}

function next<K extends "open" | "message">(socket: WebSocket, type: K): Promise<WebSocketEventMap[K]> {
  return new Promise((resolve, reject) => {
    socket.addEventListener(type, resolve, { once: true });
    socket.onclose = ({ code }) => reject(new Closed(code));
  });
}

async function proofOf(credential: string, challenge: string): Promise<string> {
  const { subtle } = crypto;
  const utf8 = new TextEncoder();
  const hash = await subtle.digest("SHA-256", utf8.encode(credential));
  const key = await subtle.importKey("raw", hash, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const proof = new Uint8Array(await subtle.sign("HMAC", key, utf8.encode(challenge)));
  return Array.from(proof, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
