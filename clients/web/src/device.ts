// This browser's credential. Unlike a cookie, local storage is not shared with the host's other ports.

export interface Device {
  deviceId: string;
  credential: string;
}

export const deviceKey = "device";

/** Returns nothing for a value that is missing or damaged, and where storage is blocked. */
export function stored(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function storedKeys(prefix: string): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

export function canStore(): boolean {
  try {
    localStorage.setItem("test", "");
    localStorage.removeItem("test");
    return true;
  } catch {
    return knownDevice() !== undefined; // It is only full.
  }
}

export function knownDevice(): Device | undefined {
  const device = stored(deviceKey) as Partial<Device> | undefined;
  return device?.deviceId && device.credential ? (device as Device) : undefined;
}

/** Trades a link's secret for a credential. */
export async function pair(link: string): Promise<void> {
  const response = await post({ link });
  const answer = (await response?.json().catch(() => undefined)) as Partial<Device & { message: string }> | undefined;
  const { deviceId, credential, message = "agentls does not answer at this address." } = answer ?? {};
  if (!deviceId || !credential) throw new Error(message);
  localStorage.setItem(deviceKey, JSON.stringify({ deviceId, credential }));
}

/** Uses up a link that this browser does not need, so that nobody else can. */
export function voidLink(link: string): void {
  void post({ link, void: true });
}

function post(body: object): Promise<Response | undefined> {
  const headers = { "Content-Type": "application/json" };
  return fetch("/pair", { method: "POST", headers, body: JSON.stringify(body) }).catch(() => undefined);
}
