//! Seeded sources in syntax that the peers accept too.

use fastrand::Rng;

const BLOCK_LINES: usize = 20;
const MODULE_LINES: usize = 20_000;

/// Each is as likely as the next. A `?` and a letter stand for something drawn at random.
#[rustfmt::skip]
const INSTRUCTIONS: [&str; 32] = [
    "ld ?r,?r", "ld ?r,?r", "ld ?r,?r", "ld ?r,?r", "ld ?r,?r", "ld ?r,?n", "ld ?r,?n", "ld ?r,?c+?d",
    "ld a,?l & 255", "ld ?p,?l+(?c*2)", "ld ?p,?l+(?c*2)", "ld a,(?l+?d)", "ld (?l),hl", "ld ?r,(ix+?c)",
    "ld (hl),?r", "ld (hl),?r", "add a,?r", "xor ?r", "cp ?r", "and $?n", "inc ?r", "dec ?r", "inc ?p",
    "push ?p", "pop ?p", "srl ?r", "bit ?d,?r", "call ?l", "call ?l", "jp nz,?l", "ex de,hl", "defb ?n,?n,?n,?n",
];

const STATEMENTS: [&str; 9] = [
    "LET ?v=?v*?n+?n?d",
    "LET ?v=INT (RND*?n)+0.?d?d?d",
    "PRINT AT ?d,1?d; INK ?d;\"?w ?w\"",
    "IF ?v<=1?n AND ?v<>0 THEN GO TO ?t",
    "FOR i=1 TO ?n: POKE 229?d?d+i,1?n: NEXT i",
    "PLOT 1?n,?n: DRAW ?d,SIN x*1?d",
    "GO SUB ?t",
    "LET a$=CHR$ ?n+STR$ ?v",
    "DATA 1?n,?n,1?n,?n",
];

/// The file called `name` in `TSDEV_BENCH_DIR`, to measure in place of ours.
pub fn given(name: &str) -> Option<String> {
    let folder = std::path::PathBuf::from(std::env::var_os("TSDEV_BENCH_DIR")?);
    std::fs::read_to_string(folder.join(name)).ok()
}

/// `pattern` with its blanks filled in. `other` fills those that depend on the source.
fn fill(pattern: &str, random: &mut Rng, other: impl Fn(&str, &mut Rng) -> String) -> String {
    let mut parts = pattern.split('?');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (blank, rest) in parts.map(|part| part.split_at(1)) {
        let mut one_of = |words: &str| {
            random.choice(words.split(' ').collect::<Vec<&str>>()).unwrap_or_default().to_owned()
        };
        text += &match blank {
            "r" => one_of("a b c d e h l"),
            "p" => one_of("bc de hl"),
            "v" => one_of("x y n score lives speed"),
            "w" => one_of("alien bonus castle door energy fuel ghost laser planet"),
            "d" => random.u8(..8).to_string(),
            "n" => random.u8(10..100).to_string(),
            _ => other(blank, random),
        };
        text += rest;
    }
    text
}

/// Modules of 20,000 lines, of which `code_lines` are code and the rest equates and comments.
/// Modules that are mostly not code also call a macro.
pub fn assembler(modules: usize, code_lines: usize) -> String {
    let (blocks, equates) = (code_lines / BLOCK_LINES, (MODULE_LINES - code_lines) / 2);
    let random = &mut Rng::with_seed(1);
    let mut lines = vec!["store: macro value\n\tld (hl),value\n\tinc hl\n\tendm".to_owned()];
    for module in 0..modules {
        let name = |blank: &str, random: &mut Rng| match blank {
            "l" => format!("part{module}_code{}", random.usize(..blocks)),
            _ => format!("part{module}_size{}", random.usize(..equates)),
        };
        lines.push(format!("\torg {}", 0x1000 + module * 0x1700));
        for index in 0..equates {
            lines.push(fill(&format!("part{module}_size{index}: equ (?d*3)+?n"), random, name));
        }
        lines.extend((0..equates).map(|_| fill("; ?w ?w ?w ?w ?w ?w", random, name)));
        for block in 0..blocks {
            lines.push(format!("part{module}_code{block}:"));
            for _ in 3..BLOCK_LINES {
                let calls_macro = equates > code_lines && random.u8(..100) < 3;
                let statement =
                    if calls_macro { "store ?n" } else { INSTRUCTIONS[random.usize(..32)] };
                let comment = if random.u8(..5) == 0 { "\t; ?w ?w ?w" } else { "" };
                lines.push(fill(&format!("\t{statement}{comment}"), random, name));
            }
            lines.push(format!("\tdjnz part{module}_code{block}"));
            lines.push(format!("\tjr z,part{module}_code{}", (block + 1).min(blocks - 1)));
        }
    }
    lines.join("\n") + "\n"
}

/// Spectrum BASIC that takes about 40 KB when it is stored.
pub fn basic() -> String {
    const LINES: u32 = 560;
    let random = &mut Rng::with_seed(2);
    let line = |number: u32| {
        let statements: Vec<&str> = match random.u8(..12) {
            0 => vec!["REM ?w ?w ?w ?w ?w"],
            count => (0..=count % 3).filter_map(|_| random.choice(STATEMENTS)).collect(),
        };
        let target = |_: &str, random: &mut Rng| (random.u32(1..=LINES) * 10).to_string();
        format!("{} {}\n", number * 10, fill(&statements.join(": "), random, target))
    };
    (1..=LINES).map(line).collect()
}
