//! The addresses that real programs call besides the named routines. Many are inside a routine, past
//! a check or the fetching of its operands.

mod work;

use tsdev_model::{Model, token};

use crate::entry::EntryPoint;

/// In the table, for a ROM that has no such entry point.
const NONE: u16 = 0;

macro_rules! unnamed {
    ($($routine:ident $name:literal $spectrum:tt $timex:tt,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Unnamed { $($routine),* }

        /// Each with the name by which it is known, and its Spectrum and TS2068 addresses.
        const ALL: &[(Unnamed, &str, [u16; 2])] = &[$((Unnamed::$routine, $name, [$spectrum, $timex])),*];
    };
}

unnamed! {
    EndInterrupt "KEY_INT" 0x0048 0x0048,
    ErrorInL "ERROR_3" 0x0055 0x0055,
    BeforeNmi "BEFORE_RESET" 0x0064 0x0064,
    Nmi "RESET" 0x0066 0x0066,
    ReadNextByte "CH_ADD_1" 0x0074 0x0074,
    ReadByteAfter "TEMP_PTR1" 0x0077 0x0077,
    ReadByte "TEMP_PTR2" 0x0078 0x0078,
    TransferBytes "SA_CODE_5" 0x0708 NONE,
    Transfer "SA_ALL" 0x075A NONE,
    Load "LD_ALL" 0x0761 NONE,
    Return "RET" 0x096F 0x1601,
    Save "SA_CONTRL" 0x0970 NONE,
    NewLine "PO_ENTER" 0x0A4F 0x0566,
    FirstOperand "PO_TV_2" 0x0A6D 0x0584,
    KeepOperand "PO_TV_2_DE" 0x0A70 0x0587,
    KeepControl "PO_TV_1" 0x0A7D 0x0594,
    ChangeOutput "PO_CHANGE" 0x0A80 0x0597,
    LastOperand "PO_CONT" 0x0A87 0x059E,
    ObeyControl "PO_CONT_HL" 0x0A90 0x05A7,
    PrintAt "PO_AT" 0x0A9B 0x05B2,
    PrintHere "PO_ABLE" 0x0AD9 0x05F0,
    StorePosition "PO_STORE" 0x0ADC 0x05F3,
    FetchPosition "PO_FETCH" 0x0B03 0x061A,
    MakeBlockShape "PO_GR_1" 0x0B38 0x066D,
    PrintUdgOrKeyword "PO_T_UDG" 0x0B52 NONE,
    PrintFromFont "PO_CHAR" 0x0B65 0x069A,
    PrintShape "PR_ALL" 0x0B7F 0x06B4,
    PrintStackedShape "PR_ALL_POP" 0x0B98 0x06CD,
    PrintShapeInRow "PR_ALL_DE" 0x0B99 0x06CE,
    PrintKeyword "PO_TOKENS" 0x0C10 0x0745,
    PrintAndKeep "PO_SAVE" 0x0C3B 0x0776,
    FindMessage "PO_SEARCH" 0x0C41 0x077C,
    MakeLineAvailable "PO_SCR" 0x0C55 0x0790,
    OutOfScreen "REPORT_5" 0x0C86 0x07C1,
    ResetKeyboardChannel "CL_CHAN" 0x0D94 0x08CF,
    SetLowerPosition "CL_SET_LOWER" 0x0DE9 0x0924,
    SetPositionOnLine "CL_SET_1" 0x0DEE 0x0929,
    SetPositionInRow "CL_SET_2" 0x0DF4 0x092F,
    AttributeRows "CL_ATTR" 0x0E88 0x09C3,
    AddressOfRow "CL_ADDR_A" 0x0E9E 0x09D9,
    CopyRows "COPY_B" 0x0EAF 0x0A05,
    FlushPrinter "COPY_BUFF" 0x0ECD 0x0A23,
    EmptyPrinterBuffer "CLEAR_PRB" 0x0EDF 0x0A35,
    Editor "EDITOR" 0x0F2C 0x0A82,
    KeyFound "KEY_DONE" 0x111B 0x0C81,
    Greet "RAM_SET_END" 0x125C NONE,
    ListAndPrompt "MAIN_EXEC" 0x12A2 0x0E28,
    Prompt "MAIN_1" 0x12A9 0x0E2F,
    WaitForInput "WAIT_KEY1" 0x15DE 0x11D9,
    LookForInput "INPUT_AD" 0x15E6 0x11E1,
    UseChannel "CHAN_FLAG" 0x1615 0x1248,
    JumpToHl "CALL_JUMP" 0x162C 0x1264,
    UseUpperScreen "CHAN_S" 0x1642 0x12A8,
    MakeOneSpace "ONE_SPACE" 0x1652 0x12B8,
    EmptyEditLine "SET_MIN" 0x16B0 0x133F,
    FindInTable "INDEXER" 0x16DC 0x136B,
    SkipNumber "NUMBER" 0x18B6 0x1602,
    PrintFlashing "OUT_FLASH" 0x18C1 0x160D,
    PrintPlace "OUT_SP_NO" 0x192A 0x1676,
    Difference "DIFFER" 0x19DD 0x1745,
    PrintStoredNumber "OUT_NUM_2" 0x1A28 0x1795,
    PrintFourPlaces "OUT_NUM_3" 0x1A30 0x179D,
    NextTwoNumbers "NEXT_2NUM" 0x1C79 0x1BDC,
    Nonsense "REPORT_C" 0x1C8A 0x1BED,
    NumberOrZero "FETCH_NUM" 0x1CDE 0x1C49,
    RestoreTo "REST_RUN" 0x1E45 0x1ECA,
    Randomize "RANDOMIZE" 0x1E4F 0x1ED4,
    RandomizeFrom "RAND_BC" 0x1E52 0x1ED7,
    GoTo "GO_TO" 0x1E67 0x1EF1,
    GoToStatement "GO_TO_2" 0x1E73 0x1EFD,
    Out "OUT" 0x1E7A 0x1F04,
    Poke "POKE" 0x1E80 0x1F0A,
    AddressAndByte "TWO_PARAM" 0x1E85 0x1F0F,
    OutOfRange "REPORT_B" 0x1E9F 0x1F29,
    OutOfMemory "REPORT_4" 0x1F15 0x1FCF,
    Clear "CLEAR" 0x1EAC 0x1F36,
    ClearTo "CLEAR_RUN" 0x1EAF 0x1F39,
    MemoryUsed "FREE_MEM" 0x1F1A NONE,
    PauseStacked "PAUSE" 0x1F3A 0x1FEB,
    SetInkOrPaper "CO_TEMP_7" 0x2234 0x23DE,
    BorderStacked "BORDER" 0x2294 0x243E,
    PixelAddressUnder "PIXEL_ADD_TOP" 0x22AC 0x2605,
    PixelAddress2 "PIXEL_ADD_2" 0x22B1 0x260A,
    PointAt "POINT_BC" 0x22CE 0x2627,
    PlotAndReset "PLOT_BC" 0x22DF 0x2638,
    StackToA "STK_TO_A" 0x2314 0x266D,
    DrawAndReset "LINE_DRAW" 0x2477 0x27D0,
    ResetStream "RESET_A" NONE 0x24AA,
    IsChecking "SYNTAX_Z" 0x2530 0x2889,
    ScreenCharacterAt "S_SCRN_BC" 0x2538 0x2891,
    AttributeAt "S_ATTR_BC" 0x2583 0x28DA,
    StackSlice "STK_ST_0" 0x2AB1 0x2E6F,
    StackString "STK_STO_S" 0x2AB2 0x2E70,
    Subscript "INT_EXP2" 0x2ACD 0x2E8B,
    Assign "LET" 0x2AFF 0x2EBD,
    IsAlphanumeric "ALPHANUM" 0x2C88 0x3046,
    IsLetter "ALPHA" 0x2C8D 0x304B,
    IsNotDigit "NUMERIC" 0x2D1B 0x30D9,
    StackDigit "STK_DIGIT" 0x2D22 0x30E0,
    StackDigits "INT_TO_FP" 0x2D3B 0x30F9,
    ScaleByTen "E_TO_FP" 0x2D4F 0x310D,
    FetchInteger "INT_FETCH" 0x2D7F 0x313D,
    StoreInteger "INT_STORE" 0x2D8E 0x314C,
    Subtract "SUBTRACT" 0x300F 0x33CE,
    Add "ADDITION" 0x3014 0x33D3,
    Multiply "MULTIPLY" 0x30CA 0x3489,
    Divide "DIVISION" 0x31AF 0x356E,
    Lengthen "RE_STACK" 0x3297 0x3656,
    TestRoomForValue "TEST_5_SP" 0x33A9 0x3768,
    CopyValue "MOVE_FP" 0x33C0 0x377F,
    IsZero "TEST_ZERO" 0x34E9 0x3904,
    StackPointers "STK_PNTRS" 0x35BF 0x39DA,
    Int "INT" 0x36AF 0x3ACA,
    Exp "EXP" 0x36C4 0x3ADF,
    Ln "LN" 0x3713 0x3B2E,
    Cos "COS" 0x37AA 0x3BC5,
    Sin "SIN" 0x37B5 0x3BD0,
    Tan "TAN" 0x37DA 0x3BF5,
    Asn "ASN" 0x3833 0x3C4E,
    Acs "ACS" 0x3843 0x3C5E,
    Sqr "SQR" 0x384A 0x3C65,
    Power "TO_POWER" 0x3851 0x3C6C,
}

impl Unnamed {
    pub fn address(self, model: &Model) -> u16 {
        ALL[self as usize].2[usize::from(model.board.is_timex())]
    }

    fn name(self) -> &'static str {
        ALL[self as usize].1
    }

    /// The keyword, if it works out a function of the top value.
    fn function(self) -> Option<u8> {
        Some(match self {
            Unnamed::Int => token::INT,
            Unnamed::Exp => token::EXP,
            Unnamed::Ln => token::LN,
            Unnamed::Cos => token::COS,
            Unnamed::Sin => token::SIN,
            Unnamed::Tan => token::TAN,
            Unnamed::Asn => token::ASN,
            Unnamed::Acs => token::ACS,
            Unnamed::Sqr => token::SQR,
            _ => return None,
        })
    }

    fn of(model: &Model) -> impl Iterator<Item = Unnamed> {
        ALL.iter().map(|(routine, ..)| *routine).filter(|routine| routine.address(model) != NONE)
    }

    pub fn at(address: u16, model: &Model) -> Option<Unnamed> {
        Unnamed::of(model).find(|routine| routine.address(model) == address)
    }

    pub fn entry_points(model: &Model) -> impl Iterator<Item = EntryPoint> {
        Unnamed::of(model)
            .map(|it| EntryPoint { name: it.name(), location: it.address(model).into() })
    }
}
