// The service worker. It serves the page's copy while the server is out of reach, and follows a notification's tap.

declare const self: ServiceWorkerGlobalScope;

/** A machine that is asleep refuses nothing: a request to it just hangs. */
const patienceMs = 4000;

/** The latest page came from the copy, so its script and its style do too. */
let fromCopy = false;

self.addEventListener("install", () => void self.skipWaiting());

self.addEventListener("fetch", (event) => {
  const { destination } = event.request;
  if (destination === "document") event.respondWith(page(event.request));
  else if (fromCopy && (destination === "script" || destination === "style")) event.respondWith(part(event.request));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show((event.notification.data as { address: string }).address));
});

async function page(request: Request): Promise<Response> {
  const asked = fetch(request);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, patienceMs));
  const answer = await Promise.race([asked, late]).catch(() => undefined);
  // A proxy answers for a server that is down.
  const copy = answer && answer.status < 500 ? undefined : await copyOf(request);
  fromCopy = copy !== undefined;
  return copy ?? asked;
}

async function part(request: Request): Promise<Response> {
  return (await copyOf(request)) ?? fetch(request);
}

function copyOf(request: Request): Promise<Response | undefined> {
  return caches.match(request, { ignoreSearch: true, ignoreVary: true });
}

async function show(address: string): Promise<void> {
  const [open] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  open?.postMessage(address);
  await (open ? open.focus() : self.clients.openWindow(`/${address}`));
}

export {};
