import * as vscode from "vscode";
import { OptionAllow, OptionAllowEdits, OptionDeny, type Session, type View } from "../protocol";
import { Actions } from "./actions";
import { Approvals } from "./approvals";
import { Attempts, checkScheme } from "./attempts";
import { notifyOfTasks, notifyWhenHidden, showElsewhere, showStatus } from "./attention";
import { showFailures } from "./autofix";
import { Board, type Row } from "./board";
import { type ChangedFile, Changes, revertFile } from "./changes";
import { Chat } from "./chat";
import { Chord } from "./chord";
import { Comments } from "./comments";
import { attachmentsOf, save } from "./editor";
import { Keyboard } from "./keyboard";
import { shareLanguageServers } from "./languages";
import { Memory } from "./memory";
import { Prompts } from "./prompts";
import { Reviews } from "./reviews";
import { cancelRewrites, rewrite } from "./rewrite";
import { Server } from "./server";
import { Sessions } from "./sessions";
import { Tasks } from "./tasks";
import { Terminals } from "./terminals";
import { showError } from "./text";
import { scheme, Texts } from "./texts";
import type { Thread } from "./thread";
import { Threads } from "./threads";
import { ChatView } from "./view";
import { Watch } from "./watch";
import { WebLink } from "./web";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("agentls", { log: true });
  const server = (running = new Server(
    context.asAbsolutePath(process.platform === "win32" ? "bin/agentls.exe" : "bin/agentls"),
    log,
  ));
  const memory = new Memory(context);
  const chat = new Chat(server, memory);
  const texts = new Texts(server);
  const prompts = new Prompts(server, chat);
  const terminals = new Terminals(server, chat, log);
  const keyboard = new Keyboard();
  const reviews = new Reviews(server, chat, texts);
  const approvals = new Approvals(server, chat, texts, reviews, new Actions(server, terminals, keyboard));
  const view = new ChatView(context.extensionUri, chat, server, prompts, approvals, reviews, keyboard);
  const chord = new Chord(chat, view, approvals);
  const sessions = new Sessions(server, chat);
  const changes = new Changes(chat, texts);
  const threads = new Threads(chat, changes);
  const comments = new Comments(server, chat, threads, prompts, view);
  const watch = new Watch(server, chat, log);
  const tasks = new Tasks(server, texts, approvals);
  const board = new Board("agentls.tasks", watch, () => server.call("tasks/list", {}));
  const attempts = new Attempts(server, watch);
  const webLink = new WebLink(server);
  notifyWhenHidden(server, chat, view, approvals);
  notifyOfTasks(server, chat, view, tasks);
  server.serve("editor/save", save);

  const sessionOr = async (chosen?: Session): Promise<Session> => chosen ?? (await chat.current()).session;
  const runInChat = async (text: string): Promise<void> => {
    await view.reveal();
    await prompts.send({ sessionId: (await sessionOr()).id, text, force: true });
  };
  const attachFiles = (uris: vscode.Uri[] = []): Promise<void> =>
    view.compose(
      [],
      uris.map(({ fsPath }) => ({ kind: "file", path: fsPath })),
    );
  const showView = async ({ kind, scope }: View): Promise<void> => {
    if (kind === "changes") await changes.show(scope);
    else if (kind === "attempts") await attempts.show((await sessionOr()).id, true);
    else if (kind === "web") await webLink.show();
    else await board.show(true);
  };
  prompts.onView((asked) => showView(asked).catch(showError));

  context.subscriptions.push(
    log,
    memory,
    sessions.view,
    changes.view,
    board.view,
    attempts.board.view,
    threads.controller,
    showStatus(chat),
    showElsewhere(watch, view),
    watch.watchWindow(),
    changes.watch(),
    terminals.watch(),
    keyboard.watch(),
    shareLanguageServers(server),
    chord.watch(),
    reviews.watch(),
    showFailures(chat, terminals),
    vscode.window.registerWebviewViewProvider("agentls.chat", view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.workspace.registerFileSystemProvider(scheme, texts, { isCaseSensitive: true }),
    vscode.workspace.registerTextDocumentContentProvider(checkScheme, attempts),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      sessions.refresh();
      if (!chat.state) void chat.resume();
    }),
    vscode.workspace.onDidChangeConfiguration(() => server.followPath()),
    ...register({
      focus: () => view.compose(),
      addSelection: () => view.compose([], attachmentsOf(activeEditor())),
      addFiles: (clicked: vscode.Uri, selected?: vscode.Uri[]) => attachFiles(selected ?? [clicked]),
      attachFiles: async () =>
        attachFiles(await vscode.window.showOpenDialog({ canSelectMany: true, openLabel: "Attach" })),
      rewrite: () => rewrite(server, chat, activeEditor()),
      cancelRewrites,
      stop: async () => {
        await reviews.flushAll(); // The server hands their notes back.
        const { unsent, attachments } = await server.call("chat/cancel", { sessionId: (await sessionOr()).id });
        if (unsent.length > 0) await view.compose(unsent, attachments);
      },
      fix: () => runInChat("/fix"),
      // Only a diff editor's button gives a uri.
      allow: async (uri?: vscode.Uri) => (uri ?? (await chord.press())) && approvals.decide(OptionAllow, uri),
      allowEdits: async () => (await chord.press()) && approvals.decide(OptionAllowEdits),
      deny: (uri?: vscode.Uri) => approvals.decide(OptionDeny, uri),

      retry: () => runInChat("/retry"),
      undo: () => runInChat("/undo"),
      redo: () => runInChat("/redo"),
      recover: () => runInChat("/recover"),
      revert: () => prompts.pick("/revert "),
      revertFile: (file: ChangedFile) => revertFile(server, file),

      showChanges: () => prompts.pick("/changes "),
      openChanges: () => changes.show(),
      review: () => comments.review(changes.scope),
      addComment: (reply: vscode.CommentReply) => comments.add(reply),
      closeThread: ({ thread }: vscode.CommentReply) => thread.dispose(),
      editComment: (thread: Thread) => thread.edit(),
      saveComment: (thread: Thread) => comments.save(thread),
      cancelComment: (thread: Thread) => thread.preview(),
      keepComment: (thread: Thread) => comments.judge("comment/keep", thread),
      dropComment: (thread: Thread) => comments.judge("comment/drop", thread),
      keepFindings: () => comments.judgeFindings("comment/keep"),
      dropFindings: () => comments.judgeFindings("comment/drop"),
      showComments: () => vscode.commands.executeCommand("workbench.action.focusCommentsPanel"),
      sendComments: () => comments.send(),
      sendCommentsTo: () => comments.sendToAnother(),

      showTasks: () => board.show(false),
      showAttempts: async () => attempts.show((await sessionOr()).id, false),
      showTask: ({ task }: Row) => tasks.show(task),
      openTask: ({ task }: Row) => tasks.open(task),
      answerTask: ({ task }: Row) => tasks.answer(task),
      diffTask: ({ task }: Row) => tasks.showDiff(task),
      showCheck: ({ task }: Row) => attempts.showCheck(task),
      openPort: ({ task }: Row) => tasks.openPort(task),
      landTask: ({ task }: Row) => tasks.land(task),
      stopTask: ({ task }: Row) => tasks.stop(task),
      dismissTask: ({ task }: Row) => tasks.stop(task),

      web: () => webLink.show(),
      copyWebLink: () => webLink.copy(),
      openWebLink: () => webLink.open(),

      pickAgent: () => prompts.pick("/agent "),
      pickModel: () => prompts.pick("/model "),
      pickMode: () => prompts.pick("/mode "),
      pickEffort: () => prompts.pick("/effort "),
      editPrompt: () => prompts.pick("/edit ").then(() => view.compose()),
      pickSession: () => prompts.pick("/sessions "),
      setUp: () => prompts.settle("noModel"),
      trust: () => prompts.settle("untrusted"),

      newSession: () => sessions.create().then(() => view.compose()),
      openSession: async ({ id, external }: Pick<Session, "id" | "external">) => {
        if (external) await prompts.send({ sessionId: (await sessionOr()).id, text: `/sessions ${id}`, force: true });
        // The view comes first, or the session's approvals would be notified as hidden ones.
        else
          await view
            .reveal()
            .then(() => chat.open(id))
            .then(() => view.compose());
      },
      searchSessions: () => sessions.search(),
      clearSearch: () => sessions.filter(""),
      renameSession: async (chosen?: Session) => sessions.rename(await sessionOr(chosen)),
      forkSession: async (chosen?: Session) => sessions.fork(await sessionOr(chosen)),
      deleteSession: async (chosen?: Session) => sessions.delete(await sessionOr(chosen)),

      restart: server.restart.bind(server),
      useBundled,
      showLog: () => log.show(true),
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function register(commands: Record<string, (...args: never[]) => unknown>): vscode.Disposable[] {
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`agentls.${name}`, async (...args: never[]) => {
      try {
        await run(...args);
      } catch (error) {
        showError(error);
      }
    }),
  );
}

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file first.");
  return editor;
}

async function useBundled(): Promise<void> {
  await vscode.workspace.getConfiguration("agentls").update("path", undefined, vscode.ConfigurationTarget.Global);
}
