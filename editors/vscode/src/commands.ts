import * as vscode from "vscode";
import type { Server } from "./server";
import * as settings from "./settings";
import { findSubject } from "./subject";

const COMMANDS = ["watch", "test", "tape", "build"];

export function registerCommands(server: Server): vscode.Disposable[] {
  return [
    ...COMMANDS.map((command) =>
      vscode.commands.registerCommand(`tsdev.${command}`, () => run(command, server)),
    ),
    vscode.commands.registerCommand("tsdev.renumber", () =>
      vscode.commands.executeCommand("editor.action.sourceAction", {
        kind: "source.renumber",
        apply: "first",
      }),
    ),
  ];
}

/** As a task, so that it has a terminal and VS Code saves the files first. */
async function run(command: string, server: Server): Promise<void> {
  const subject = await findSubject(server);
  if (subject === undefined) {
    return;
  }
  const { program, folder, options } = subject;
  const execution = new vscode.ProcessExecution(
    settings.program(),
    [command, program, ...options],
    {
      cwd: folder,
    },
  );
  const definition = { type: "tsdev", command, program };
  const task = new vscode.Task(
    definition,
    vscode.TaskScope.Workspace,
    command,
    "tsdev",
    execution,
    [],
  );
  task.presentationOptions = { clear: true, panel: vscode.TaskPanelKind.Dedicated };
  await vscode.tasks.executeTask(task);
}
