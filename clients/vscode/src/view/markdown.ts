import markdownIt, { type Env, type Token } from "markdown-it";
import { placePattern, targetOf, targetOfCode } from "../shared/links";
import { appendCode, codeBlock } from "./code";
import { h, icon, link, scroller } from "./dom";
import { Groups } from "./groups";
import { patch } from "./patch";
import { labelCells } from "./table";

const parser = markdownIt({ html: false, linkify: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.py and README.md are no web sites.
parser.validateLink = () => true; // targetOf decides.

/** An open code block longer than this is neither parsed nor highlighted again until it closes. */
const longFence = 4000;
const blocksInGroup = 12;

/** Markdown that grows. Only its last blocks are parsed and drawn again. */
export class Markdown {
  readonly element = h("div", { className: "markdown" });
  private readonly blocks = new Groups(this.element, blocksInGroup);
  private env: Env = {};
  /** The text that is drawn. */
  private text = "";
  /** Where the blocks that can still change start, in the text and among the elements. */
  private settled = { offset: 0, blocks: 0 };
  private openFence?: Element | null;

  draw(source: string, streaming: boolean): void {
    const text = source.replace(/\r\n?/g, "\n");
    const added = text.slice(this.text.length);
    const grown = text.slice(0, this.text.length) === this.text;
    const mayCloseFence = /```|~~~/.test(text.slice(Math.max(0, this.text.length - 2)));
    this.text = text;
    if (grown && streaming && this.openFence && !mayCloseFence) {
      appendCode(this.openFence, added);
      return;
    }
    // A link's definition may have come after its use.
    if (!grown || (!streaming && this.env.references)) {
      this.settled = { offset: 0, blocks: 0 };
      this.env = {};
    }
    this.drawTail(text.slice(this.settled.offset), streaming);
  }

  private drawTail(tail: string, streaming: boolean): void {
    const tokens = parser.parse(tail, this.env);
    const blocks = tokens.filter(({ level, nesting }) => level === 0 && nesting >= 0);
    const last = blocks.at(-1);
    const endsInLongFence = last?.type === "fence" && last.content.length > longFence && tail.endsWith(last.content);
    const unclosed = streaming && endsInLongFence ? last : undefined;

    const built = h("div");
    build(built, tokens, unclosed);
    for (const table of built.querySelectorAll("table")) {
      labelCells(table);
      scroller(table);
    }
    const count = this.settled.blocks + built.children.length;
    this.blocks.truncate(count);
    for (const [i, block] of [...built.children].entries()) {
      const shown = this.blocks.at(this.settled.blocks + i);
      if (shown) patch(shown, block);
      else this.blocks.push(block);
    }
    this.openFence = unclosed && this.blocks.at(count - 1)?.querySelector("code");

    // The last block may yet join the one before it, as "2" does once it is "2. two". A fence joins nothing.
    const firstOpen = blocks.length - (last?.type === "fence" || blocks.at(-2)?.type === "fence" ? 1 : 2);
    const line = blocks[firstOpen]?.map?.[0];
    if (line) {
      this.settled.offset += tail.split("\n", line).join("\n").length + 1;
      this.settled.blocks += firstOpen;
    }
  }
}

function build(root: Element, tokens: Token[], unhighlighted?: Token): void {
  let parent = root;
  for (const [i, token] of tokens.entries()) {
    if (tokens[i - 2]?.type === "list_item_open") markTask(parent, token);
    if (token.hidden) continue;
    if (token.nesting === 1) parent = parent.appendChild(container(token));
    else if (token.nesting === -1) parent = parent.parentElement ?? root;
    else if (token.type === "inline") build(parent, token.children ?? []);
    else if (token.type === "fence" || token.type === "code_block")
      parent.append(codeBlock(token.content, token.info, token !== unhighlighted));
    else parent.append(...leaf(token, parent.closest("a") !== null));
  }
}

/** Turns the "[ ]" or "[x]" that starts a list's item into a mark. */
function markTask(parent: Element, { children }: Token): void {
  const first = children?.[0];
  const box = first?.type === "text" && /^\[[ xX]\] /.exec(first.content)?.[0];
  if (!box) return;
  first.content = first.content.slice(box.length);
  parent.closest("li")?.classList.add("task");
  const mark = box === "[ ] " ? icon("circle-large", "to do") : icon("pass", "done");
  parent.appendChild(mark).classList.add("tick");
}

function container(token: Token): HTMLElement {
  if (token.type === "link_open") return linkTo(token.attrGet("href"));
  // With HTML off, a tag is one of the parser's own few.
  const element = document.createElement(token.tag);
  const [start, style] = [token.attrGet("start"), token.attrGet("style")];
  if (start !== null) element.setAttribute("start", String(start));
  if (style !== null) element.style.textAlign = String(style).replace("text-align:", "");
  return element;
}

function leaf(token: Token, inLink: boolean): (Node | string)[] {
  switch (token.type) {
    case "code_inline": {
      const code = h("code", {}, token.content);
      const target = inLink ? undefined : targetOfCode(token.content);
      return [target ? link(target, code) : code];
    }
    case "image": {
      // An image is never loaded: its address could carry a secret away.
      const label = token.content || "image";
      return [inLink ? label : linkTo(token.attrGet("src"), label)];
    }
    case "softbreak":
    case "hardbreak":
      return [h("br")];
    case "hr":
      return [h("hr")];
    default:
      return inLink ? [token.content] : withPlaces(token.content);
  }
}

function linkTo(href: string | number | null, label?: string): HTMLElement {
  const address = String(href ?? "");
  const target = targetOf(/^https?:/i.test(address) ? address : parser.normalizeLinkText(address));
  return target ? link(target, label) : h("span", {}, label);
}

function withPlaces(text: string): (Node | string)[] {
  return text.split(placePattern).map((part, i) => {
    const target = i % 3 === 2 && targetOf(part);
    return target ? link(target, part) : part;
  });
}
