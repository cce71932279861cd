// tsdev itself does all the work. This only starts it, and joins it to the editor.

import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { registerDebugger } from "./debugger";
import { Server } from "./server";
import { showMemory } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const started = new Server();
  server = started;
  context.subscriptions.push(
    ...registerCommands(started),
    ...registerDebugger(started),
    ...showMemory(started),
    vscode.commands.registerCommand("tsdev.restartServer", () => started.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tsdev")) {
        await started.restart();
      }
    }),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
