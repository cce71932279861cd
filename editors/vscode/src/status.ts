// The memory that is left, in the status bar.

import * as vscode from "vscode";
import type { Server } from "./server";

export function showMemory(server: Server): vscode.ExtensionContext["subscriptions"] {
  const item = vscode.window.createStatusBarItem("tsdev.memory", vscode.StatusBarAlignment.Left);
  item.name = "tsdev Memory";
  item.command = "tsdev.build";

  async function update(): Promise<void> {
    const project = await server.activeProject();
    if (project === undefined) {
      item.hide();
      return;
    }
    const { model, used, free } = project;
    if (used === null || free === null) {
      item.text = `$(chip) ${model}`;
      item.tooltip = "The memory left is not known until this builds.";
    } else {
      item.text = `$(chip) ${model}: ${free.toLocaleString()} bytes free`;
      item.tooltip = `${used.toLocaleString()} bytes used. Variables need room too. Click to build.`;
    }
    item.show();
  }

  // A request fails only if the server is stopping.
  const refresh = () => {
    update().catch(() => {
      item.hide();
    });
  };
  return [item, server.onDidBuild(refresh), vscode.window.onDidChangeActiveTextEditor(refresh)];
}
