// What a command or the debugger is to work on.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";
import { optionsForLoneFile } from "./settings";

export interface Subject {
  /** A project's folder, or a lone source. */
  program: string;
  folder: string;
  options: string[];
}

/** That of the active file, or else the workspace's project. The user is told if there is none. */
export async function findSubject(server: Server): Promise<Subject | undefined> {
  const project = await server.activeProject();
  const uri = project ? vscode.Uri.parse(project.uri) : await chooseManifest();
  if (uri?.scheme !== "file") {
    void vscode.window.showErrorMessage("Open a file of a tsdev project, or a saved source.");
    return undefined;
  }
  const folder = path.dirname(uri.fsPath);
  if (path.basename(uri.fsPath) === "tsdev.toml") {
    return { program: folder, folder, options: [] };
  }
  return { program: uri.fsPath, folder, options: optionsForLoneFile() };
}

async function chooseManifest(): Promise<vscode.Uri | undefined> {
  const manifests = await vscode.workspace.findFiles("**/tsdev.toml");
  if (manifests.length <= 1) {
    return manifests[0];
  }
  const choices = manifests.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: "Which project?" }))?.uri;
}
