//! The file formats, by name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tap,
    Tzx,
    /// One ZX81 program, without its name.
    P,
    /// Any number of ZX81 programs, each after its name.
    P81,
    Wav,
    /// A TS2068 cartridge.
    Dck,
}

impl Format {
    pub const ALL: [Format; 6] =
        [Format::Tap, Format::Tzx, Format::P, Format::P81, Format::Wav, Format::Dck];

    pub fn extension(self) -> &'static str {
        match self {
            Format::Tap => "tap",
            Format::Tzx => "tzx",
            Format::P => "p",
            Format::P81 => "p81",
            Format::Wav => "wav",
            Format::Dck => "dck",
        }
    }

    pub fn named(extension: &str) -> Option<Format> {
        let extension = if extension == "81" { "p" } else { extension };
        Format::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }
}
