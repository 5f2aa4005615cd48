import * as vscode from "vscode";

/** Guesses which part of the window has the focus from the latest events, since VS Code does not say. */
export class Keyboard {
  inChat = false;
  private inEditor = false;

  watch(): vscode.Disposable {
    const { window } = vscode;
    return vscode.Disposable.from(
      window.onDidChangeActiveTextEditor((editor) => (this.inEditor = editor !== undefined)),
      window.onDidChangeTextEditorSelection(({ kind }) => (this.inEditor ||= kind !== undefined)),
      window.onDidChangeActiveTerminal(() => (this.inEditor = false)),
      window.onDidStartTerminalShellExecution(() => (this.inEditor = false)),
    );
  }

  /** Returns the way to give the keyboard back: to the chat, the editor or else this terminal. */
  borrow(terminal: vscode.Terminal): () => unknown {
    if (!this.inChat && !this.inEditor) return () => terminal.show();
    const command = this.inChat ? "agentls.focus" : "workbench.action.focusActiveEditorGroup";
    return () => vscode.commands.executeCommand(command);
  }
}
