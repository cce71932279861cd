import * as vscode from "vscode";
import type { Server } from "./server";
import * as settings from "./settings";
import { findSubject } from "./subject";

export function registerDebugger(server: Server): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugAdapterDescriptorFactory("tsdev", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(settings.program(), ["dap"], {
          cwd: session.workspaceFolder?.uri.fsPath,
        }),
    }),
    vscode.debug.registerDebugConfigurationProvider("tsdev", {
      resolveDebugConfiguration: (_, given) => complete(given, server),
    }),
  ];
}

/** With no launch.json, what is given is empty. */
async function complete(
  given: vscode.DebugConfiguration,
  server: Server,
): Promise<vscode.DebugConfiguration | undefined> {
  const usual = { type: "tsdev", request: "launch", name: "tsdev" };
  if (given.program !== undefined) {
    return { ...usual, ...given };
  }
  const subject = await findSubject(server);
  if (subject === undefined) {
    return undefined;
  }
  const args = given.model === undefined ? subject.options : [];
  return { ...usual, program: subject.program, args, ...given };
}
