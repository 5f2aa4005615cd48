import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import type {
  InitializeParams,
  LanguageClientOptions,
  MessageSignature,
  ShowMessageParams,
} from "vscode-languageclient/node";
import { type Experimental, Version } from "../protocol";
import { messageOf } from "../shared/messages";
import { Sharing } from "./sharing";
import { showError, withoutLinks } from "./text";
import { traceLog } from "./trace";

/** A language client for one server process. */
export class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const ours: Experimental = { agentls: { version: Version, editor: true, terminals: true, views: true } };
    params.capabilities.experimental = ours;
  }

  /** Answers a request. An error goes back in its own words, which a model or a person will read. */
  answer(method: string, handle: (params: never) => unknown): void {
    this.onRequest(method, async (params: unknown) => {
      try {
        return (await handle(params as never)) ?? null;
      } catch (error) {
        throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
      }
    });
  }

  /** A code action that fails says why. */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    fallback: T,
  ): T {
    if (type.method !== "workspace/executeCommand") return super.handleFailedRequest(type, token, error, fallback);
    showError(error);
    return fallback;
  }

  /** Only logs: the extension reports a fault itself, with the buttons that mend it. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export interface Link {
  client: Client;
  /** Resolves, with the cause, once the process is gone. */
  ended: Promise<string>;
}

/** Starts a server and shakes hands. `prepare` registers handlers before any message can arrive. */
export async function launch(
  path: string,
  log: vscode.LogOutputChannel,
  prepare: (client: Client) => void,
): Promise<Link> {
  // It starts outside the workspace, so that a relative path cannot name a program in there.
  const server = spawn(path, ["serve"], { cwd: homedir(), windowsHide: true });
  await once(server, "spawn");
  let lastWords: string | undefined;
  createInterface(server.stderr).on("line", (line) => {
    log.warn(line);
    lastWords = line || lastWords;
  });
  const ended = once(server, "close").then(
    () => lastWords ?? `it ended with ${server.signalCode ?? `status ${String(server.exitCode)}`}`,
  );

  const streams = { reader: server.stdout, writer: server.stdin };
  const sharing = new Sharing();
  const client = new Client("agentls", () => Promise.resolve(streams), options(log, sharing));
  client.onNotification(ShowMessageNotification.type, showMessage);
  prepare(client);
  try {
    await Promise.race([client.start(), ended.then((cause) => Promise.reject(new Error(cause)))]);
    const theirs = client.initializeResult?.capabilities.experimental as Experimental | undefined;
    if (theirs?.agentls?.version !== Version) throw new Error(`it does not speak version ${Version} of the protocol`);
  } catch (error) {
    server.kill();
    await ended;
    throw new Error(lastWords ?? messageOf(error), { cause: error });
  }
  const watching = sharing.watch(client);
  void ended.finally(() => void watching.dispose());
  return { client, ended };
}

/** A message may name a file, and the library would let a name be a link. */
function showMessage({ type, message }: ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === MessageType.Error) void vscode.window.showErrorMessage(text);
  else if (type === MessageType.Warning) void vscode.window.showWarningMessage(text);
  else void vscode.window.showInformationMessage(text);
}

const startsNoTurn = ["agentls.action.keep", "agentls.action.drop"];

function options(log: vscode.LogOutputChannel, sharing: Sharing): LanguageClientOptions {
  return {
    documentSelector: [{ scheme: "file" }, { scheme: "untitled" }],
    outputChannel: log,
    traceOutputChannel: traceLog(log),
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
    },
    middleware: {
      ...sharing.middleware,
      // A code action's turn shows in the chat.
      async executeCommand(command, args, next) {
        if (!startsNoTurn.includes(command))
          await vscode.commands.executeCommand("agentls.chat.focus", { preserveFocus: true });
        await next(command, args);
      },
    },
  };
}
