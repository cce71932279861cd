//! The tape that `savetap FILE,START` asks for.

use tsdev_assembler::{Device, SavedProgram};
use tsdev_model::{MemoryFiles, SPECTRUM_48, SPECTRUM_128};
use tsdev_tape::Tape;

use crate::{Autostart, Overrides, Root};

/// It is that of a project with the same bytes in the same places, and so has tsdev's own loader.
pub fn loading_tape(name: &str, program: &SavedProgram) -> Result<Tape, String> {
    let is_128 = program.device == Device::Spectrum128;
    let (mut files, mut source) = (MemoryFiles::default(), String::new());
    for (index, (start, bytes)) in program.blocks.iter().enumerate() {
        if is_128 {
            source += &format!(" page {}\n", start.page.ram_number().unwrap_or(0));
        }
        source += &format!(" org {}\n incbin \"{index}\"\n", start.address);
        files = files.with(index.to_string(), bytes);
    }
    if is_128 {
        source += &format!(" page {}\n", program.page_in_window);
    }
    source += &format!(" savetap \"tape\",{}\n", program.entry);
    let main = format!("{name}.asm");
    let model = if is_128 { &SPECTRUM_128 } else { &SPECTRUM_48 };
    let overrides = Overrides { model: Some(model), ..Overrides::default() };
    let report = crate::build(&files.with(&main, source), &Root::Assembler(main.into()), overrides);
    let error = report.diagnostics.iter().find(|it| it.is_error()).map(|it| it.message.clone());
    report
        .build
        .map(|build| build.tape(Autostart::default()))
        .ok_or_else(|| error.unwrap_or_default())
}
