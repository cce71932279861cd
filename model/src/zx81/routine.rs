//! The ROM routines that machine code calls.

macro_rules! routines {
    ($($routine:ident $name:literal $address:literal,)*) => {
        /// A ROM routine. All three machines have it at the same address.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Routine { $($routine = $address),* }

        impl Routine {
            pub const ALL: &[Routine] = &[$(Routine::$routine),*];

            /// The customary name, as an assembler symbol.
            pub fn name(self) -> &'static str {
                match self { $(Routine::$routine => $name),* }
            }
        }
    };
}

routines! {
    NextAddress "CH_ADD_1" 0x0049,
    SetAddress "TEMP_PTR2" 0x004D,
    RestoreMode "SLOW_FAST" 0x0207,
    SaveAndSync "DISPLAY_SYNC" 0x0220,
    Frame "DISPLAY_1" 0x0229,
    DrawText "DISPLAY_TEXT" 0x0281,
    EndFrame "DISPLAY_END" 0x028F,
    Margin "DISPLAY_3" 0x0292,
    StartMargin "DISPLAY_MARGIN" 0x029B,
    Resume "DISPLAY_RESUME" 0x02A4,
    DrawRows "DISPLAY_5" 0x02B5,
    Keyboard "KEYBOARD" 0x02BB,
    StopDisplay "SET_FAST" 0x02E7,
    New "NEW" 0x03C3,
    Decode "DECODE" 0x07BD,
    PrintDigit "OUT_CODE" 0x07EB,
    PrintCharacter "PRINT_CH" 0x07F1,
    PrintAny "PRINT_SP" 0x07F5,
    PrintOnScreen "ENTER_CH" 0x0808,
    Copy "COPY" 0x0869,
    PrintAt "PRINT_AT" 0x08F5,
    SetPosition "LOC_ADDR" 0x0918,
    FindKeyword "TOKEN_ADD" 0x0975,
    MakeRoom "MAKE_ROOM" 0x099E,
    LineAddress "LINE_ADDR" 0x09D8,
    NextItem "NEXT_ONE" 0x09F2,
    Cls "CLS" 0x0A2A,
    ClearRows "B_LINES" 0x0A2C,
    ReclaimBetween "RECLAIM_1" 0x0A5D,
    Reclaim "RECLAIM_2" 0x0A60,
    PrintLineNumber "OUT_NUM" 0x0A98,
    PrintString "PR_STRING" 0x0B6B,
    PlotStacked "PLOT_UNPLOT" 0x0BAF,
    Plot "PLOT" 0x0BB2,
    StackToBc "STK_TO_BC" 0x0BF5,
    StackToA "STK_TO_A" 0x0C02,
    Scroll "SCROLL" 0x0C0E,
    ExpectNumber "CLASS_6" 0x0D92,
    FindWord "FIND_INT" 0x0EA7,
    TestRoom "TEST_ROOM" 0x0EC5,
    Fast "FAST" 0x0F23,
    Slow "SLOW" 0x0F2B,
    Pause "PAUSE_BC" 0x0F35,
    BreakKey "BREAK_KEY" 0x0F46,
    Debounce "KEY_DONE" 0x0F4B,
    Scanning "SCANNING" 0x0F55,
    LookVars "LOOK_VARS" 0x111C,
    StackStore "STK_STORE" 0x12C3,
    StackFetch "STK_FETCH" 0x13F8,
    Clear "CLEAR" 0x149A,
    StackA "STACK_A" 0x151D,
    StackBc "STACK_BC" 0x1520,
    FloatToBc "FP_TO_BC" 0x158A,
    FloatToA "FP_TO_A" 0x15CD,
    PrintNumber "PRINT_FP" 0x15DB,
    Calculate "CALCULATE" 0x199D,
}

impl Routine {
    pub fn address(self) -> u16 {
        self as u16
    }

    pub fn at(address: u16) -> Option<Routine> {
        Routine::ALL.iter().copied().find(|routine| routine.address() == address)
    }
}
