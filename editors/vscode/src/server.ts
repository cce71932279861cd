// The connection to `tsdev lsp`.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import * as settings from "./settings";

const LANGUAGES = ["tsdev-basic", "tsdev-asm", "tsdev-sheet", "tsdev-test"];

/** The answer to `tsdev/project`. */
export interface Project {
  /** Of the manifest, or of a source that is in no project. */
  uri: string;
  model: string;
  /** These two are null while there are errors. */
  used: number | null;
  free: number | null;
}

export class Server {
  private client: LanguageClient | undefined;
  /** Each restart waits for the one before. */
  private starting = Promise.resolve();
  private readonly output = vscode.window.createOutputChannel("tsdev", { log: true });
  private readonly builds = new vscode.EventEmitter<void>();
  readonly onDidBuild = this.builds.event;

  restart(): Promise<void> {
    const start = () => this.start();
    this.starting = this.starting.then(start, start);
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.stop();
    }
  }

  /** What the file in the active editor is built as a part of. */
  async activeProject(): Promise<Project | undefined> {
    await this.starting;
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    if (uri === undefined || !this.client?.isRunning()) {
      return undefined;
    }
    const parameters = { textDocument: { uri } };
    return (
      (await this.client.sendRequest<Project | null>("tsdev/project", parameters)) ?? undefined
    );
  }

  private async start(): Promise<void> {
    await this.stop();
    const command = settings.program();
    if (!(await canServe(command))) {
      void offerSetting(command);
      return;
    }
    this.client = new LanguageClient(
      "tsdev",
      "tsdev",
      { command, args: ["lsp", ...settings.optionsForLoneFile()] },
      {
        documentSelector: [
          ...LANGUAGES.map((language) => ({ language, scheme: "file" })),
          ...LANGUAGES.map((language) => ({ language, scheme: "untitled" })),
          { pattern: "**/tsdev.toml", scheme: "file" },
        ],
        initializationOptions: settings.serverOptions(),
        outputChannel: this.output,
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            next(uri, diagnostics);
            this.builds.fire();
          },
        },
      },
    );
    await this.client.start();
  }
}

async function canServe(command: string): Promise<boolean> {
  try {
    await promisify(execFile)(command, ["lsp", "--help"]);
    return true;
  } catch {
    return false;
  }
}

async function offerSetting(command: string): Promise<void> {
  const message = `Cannot run "${command} lsp". Install or update tsdev, or say where it is.`;
  if (await vscode.window.showErrorMessage(message, "Set Path")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "tsdev.path");
  }
}
