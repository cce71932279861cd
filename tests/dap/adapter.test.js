import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Client } from "./client.js";

const BASIC = `10 DIM a(2,3)
20 LET n=0
30 LET s$="HI"
40 GO SUB 100
50 GO TO 40
100 LET n=n+1
110 IF n=3 THEN LET a(2,1)=7
120 LET r=USR @move
130 RETURN
`;
const CODE = `        struct Ship
x       db 0
y       db 0
        ends
move:   call bump
        ld bc,0
        ret

bump:   ld hl,ship.x
        inc (hl)
        ret
ship    Ship 10, 20
lives:  db 3
`;
const MANIFEST = '[project]\n[basic]\nmain = "main.bas"\n[[code]]\nsource = "main.asm"\n';
const PROJECT = { "tsdev.toml": MANIFEST, "main.bas": BASIC, "main.asm": CODE };
const UNBALANCED = `        org 32768
start:  call draw
        jr start
draw:   ld hl,$C000
        push hl
        or 1
        ret nz
        pop hl
        ret
`;

for (const model of ["2068", 48, "1000"]) {
  test(`steps both ways through BASIC and assembler on the ${model}`, async (context) => {
    const client = await Client.open(context, PROJECT);
    await client.prepare({ model, firmware: "builtin", stopOnEntry: true });
    assert.deepEqual(await client.move("configurationDone"), ["entry", "DIM a(2,3)"]);
    assert.deepEqual((await client.ask("threads")).threads, [{ id: 1, name: "Z80" }]);
    await client.breakAt("main.bas", ["120 LET"]);
    assert.deepEqual(await client.move("continue"), ["breakpoint", "LET r=USR @move"]);
    assert.deepEqual(await client.move("stepIn"), ["step", "call bump"]);
    assert.deepEqual(await client.move("stepIn", { granularity: "instruction" }), ["step", "ld hl,ship.x"]);
    assert.deepEqual(await client.stack(), ["ld hl,ship.x", "call bump", "LET r=USR @move", "GO SUB 100"]);
    assert.deepEqual(await client.move("stepOut"), ["step", "ld bc,0"]);
    assert.deepEqual(await client.move("next"), ["step", "ret"]);
    assert.deepEqual(await client.move("next"), ["step", "RETURN"]);
    assert.equal(await client.value("peek(@ship.x)"), "11");
    for (const wanted of ["ret", "ld bc,0", "ld hl,ship.x"]) {
      assert.deepEqual(await client.move("stepBack"), ["step", wanted]);
    }
    assert.equal(await client.value("peek(@ship.x)"), "10");
    assert.deepEqual(await client.move("reverseContinue"), ["breakpoint", "LET r=USR @move"]);
    assert.deepEqual(await client.move("restart"), ["entry", "DIM a(2,3)"]);
  });
}

test("the client's own way of hitting a breakpoint works", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.hitBreakpoint({ program: client.folder, headless: true }, { path: client.path("main.asm"), line: 10 });
});

test("a client may give its breakpoints before it launches", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.event("initialized", () => client.initializeRequest());
  assert.equal((await client.breakAt("main.asm", ["inc (hl)"]))[0].verified, false);
  await client.configurationDoneRequest();
  assert.deepEqual(await client.move("launch", { cwd: client.folder, headless: true }), ["breakpoint", "inc (hl)"]);
  assert.ok(client.messages.some((it) => it.event === "breakpoint" && it.body.breakpoint.verified));
});

