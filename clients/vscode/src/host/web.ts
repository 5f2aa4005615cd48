import * as vscode from "vscode";
import type { Link } from "../protocol";
import type { Server } from "./server";
import { showNews } from "./text";

/** Shows a link to the web page in a panel, of which VS Code stores nothing. */
export class WebLink {
  private panel?: vscode.WebviewPanel;
  private link?: Link;
  private expiry?: NodeJS.Timeout;

  constructor(private readonly server: Server) {}

  async show(): Promise<void> {
    const link = await this.server.call("web/link", {});
    const panel = (this.panel ??= this.openPanel());
    this.link = link;
    panel.webview.html = page(offer(link));
    panel.reveal();
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => {
      this.link = undefined;
      panel.webview.html = page(`<p>The link has expired. <a href="command:agentls.web">New Link</a></p>`);
    }, link.expiresAt - Date.now());
  }

  async copy(): Promise<void> {
    if (!this.link) return;
    await vscode.env.clipboard.writeText(this.link.url);
    showNews("Copied the link.");
  }

  async open(): Promise<void> {
    if (this.link) await vscode.env.openExternal(vscode.Uri.parse(this.link.url));
  }

  private openPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("agentls.web", "Link to agentls", vscode.ViewColumn.Active, {
      enableCommandUris: ["agentls.web", "agentls.copyWebLink", "agentls.openWebLink"],
    });
    panel.onDidDispose(() => {
      clearTimeout(this.expiry);
      this.panel = this.link = undefined;
    });
    return panel;
  }
}

function offer({ url, qr, expiresAt, remarks }: Link): string {
  const until = new Date(expiresAt).toLocaleTimeString(vscode.env.language, { timeStyle: "short" });
  // VS Code in a browser would open a local address through its own proxy, where the page lets nobody in.
  const proxied = vscode.env.uiKind === vscode.UIKind.Web && url.startsWith("http:");
  const open = ` · <a href="command:agentls.openWebLink">Open in Browser</a>`;
  return `${picture(qr)}
<p><code>${escaped(url)}</code></p>
<p><a href="command:agentls.copyWebLink">Copy Link</a>${proxied ? "" : open}</p>
<p>The link lets one browser in, until ${until}.</p>
${remarks.map((remark) => `<p>${escaped(remark)}</p>`).join("\n")}`;
}

/** Draws the code as squares, since a font may leave gaps between its lines. */
function picture(lines: string[]): string {
  const square = (x: number, y: number): string => `M${x} ${y}h1v1h-1z`;
  const squares = lines.flatMap((line, row) =>
    Array.from(line, (cell, x) => [
      "█▀".includes(cell) ? square(x, 2 * row) : "",
      "█▄".includes(cell) ? square(x, 2 * row + 1) : "",
    ]).flat(),
  );
  const box = `0 0 ${lines[0]?.length ?? 0} ${2 * lines.length}`;
  return `<svg role="img" aria-label="The link as a QR code" viewBox="${box}" width="300" shape-rendering="crispEdges">
<rect width="100%" height="100%" fill="#fff"/><path d="${squares.join("")}" fill="#000"/></svg>`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function page(body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <style>body { max-width: 48em; padding: 1.5em; overflow-wrap: anywhere; } svg { max-width: 100%; }</style>
</head>
<body>${body}</body>
</html>`;
}
