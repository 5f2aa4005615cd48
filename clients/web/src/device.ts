// This browser's credential. Unlike a cookie, local storage is not shared with the host's other ports.

export interface Device {
  deviceId: string;
  credential: string;
}

const key = "device";

export function knownDevice(): Device | undefined {
  return (JSON.parse(localStorage.getItem(key) ?? "null") as Device | null) ?? undefined;
}

/** Trades a link's secret for a credential. */
export async function pair(link: string): Promise<void> {
  const response = await fetch("/pair", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ link }),
  });
  const answer = (await response.json()) as Device & { message: string };
  if (!response.ok) throw new Error(answer.message);
  localStorage.setItem(key, JSON.stringify(answer));
}