test("breakpoints have conditions, counts and messages, and can be on labels and addresses", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare();
  const lines = await client.breakAt(
    "main.bas",
    ["110 IF", { condition: "n = 4" }],
    ["130 RET", { logMessage: "n is {n} and {s$}" }],
    ["50 GO", { hitCondition: "6" }],
    ["40 GO", { condition: "n +" }],
    ["110 IF", { column: 17 }],
  );
  assert.deepEqual(lines.map((it) => it.verified), [true, true, true, false, true]);
  assert.deepEqual(await client.move("configurationDone"), ["breakpoint", "LET a(2,1)=7"]);
  await client.move("continue");
  assert.equal(await client.value("n"), "4");
  assert.match(client.output(), /n is 1 and HI\nn is 2 and HI\nn is 3 and HI\n$/);
  assert.deepEqual([await client.move("continue"), await client.value("n")], [["breakpoint", "GO TO 40"], "6"]);

  const labels = await client.ask("setFunctionBreakpoints", { breakpoints: [{ name: "bump" }, { name: "bumb" }] });
  assert.match(labels.breakpoints[1].message, /did you mean `bump`/);
  assert.deepEqual(await client.move("continue"), ["breakpoint", "ld hl,ship.x"]);
  const { instructionReference } = labels.breakpoints[0];
  await client.ask("setInstructionBreakpoints", { breakpoints: [{ instructionReference, offset: 3 }] });
  assert.deepEqual(await client.move("continue"), ["breakpoint", "inc (hl)"]);
  assert.equal((await client.values("Registers"))["T-states since the last stop"], "10");
});

test("a data breakpoint run backwards says who wrote it", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare();
  await client.breakAt("main.bas", ["50 GO", { condition: "n = 9" }]);
  await client.move("configurationDone");
  await client.breakAt("main.bas");
  const watch = async (question) => {
    const { dataId } = await client.ask("dataBreakpointInfo", question);
    const { breakpoints } = await client.ask("setDataBreakpoints", { breakpoints: [{ dataId, accessType: "write" }] });
    assert.ok(breakpoints[0].verified);
  };
  await watch({ variablesReference: await client.reference("Data", "ship"), name: "x" });
  assert.deepEqual(await client.move("reverseContinue"), ["data breakpoint", "inc (hl)"]);
  await watch({ variablesReference: await client.reference("Variables", "a", "a(2)"), name: "a(2,1)" });
  assert.deepEqual(await client.move("reverseContinue"), ["data breakpoint", "LET a(2,1)=7"]);
  await watch({ name: "n" });
  assert.deepEqual([await client.move("continue"), await client.value("n")], [["data breakpoint", "IF n=3"], "4"]);
  await watch({ name: await client.value("@ship"), asAddress: true, bytes: 2 });
  assert.deepEqual(await client.move("continue"), ["data breakpoint", "ret"]);
  const register = { variablesReference: await client.reference("Registers"), name: "A" };
  assert.equal((await client.ask("dataBreakpointInfo", register)).dataId, null);
});

test("variables, registers, data and memory are shown and set", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare();
  await client.breakAt("main.bas", ["120 LET"]);
  await client.breakAt("main.asm", ["inc (hl)"]);
  await client.move("configurationDone");
  const set = async (path, name, value) =>
    (await client.ask("setVariable", { variablesReference: await client.reference(...path), name, value })).value;
  assert.deepEqual(await client.values("Variables"), { a: "[0, 0, 0, 0, 0, 0]", n: "1", s$: '"HI"' });
  assert.equal(await set(["Variables"], "s$", '"HELLO"'), '"HELLO"');
  assert.equal(await set(["Variables", "a", "a(1)"], "a(1,2)", "n + 1.5"), "2.5");
  assert.equal(await client.value("set n = 40", "repl"), "40");
  const page = { variablesReference: await client.reference("Variables", "a", "a(1)"), filter: "indexed", start: 1, count: 1 };
  assert.deepEqual((await client.ask("variables", page)).variables.map((it) => it.value), ["2.5"]);

  await client.move("continue");
  assert.deepEqual(await client.values("Data"), { ship: "{x 10, y 20}", lives: "3 ($03)" });
  assert.match((await client.values("Registers")).HL, /^\d+ \(\$[0-9A-F]{4}, ship\)$/);
  assert.equal(await set(["Data", "ship"], "y", "99"), "99 ($63)");
  assert.equal(await set(["Flags"], "C", "1"), "1");
  assert.equal((await client.ask("setExpression", { expression: "reg.hl", value: "@lives" })).value, await client.value("@lives"));
  await client.move("next");
  assert.equal(await client.value("lives", "hover"), "4 ($04)");
  assert.equal(await client.value("n = 40 and flag.c"), "1");
  await assert.rejects(client.value("peek @livs"), /did you mean `lives`/);

  const { memoryReference } = await client.ask("evaluate", { expression: "@ship" });
  await client.ask("writeMemory", { memoryReference, offset: 2, data: Buffer.from([8]).toString("base64") });
  const { data } = await client.ask("readMemory", { memoryReference, count: 3 });
  assert.deepEqual([...Buffer.from(data, "base64")], [10, 99, 8]);
  assert.equal((await client.ask("readMemory", { memoryReference: "0xFFFE", count: 5 })).unreadableBytes, 3);
  await assert.rejects(client.ask("writeMemory", { memoryReference: "0", data: "AA==" }), /RAM/);

  const [top] = (await client.ask("stackTrace", { threadId: 1, levels: 1 })).stackFrames;
  const listing = { memoryReference: top.instructionPointerReference, instructionOffset: -5, instructionCount: 6 };
  const { instructions } = await client.ask("disassemble", listing);
  assert.deepEqual(instructions.map((it) => [it.symbol, it.instruction, it.line]), [
    ["move", "call bump", 5], [undefined, "ld bc,$0000", 6], [undefined, "ret", 7],
    ["bump", "ld hl,ship", 9], [undefined, "inc (hl)", 10], [undefined, "ret", 11],
  ]);
});

