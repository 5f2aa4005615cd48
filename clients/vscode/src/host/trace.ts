import type * as vscode from "vscode";

// A terminal may show a link as a QR code, or wrapped beyond recognition.
const mayHoldALink = /agentls_link_|web\/link|terminal\/(commandFinished|read)|█▀▀▀▀▀█/;
// In a trace as JSON, an answer does not name its method.
const answersWithText = /^\{"isLSPMessage".*"result":\{"text":/;

/** Returns the log for the protocol's trace, which leaves out what may hold a link to the web page. */
export function traceLog(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const trace = (entry: string): void => {
    const withheld = mayHoldALink.test(entry) || answersWithText.test(entry);
    const heading = entry.startsWith("{") ? "" : entry.split("\n", 1).join();
    log.trace(withheld ? `${heading} (left out: it may hold a link)` : entry);
  };
  return Object.create(log, { trace: { value: trace } }) as vscode.LogOutputChannel;
}
