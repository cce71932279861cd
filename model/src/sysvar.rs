//! Addresses of the system variables, under the names in the manuals.

macro_rules! system_variables {
    ($table:ident: $($name:ident = $address:literal,)*) => {
        $(pub const $name: u16 = $address;)*
        pub(crate) const $table: &[(&str, u16)] = &[$((stringify!($name), $address)),*];
    };
}

pub(crate) use system_variables;

system_variables! { SINCLAIR:
    KSTATE = 23552, LAST_K = 23560, REPDEL = 23561, REPPER = 23562, DEFADD = 23563,
    K_DATA = 23565, TVDATA = 23566, STRMS = 23568, CHARS = 23606, RASP = 23608, PIP = 23609,
    ERR_NR = 23610, FLAGS = 23611, TV_FLAG = 23612, ERR_SP = 23613, LIST_SP = 23615,
    MODE = 23617, NEWPPC = 23618, NSPPC = 23620, PPC = 23621, SUBPPC = 23623, BORDCR = 23624,
    E_PPC = 23625, VARS = 23627, DEST = 23629, CHANS = 23631, CURCHL = 23633, PROG = 23635,
    NXTLIN = 23637, DATADD = 23639, E_LINE = 23641, K_CUR = 23643, CH_ADD = 23645,
    X_PTR = 23647, WORKSP = 23649, STKBOT = 23651, STKEND = 23653, BREG = 23655, MEM = 23656,
    FLAGS2 = 23658, DF_SZ = 23659, S_TOP = 23660, OLDPPC = 23662, OSPPC = 23664, FLAGX = 23665,
    STRLEN = 23666, T_ADDR = 23668, SEED = 23670, FRAMES = 23672, UDG = 23675, COORDS = 23677,
    P_POSN = 23679, PR_CC = 23680, ECHO_E = 23682, DF_CC = 23684, DF_CCL = 23686,
    S_POSN = 23688, S_POSNL = 23690, SCR_CT = 23692, ATTR_P = 23693, MASK_P = 23694,
    ATTR_T = 23695, MASK_T = 23696, P_FLAG = 23697, MEMBOT = 23698, RAMTOP = 23730,
    P_RAMT = 23732,
}

system_variables! { TIMEX:
    ERRLN = 23734, ERRC = 23736, ERRS = 23738, ERRT = 23739, SYSCON = 23740, MSTBOT = 23744,
    VIDMOD = 23746, ARSFLAG = 23750,
}

// 128 BASIC keeps these in the printer buffer. The first six are routines.
system_variables! { OF_128:
    SWAP = 23296, YOUNGER = 23316, ONERR = 23325, PIN = 23343, POUT = 23348, POUT2 = 23370,
    TARGET = 23384, RETADDR = 23386, BANKM = 23388, RAMRST = 23389, RAMERR = 23390, BAUD = 23391,
    SERFL = 23393, COL = 23395, WIDTH = 23396, TVPARS = 23397, FLAGS3 = 23398, N_STR1 = 23399,
    HD_00 = 23409, HD_0B = 23410, HD_0D = 23412, HD_0F = 23414, HD_11 = 23416, SC_00 = 23418,
    SC_0B = 23419, SC_0D = 23421, SC_0F = 23423, OLDSP = 23425, SFNEXT = 23427, SFSPACE = 23429,
    ROW01 = 23432, ROW23 = 23433, ROW45 = 23434, SYNRET = 23435, LASTV = 23437, RNLINE = 23442,
    RNFIRST = 23444, RNSTEP = 23446, STRIP1 = 23448, STRIP2 = 23456, TSTACK = 23551,
}

/// Where a model keeps the system variables that every family has.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    pub err_nr: u16,
    pub flags: u16,
    pub err_sp: u16,
    pub ramtop: u16,
    pub ppc: u16,
    pub e_ppc: u16,
    pub vars: u16,
    pub dest: u16,
    pub e_line: u16,
    pub ch_add: u16,
    pub x_ptr: u16,
    pub stkbot: u16,
    pub stkend: u16,
    pub breg: u16,
    pub mem: u16,
    pub membot: u16,
    pub nxtlin: u16,
    pub oldppc: u16,
    pub flagx: u16,
    pub strlen: u16,
    pub seed: u16,
    pub frames: u16,
    /// Holds the start of the workspace. The ZX81's is where its edit line would be.
    pub workspace: u16,
    /// Holds the address after the program. It is also the first of the pointers, up to STKEND,
    /// that follow the memory they point into when that moves.
    pub program_end: u16,
}