test("a save lands while it runs or is stopped, and breakpoints follow their lines", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare();
  await client.breakAt("main.asm", ["inc (hl)"]);
  await client.move("configurationDone");
  const edited = `; Two new\n; lines\n${CODE.replace("inc (hl)", "dec (hl)")}`;
  assert.equal((await client.event("stopped", () => client.save("main.asm", edited))).reason, "reload");
  assert.equal(client.messages.findLast((it) => it.event === "breakpoint").body.breakpoint.line, 12);
  assert.deepEqual([await client.move("continue"), await client.value("ship.x")], [["breakpoint", "dec (hl)"], "9 ($09)"]);

  await client.event("output", () => client.save("main.asm", "oops"), (it) => it.output.includes("the build failed"));
  await client.event("output", () => client.save("main.asm", edited), (it) => it.output.includes("state kept"));
  await client.breakAt("main.asm");
  await client.ask("continue", { threadId: 1 });
  await assert.rejects(client.nextRequest({ threadId: 1 }), /running/);
  const isKept = (it) => it.output.includes("main.bas") && it.output.includes("state kept");
  await client.event("output", () => client.save("main.bas", BASIC.replace('120 LET', '115 LET z=n\n120 LET')), isKept);
  await client.event("stopped", () => client.breakAt("main.bas", ["120 LET", { condition: "z > 0" }]));
  assert.ok(Number(await client.value("z")) >= 2);
  await client.breakAt("main.bas");
  await client.ask("continue", { threadId: 1 });
  assert.equal((await client.move("pause"))[0], "pause");
});

test("a crash stops at its line, and the next save restarts", async (context) => {
  const client = await Client.open(context, { "a.asm": UNBALANCED });
  await client.prepare({ program: client.path("a.asm") });
  assert.deepEqual(await client.move("configurationDone"), ["exception", "ret nz"]);
  assert.match((await client.ask("exceptionInfo", { threadId: 1 })).description, /the PUSH at a\.asm:5 has had no POP/);
  await client.event("continued", () => client.save("a.asm", UNBALANCED.replace("ret nz", "nop")));
  assert.equal((await client.move("pause"))[0], "pause");
  await client.event("terminated", () => client.terminateRequest());
});

