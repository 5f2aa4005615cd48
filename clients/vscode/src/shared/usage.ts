import type { Usage } from "../protocol";

/** Returns the context's fill and the cost, as far as they are known. */
export function describeUsage({ contextTokens, contextWindow, cost }: Usage = {}): string {
  const parts: string[] = [];
  if (contextTokens && contextWindow) parts.push(`${Math.round((100 * contextTokens) / contextWindow)}% context`);
  else if (contextTokens) parts.push(`${contextTokens.toLocaleString("en", { notation: "compact" })} tokens`);
  if (cost) parts.push(describeCost(cost));
  return parts.join(" · ");
}

/** A cost that is absent is unknown, and not nothing. */
export function describeCost(cost = 0): string {
  if (cost === 0) return "";
  return cost < 0.01 ? "<$0.01" : `$${cost.toFixed(2)}`;
}
