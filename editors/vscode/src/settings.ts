import * as vscode from "vscode";

function setting<Value>(name: string, usual: Value): Value {
  return vscode.workspace.getConfiguration("tsdev").get(name, usual);
}

export function program(): string {
  return setting("path", "tsdev");
}

/** A manifest says these things itself, and an option would override it. */
export function optionsForLoneFile(): string[] {
  return ["--model", setting("model", "2068"), "--notation", setting("notation", "zmakebas")];
}

export function serverOptions(): Record<string, boolean> {
  return {
    pictures: true,
    lineNumberHints: setting("hints.lineNumbers", true),
    tStateHints: setting("hints.tStates", true),
  };
}
