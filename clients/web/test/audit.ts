// What every screen must be: right by axe-core's rules, no wider than the window, and easy to hit with a thumb.

import type Axe from "axe-core";
import { source } from "axe-core";
import type { Page } from "playwright-core";

declare const axe: typeof Axe;

/** Returns a screen's faults in light and in dark, a line for each. */
export async function audit(page: Page): Promise<string[]> {
  if (await page.evaluate(() => typeof axe === "undefined")) await page.evaluate(source);
  const faults = [...(await page.evaluate(layoutFaults)), ...(await page.evaluate(violations, {}))];
  await page.emulateMedia({ colorScheme: "dark" });
  const inDark = await page.evaluate(violations, { runOnly: ["color-contrast", "link-in-text-block"] });
  await page.emulateMedia({ colorScheme: "light" });
  return [...faults, ...inDark.map((fault) => `in dark, ${fault}`)];
}

async function violations(options: Axe.RunOptions): Promise<string[]> {
  const found = await axe.run({ ...options, resultTypes: ["violations"], preload: false });
  return found.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
}

function layoutFaults(): string[] {
  const shown = (selector: string): Element[] =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility({ visibilityProperty: true }));
  const named = (fault: string) => (element: Element) => `${fault}: ${element.outerHTML.slice(0, 160)}`;
  const wide = shown("body, main, dialog, .dock").filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
  if (!matchMedia("(pointer: coarse)").matches) return wide.map(named("too wide"));

  const small = shown("button, a[href], select, summary, textarea, input").filter((element) => {
    const { width, height } = (element.closest("label") ?? element).getBoundingClientRect();
    return Math.round(Math.min(width, height)) < 44;
  });
  const zoomed = shown("select, textarea, input").filter((field) => parseFloat(getComputedStyle(field).fontSize) < 16);
  return [...wide.map(named("too wide")), ...small.map(named("under 44 px")), ...zoomed.map(named("iOS would zoom"))];
}
