import type { Attachment } from "../protocol";
import { h, icon, iconButton, link, span } from "./dom";

const icons = { file: "file", selection: "selection", image: "file-media" } as const;

export function chip({ kind, path, startLine, endLine, data, mimeType }: Attachment, remove?: () => void): HTMLElement {
  const lines = startLine ? `:${startLine}${endLine && endLine > startLine ? `-${endLine}` : ""}` : "";
  const name = (path?.split(/[\\/]/).at(-1) ?? kind) + lines;
  return span(
    "chip",
    data && mimeType ? h("img", { src: `data:${mimeType};base64,${data}`, alt: "" }) : icon(icons[kind]),
    path ? link({ path, line: startLine }, name) : name,
    remove && iconButton("close", `Remove ${name}`, remove),
  );
}