macro_rules! shared {
    ($of:ident, $breg:ident, $workspace:ident, $program_end:ident) => {
        Shared {
            err_nr: $of::ERR_NR,
            flags: $of::FLAGS,
            err_sp: $of::ERR_SP,
            ramtop: $of::RAMTOP,
            ppc: $of::PPC,
            e_ppc: $of::E_PPC,
            vars: $of::VARS,
            dest: $of::DEST,
            e_line: $of::E_LINE,
            ch_add: $of::CH_ADD,
            x_ptr: $of::X_PTR,
            stkbot: $of::STKBOT,
            stkend: $of::STKEND,
            breg: $of::$breg,
            mem: $of::MEM,
            membot: $of::MEMBOT,
            nxtlin: $of::NXTLIN,
            oldppc: $of::OLDPPC,
            flagx: $of::FLAGX,
            strlen: $of::STRLEN,
            seed: $of::SEED,
            frames: $of::FRAMES,
            workspace: $of::$workspace,
            program_end: $of::$program_end,
        }
    };
}
pub(crate) use shared;

impl Shared {
    /// [`NUMERIC_RESULT`], wherever FLAGS is.
    pub fn numeric_result(&self) -> Flag {
        Flag { address: self.flags, ..NUMERIC_RESULT }
    }

    /// [`RUNNING`], wherever FLAGS is.
    pub fn running(&self) -> Flag {
        Flag { address: self.flags, ..RUNNING }
    }
}

/// The 256 bytes before the system variables, in which a line for the printer is drawn.
pub const PRINTER_BUFFER: u16 = 0x5B00;

/// One bit of a system variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    pub address: u16,
    pub mask: u8,
}

pub(crate) const fn flag(address: u16, bit: u8) -> Flag {
    Flag { address, mask: 1 << bit }
}

/// The last character printed was a space, so a keyword needs none before it.
pub const AFTER_SPACE: Flag = flag(FLAGS, 0);
pub const PRINTER_IN_USE: Flag = flag(FLAGS, 1);
/// Keys give letters rather than keywords.
pub const TYPING_LETTERS: Flag = flag(FLAGS, 3);
/// TS2068: codes that are both a character and a keyword print as the character.
pub const SHARED_CODES_ARE_TEXT: Flag = flag(FLAGS, 4);
/// 128K: 128 BASIC is running, and not the 48 BASIC of the second ROM alone.
pub const IN_128_BASIC: Flag = flag(FLAGS, 4);
pub const KEY_WAITING: Flag = flag(FLAGS, 5);
pub const NUMERIC_RESULT: Flag = flag(FLAGS, 6);
/// Running, rather than checking syntax.
pub const RUNNING: Flag = flag(FLAGS, 7);
pub const LOWER_SCREEN: Flag = flag(TV_FLAG, 0);
pub const REDRAW_INPUT: Flag = flag(TV_FLAG, 3);
pub const CLEAR_LOWER_ON_KEY: Flag = flag(TV_FLAG, 5);
pub const SCREEN_DIRTY: Flag = flag(FLAGS2, 0);
pub const PRINTER_BUFFER_USED: Flag = flag(FLAGS2, 1);
pub const CAPS_LOCK: Flag = flag(FLAGS2, 3);
pub const KEYBOARD_CHANNEL: Flag = flag(FLAGS2, 4);
pub const IN_INPUT: Flag = flag(FLAGX, 5);
pub const INPUT_IS_NUMERIC: Flag = flag(FLAGX, 6);
pub const INPUT_LINE: Flag = flag(FLAGX, 7);
/// TS2068: ON ERR GO TO is in force.
pub const ON_ERR_ARMED: Flag = flag(ERRLN + 1, 7);
/// TS2068: an error has been trapped, and BREAK is ignored.
pub const ON_ERR_TRAPPED: Flag = flag(ERRLN + 1, 6);
