//! Programs that the 128K's second ROM could not run for the compiled code.

use tsdev_basic::grammar::{check_line, with_hidden};
use tsdev_basic::{Analysis, Line, Program, tokenise};
use tsdev_compiler::{Options, compile};
use tsdev_model::{Model, SPECTRUM_48, SPECTRUM_128};

fn refusal(text: &str, model: &'static Model) -> Option<String> {
    let dialect = model.dialect;
    let typed = tokenise(text, dialect).bytes;
    let body = with_hidden(&typed, &check_line(&typed, dialect).hidden);
    let program = Program::new(vec![Line::new(10, body, dialect)]);
    let options = Options {
        model,
        program_start: model.program_start(),
        ceiling: Model::UDG_START,
        start_line: None,
        saved_variables: &[],
        marks: &Default::default(),
        instructions: Vec::new(),
    };
    compile(&program, &Analysis::of(&program, dialect), &options).err().map(|error| error.message)
}

#[test]
fn a_statement_of_the_editor_rom_is_refused_by_name() {
    for (text, name) in [
        ("CLS: PLAY \"c\"", "PLAY"),
        ("LOAD !\"a\" CODE", "LOAD !"),
        ("FORMAT \"p\";300", "FORMAT"),
        ("SPECTRUM", "SPECTRUM"),
        ("COPY", "COPY"),
    ] {
        let message = refusal(text, &SPECTRUM_128).expect(text);
        assert!(message.contains(&format!(": {name} is run by")), "{message}");
    }
    assert_eq!(refusal("COPY", &SPECTRUM_48), None);
    assert_eq!(refusal("CLEAR 49151: POKE 23388,17: OUT 32765,17: PRINT 1", &SPECTRUM_128), None);
}
