//! The machines, as far as a tape can tell them apart.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Ts2068,
    Spectrum,
    Ts1000,
    Ts1500,
    Zx81,
}

/// What a file says about the machine that it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub machine: Machine,
    /// Words that can follow "because".
    pub reason: &'static str,
}

impl Machine {
    pub const ALL: [Machine; 5] =
        [Machine::Ts2068, Machine::Spectrum, Machine::Ts1000, Machine::Ts1500, Machine::Zx81];

    /// The name of its model in a manifest.
    pub fn name(self) -> &'static str {
        match self {
            Machine::Ts2068 => "2068",
            Machine::Spectrum => "48",
            Machine::Ts1000 => "1000",
            Machine::Ts1500 => "1500",
            Machine::Zx81 => "zx81",
        }
    }

    pub fn named(name: &str) -> Option<Machine> {
        Machine::ALL.into_iter().find(|machine| machine.name() == name)
    }

    pub fn clock_hz(self) -> u32 {
        match self {
            Machine::Ts2068 => 3_528_000,
            Machine::Spectrum => 3_500_000,
            Machine::Ts1000 | Machine::Ts1500 | Machine::Zx81 => 3_250_000,
        }
    }

    /// Whether it saves [`crate::Zx81Program`]s rather than blocks.
    pub fn saves_programs(self) -> bool {
        !matches!(self, Machine::Ts2068 | Machine::Spectrum)
    }
}
