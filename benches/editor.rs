//! The time from a keystroke to its diagnostics: `cargo bench --bench editor`.
//!
//! It types a line into the middle of a large source, a key at a time, through a real `tsdev lsp`.
//! Most keys leave an error, which is the slower case. The first hover after a key is timed too,
//! since that makes the index which every other request uses.

#[path = "../tests/support/command.rs"]
#[allow(dead_code)]
mod command;
#[path = "../tests/support/lsp_client.rs"]
#[allow(dead_code)]
mod lsp_client;
#[path = "peers/sources.rs"]
mod sources;

use std::time::{Duration, Instant};

use command::Sandbox;
use lsp_client::Client;

const KEYS: usize = 200;
const BASIC_LINE: &str = "IF score>100 THEN PRINT AT 1,2;\"well done\": GO TO 20";
const ASSEMBLER_LINE: &str = "again: ld hl,again+2 ; go round";

fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let milliseconds =
        |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    format!("median {:5.1} ms, 95th percentile {:5.1} ms", milliseconds(50), milliseconds(95))
}

fn measure(title: &str, command: &str, name: &str, source: &str, typed: &str) {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, command);
    client.open_with(name, source);
    client.await_diagnostics(name);
    let error = client.diagnostics().into_iter().find(|(_, it)| it["severity"] == 1);
    assert_eq!(error, None, "{title}");
    let start = source[..source.len() / 2].rfind('\n').unwrap();
    let line = format!("\n{typed}");
    let (mut to_diagnostics, mut to_hover) = (Vec::new(), Vec::new());
    for key in 0..KEYS {
        let column = key % line.len();
        let replaced = if column == 0 && key > 0 { line.len() } else { 0 };
        let notification =
            client.change(name, start + column..start + column + replaced, &line[column..=column]);
        let hover = client.at(name, "");
        let pressed = Instant::now();
        client.send_raw(&notification);
        client.await_diagnostics(name);
        to_diagnostics.push(pressed.elapsed());
        let asked = Instant::now();
        client.ask("textDocument/hover", hover);
        to_hover.push(asked.elapsed());
    }
    println!(
        "{title}\n  diagnostics: {}\n  first hover: {}",
        summary(to_diagnostics),
        summary(to_hover)
    );
}

fn main() {
    let basic = sources::given("basic_40k.bas").unwrap_or_else(sources::basic);
    // A TS2068 has no room for it.
    measure("40 KB of BASIC", "lsp --model 48", "a.bas", &basic, BASIC_LINE);
    let structured = "lsp --model 48 --notation structured";
    measure("The same, read as structured", structured, "a.bas", &basic, BASIC_LINE);
    let assembler = sources::given("asm_20k.asm").unwrap_or_else(|| sources::assembler(1, 19_000));
    // The generated code starts in the ROM, which only `tsdev asm` allows.
    let assembler =
        assembler.replacen("org 4096", "org 27000", 1).replacen("org $1000", "org 27000", 1);
    measure("20,000 lines of assembler", "lsp", "a.asm", &assembler, ASSEMBLER_LINE);
}
