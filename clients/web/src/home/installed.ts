// The page's side of its service worker, which shows notifications and has the page while the server is out of reach.

import type { Server } from "../server";

interface Policy {
  createScriptURL(url: string): string;
}
declare const trustedTypes: { createPolicy(name: string, rules: Policy): Policy } | undefined;

const files = ["/", "/page.js", "/page.css"];
const cacheName = "page";

/** Some browsers have no worker in a private window. The page does without. */
export async function install(server: Server): Promise<void> {
  if (!("serviceWorker" in navigator)) return;
  let running = versionOfCopy().catch(() => ""); // The browser may block storage.
  // After an upgrade, a page that was left open or came from the copy loads again.
  const renewCopy = async (): Promise<void> => {
    const before = await running;
    await (await caches.open(cacheName)).addAll(files);
    running = versionOfCopy();
    if (before && before !== (await running)) location.reload();
  };
  // Only a server that has proved itself fills the cache, and not whatever has the port while the page is off.
  server.connected.on(() => void renewCopy().catch(console.warn));
  server.changed.on((state) => state === "revoked" && void caches.delete(cacheName));
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => (location.hash = data);

  const rules = { createScriptURL: () => "/worker.js" };
  const policy = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("worker", rules);
  await navigator.serviceWorker.register(policy.createScriptURL(""));
}

async function versionOfCopy(): Promise<string> {
  const kept = await Promise.all(files.map((file) => caches.match(file, { cacheName, ignoreVary: true })));
  return kept.map((response) => response?.headers.get("ETag") ?? "").join("");
}