test("reports stop it unless they are filtered out, and keys are typed", async (context) => {
  const client = await Client.open(context, { "a.bas": "10 INPUT n\n20 PRINT 1/n\n" });
  await client.prepare({ program: client.path("a.bas"), keys: "0\n" });
  assert.deepEqual(await client.move("configurationDone"), ["exception", "PRINT 1/n"]);
  assert.match((await client.ask("exceptionInfo", { threadId: 1 })).description, /^6 /);
  await client.move("stepBack");
  await client.value("set n = 4", "repl");
  assert.equal((await client.move("continue"))[0], "report");
  assert.equal(await client.value("row 0"), '"0.25"');

  await client.ask("setExceptionBreakpoints", { filters: ["crashes"] });
  await client.event("output", () => client.restartRequest({}), (it) => it.output.includes("the program stopped"));
  assert.equal((await client.move("pause"))[0], "pause");
});

test("a program that has ended with no window is done when it is continued", async (context) => {
  const client = await Client.open(context, { "a.bas": "10 PRINT 1\n" });
  await client.prepare({ program: client.path("a.bas") });
  await client.move("configurationDone");
  assert.equal((await client.event("exited", () => client.continueRequest({ threadId: 1 }))).exitCode, 0);
  await client.disconnectRequest();
  await client.exit;
});

test("a tape has no source, and can still be stepped", async (context) => {
  const client = await Client.open(context, { "a.asm": UNBALANCED });
  execFileSync(process.env.TSDEV, ["tape", client.path("a.asm"), "-o", client.path("a.tap")], { stdio: "ignore" });
  await client.prepare({ program: client.path("a.tap") });
  assert.equal((await client.move("configurationDone"))[0], "exception");
  await client.move("stepBack");
  const { instructions } = await client.ask("disassemble", { memoryReference: "reg.pc", instructionCount: 1 });
  assert.equal(instructions[0].instruction, "ret nz");
});

test("a launch that cannot work says why", async (context) => {
  const client = await Client.open(context, { "a.bas": "10 PRNT 1\n" });
  await client.initializeRequest();
  const launch = (more) => client.launchRequest({ program: client.path("a.bas"), headless: true, ...more });
  await assert.rejects(launch({ program: client.path("b.bas") }), /no file or folder/);
  await assert.rejects(launch({ model: "64" }), /the models are/);
  await assert.rejects(launch({ headless: "yes" }), /bad arguments/);
  await assert.rejects(launch(), /a\.bas:1:/);
  await assert.rejects(client.stackTraceRequest({ threadId: 1 }), /no program/);
});

test("each malformed message gets an error, and the adapter goes on", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare({ stopOnEntry: true });
  await client.move("configurationDone");
  const framed = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  const raw = [
    ...["{", "", "[]", "null", "[".repeat(100_000), '{"type":"event"}', '{"type":"request","seq":900}'].map(framed),
    "Content-Length: many\r\n\r\n",
    "Content-Length: 99999999999\r\n\r\n{}",
    "Content-Type: text\r\n\r\n",
  ];
  for (const bytes of raw) {
    await client.event("output", () => client.process.stdin.write(bytes), (it) => it.output.includes("malformed"));
    assert.equal((await client.ask("threads")).threads.length, 1);
  }
  const requests = [
    ["fly", {}], ["variables", { variablesReference: 99 }], ["variables", { variablesReference: -1 }],
    ["evaluate", { expression: "" }], ["evaluate", { expression: "(".repeat(9999) }], ["setBreakpoints", {}],
    ["readMemory", { memoryReference: "far away", count: 1 }], ["writeMemory", { memoryReference: "40000", data: "!" }],
    ["disassemble", { memoryReference: "0", offset: -1, instructionCount: 1 }], ["launch", {}],
    ["setFunctionBreakpoints", { breakpoints: Array(1001).fill({ name: "move" }) }],
  ];
  for (const [command, parameters] of requests) {
    await assert.rejects(client.ask(command, parameters));
  }
  assert.deepEqual(await client.move("next"), ["step", "LET n=0"]);
});

test("the adapter ends when its client does, even while a program runs", async (context) => {
  const client = await Client.open(context, PROJECT);
  await client.prepare();
  await client.configurationDoneRequest();
  client.process.stdin.end("Content-Length: 50\r\n\r\n{");
  assert.deepEqual(await client.exit, [0, null]);
});
