// Microsoft's client on a real adapter, with every message checked against the protocol's schema.
// TSDEV names the binary, and DAP_SCHEMA a copy of debugAdapterProtocol.json.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import support from "@vscode/debugadapter-testsupport";
import Ajv from "ajv-draft-04";

const PATIENCE = 30_000;
const schema = JSON.parse(fs.readFileSync(process.env.DAP_SCHEMA, "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "dap");

function faultsOf(message) {
  const capital = (name) => name.charAt(0).toUpperCase() + name.slice(1);
  let kind = `${capital(message.event ?? "")}Event`;
  if (message.type === "response") {
    kind = message.success ? `${capital(message.command)}Response` : "ErrorResponse";
  }
  const validate = ajv.getSchema(`dap#/definitions/${kind}`);
  return validate(message) ? [] : [`${ajv.errorsText(validate.errors)}: ${JSON.stringify(message)}`];
}

export class Client extends support.DebugClient {
  messages = [];
  faults = [];

  // A project of these files in a folder of its own, with an adapter that has no ROM or display.
  static async open(context, files) {
    const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tsdev dap ")));
    const client = new Client(path.resolve(process.env.TSDEV), "dap", "tsdev", { env: { HOME: folder } });
    client.folder = folder;
    client.defaultTimeout = PATIENCE;
    Object.entries(files).forEach(([name, text]) => client.save(name, text));
    await client.start();
    client.process = client._adapterProcess;
    client.exit = once(client.process, "exit");
    context.after(async () => {
      client.process.stdin.end();
      assert.deepEqual(await client.exit, [0, null]);
      fs.rmSync(folder, { recursive: true });
      assert.deepEqual(client.faults, []);
      const numbers = client.messages.map((message) => message.seq);
      assert.deepEqual(numbers, numbers.map((_, index) => index + 1));
    });
    return client;
  }

  dispatch(body) {
    this.messages.push(JSON.parse(body));
    this.faults.push(...faultsOf(this.messages.at(-1)));
    super.dispatch(body);
  }

  path(name) {
    return path.join(this.folder, name);
  }

  save(name, text) {
    fs.writeFileSync(this.path(`${name}.new`), text);
    fs.renameSync(this.path(`${name}.new`), this.path(name));
  }

  async ask(command, parameters) {
    return (await this.send(command, parameters)).body;
  }

  // Launches, and leaves the program waiting for `configurationDone`.
  async prepare(parameters) {
    const initialized = this.waitForEvent("initialized");
    await this.launch({ program: this.folder, headless: true, ...parameters });
    await initialized;
  }

  // The next event of this kind that `isWanted`, from when `act` is called.
  async event(name, act, isWanted = () => true) {
    const from = this.messages.length;
    await act();
    const found = () => this.messages.slice(from).find((it) => it.event === name && isWanted(it.body));
    while (!found()) {
      await this.waitForEvent(name);
    }
    return found().body;
  }

  // Sends a request that moves the program, and gives why it stops and at what.
  async move(command, parameters) {
    const stop = await this.event("stopped", () => this.send(command, { threadId: 1, ...parameters }));
    return [stop.reason, (await this.stack())[0]];
  }

  // Each frame as the text of its statement.
  async stack() {
    const { stackFrames } = await this.ask("stackTrace", { threadId: 1 });
    return stackFrames.map(({ source, line, column, endColumn, name }) => {
      const lines = source && fs.readFileSync(source.path, "utf8").split("\n");
      return lines ? lines[line - 1].slice(column - 1, endColumn - 1) : name;
    });
  }

  // Each is a text on the line, and any other fields.
  async breakAt(name, ...wishes) {
    const lines = fs.readFileSync(this.path(name), "utf8").split("\n");
    const breakpoints = wishes.map(([text, more]) => ({
      line: lines.findIndex((line) => line.includes(text)) + 1,
      ...more,
    }));
    return (await this.ask("setBreakpoints", { source: { path: this.path(name) }, breakpoints })).breakpoints;
  }

  async value(expression, context = "watch") {
    return (await this.ask("evaluate", { expression, context })).result;
  }

  // Goes down from a scope by names.
  async reference(scope, ...names) {
    const { scopes } = await this.ask("scopes", { frameId: 1 });
    let { variablesReference } = scopes.find((it) => it.name === scope);
    for (const name of names) {
      const { variables } = await this.ask("variables", { variablesReference });
      ({ variablesReference } = variables.find((it) => it.name === name));
    }
    return variablesReference;
  }

  async values(...path) {
    const { variables } = await this.ask("variables", { variablesReference: await this.reference(...path) });
    return Object.fromEntries(variables.map((it) => [it.name, it.value]));
  }

  output() {
    return this.messages.flatMap((it) => (it.event === "output" ? [it.body.output] : [])).join("");
  }
}
