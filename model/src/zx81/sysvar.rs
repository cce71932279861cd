//! Addresses of the system variables, under the names in the manual.

use crate::sysvar::{Flag, flag, system_variables};

system_variables! { ALL:
    ERR_NR = 16384, FLAGS = 16385, ERR_SP = 16386, RAMTOP = 16388, MODE = 16390, PPC = 16391,
    VERSN = 16393, E_PPC = 16394, D_FILE = 16396, DF_CC = 16398, VARS = 16400, DEST = 16402,
    E_LINE = 16404, CH_ADD = 16406, X_PTR = 16408, STKBOT = 16410, STKEND = 16412, BERG = 16414,
    MEM = 16415, DF_SZ = 16418, S_TOP = 16419, LAST_K = 16421, DEBOUNCE = 16423, MARGIN = 16424,
    NXTLIN = 16425, OLDPPC = 16427, FLAGX = 16429, STRLEN = 16430, T_ADDR = 16432, SEED = 16434,
    FRAMES = 16436, COORDS = 16438, PR_CC = 16440, S_POSN = 16441, CDFLAG = 16443, PRBUFF = 16444,
    MEMBOT = 16477,
}

/// PR_CC when the printer's buffer is empty: the low byte of its address, with bit 7 set.
pub const PRINTER_IDLE: u8 = 0xBC;

/// The last character printed was a space, so a keyword needs none before it.
pub const AFTER_SPACE: Flag = flag(FLAGS, 0);
pub const PRINTER_IN_USE: Flag = flag(FLAGS, 1);
/// Keys give letters rather than keywords.
pub const TYPING_LETTERS: Flag = flag(FLAGS, 2);
pub const IN_INPUT: Flag = flag(FLAGX, 5);
pub const INPUT_IS_NUMERIC: Flag = flag(FLAGX, 6);
/// A new key has been down for two frames. It lasts for one.
pub const KEY_WAITING: Flag = flag(CDFLAG, 0);
pub const SLOW_WANTED: Flag = flag(CDFLAG, 6);
/// NMIs are making the picture while the program runs.
pub const DISPLAY_RUNNING: Flag = flag(CDFLAG, 7);
