//! The names of the warnings. `docs/basic.md` explains each.

macro_rules! warnings {
    ($($warning:ident $name:literal,)*) => {
        /// Something that the machine accepts but the author probably did not mean.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($warning),* }

        impl Warning {
            pub const ALL: &[Warning] = &[$(Warning::$warning),*];

            /// The name by which users silence it.
            pub fn name(self) -> &'static str {
                match self { $(Warning::$warning => $name),* }
            }
        }
    };
}

warnings! {
    UnassignedVariable "unassigned-variable",
    MissingLine "missing-line",
    NextWithoutFor "next-without-for",
    UnreachableLine "unreachable-line",
    UndefinedUdg "undefined-udg",
    OtherModelKeyword "other-model-keyword",
    KeywordCharacter "keyword-character",
    KeywordInVal "keyword-in-val",
    SpectrumRomAddress "spectrum-rom-address",
    MissingBlock "missing-block",
    ComputedJump "computed-jump",
    LineOrder "line-order",
    EmptyProgram "empty-program",
    RemHidesData "rem-hides-data",
    DisplayRegister "display-register",
    CodeAbove32K "code-above-32k",
}

impl Warning {
    pub fn named(name: &str) -> Option<Warning> {
        Warning::ALL.iter().copied().find(|warning| warning.name().eq_ignore_ascii_case(name))
    }
}
