declare const trustedTypes: { createPolicy(name: string, rules: Policy): Policy } | undefined;

interface Policy {
  createHTML(html: string): string;
}

const asItIs: Policy = { createHTML: (html) => html };
/** The web page's content security policy lets a text become HTML through this alone. */
const policy = typeof trustedTypes === "undefined" ? asItIs : trustedTypes.createPolicy("agentls", asItIs);

/** The one place that takes HTML. The caller must know that no tag in it comes from a model, a tool or a file. */
export function setHtml(element: Element, html: string): void {
  element.innerHTML = policy.createHTML(html);
}
