//! Programs that need so much of the runtime that it must make its economies.

use tsdev_model::Model;

use crate::generated::varied;
use crate::support::is_zx81;

/// The compiler can tell nothing of O and O$, and only that P and R are whole.
const START: &str = "LET O=PEEK 1/PEEK 2-PEEK 3¦LET P=PEEK 3-PEEK 4¦LET R=PEEK 1*PEEK 2*PEEK 3¦\
    LET O$=STR$ O+STR$ P+STR$ PEEK 5¦DIM O(PEEK 1,PEEK 2)¦DIM P(9)¦DIM R(9)";
const SHARED: &str = "PRINT SIN O;COS O;TAN O;ASN O;ACS O;ATN O;LN O;EXP O;SQR O¦\
    IF R/3=INT (R/3) THEN LET R=R+1¦PRINT AT P,O;O$,TAB O;INKEY$;CHR$ O¦CLS¦PLOT O,P¦\
    LET O(P,P)=O(O,O)¦LET P(O)=P¦LET R(P)=PEEK 6¦PRINT SGN P(O);R(P)+1¦\
    LET O$(P TO O)=O$(P)+O$( TO P)+O$(P TO )¦IF O$<O$(2)+O$ THEN PRINT O$=INKEY$¦\
    LET O=SGN O*ABS O-INT (O/P)+RND*VAL O$¦LET O=CODE O$+SGN P*ABS P+INT (RND*PEEK 7)¦\
    PRINT PEEK 8*PEEK 9;INT (PEEK 8/(1+PEEK 9))¦FOR Q=O TO P STEP O\nFOR S=1 TO P\nNEXT Q¦\
    FOR Q=1 TO PEEK 1\nNEXT Q¦PAUSE O¦RAND O¦POKE O,PEEK O¦CLS\n#pace 2\nPRINT¦LET O=USR O¦\
    GOSUB 9900¦GOSUB 9900+SGN ABS P¦GOTO 9890+SGN ABS P";
const SPECTRUM: &str = "CIRCLE O,O,O¦DRAW O,O,O¦DRAW O,P¦INK O¦BORDER O¦BEEP O,O¦\
    PRINT #O;POINT (O,O);ATTR (O,O);USR O$;VAL$ O$¦LPRINT O$+SCREEN$ (O,O);O$+STR$ O¦\
    RESTORE O¦READ O,O$¦LET O=O^O";
const ZX81: &str = "SCROLL¦INPUT O¦LET O=O**O";
const TIMEX: &str = "SOUND O,O¦PRINT STICK (O,O)";
/// A program's code may be only twice its size, and these statements are dense.
const PADDING: usize = 1500;

/// A generated program, and a part that never runs. The seed says how much of the runtime that names.
pub fn crowded(model: &'static Model, seed: u64) -> String {
    let mut statements: Vec<&str> = SHARED.split('¦').collect();
    statements.extend(if is_zx81(model) { ZX81 } else { SPECTRUM }.split('¦'));
    if model.dialect.timex_keywords {
        statements.extend(TIMEX.split('¦'));
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let left_out = [0, 0, 10, 20, 40][random.usize(..5)];
    statements.retain(|_| random.u8(..100) >= left_out);
    // Each may be passed over, so that the compiler learns nothing from its not failing.
    let mut unused = START.replace('¦', "\n");
    unused.extend(statements.iter().map(|it| format!("\nIF PEEK 9 THEN {it}")));
    if !is_zx81(model) {
        unused = unused.replace("RAND", "RANDOMIZE");
    }

    let (first, power) = if is_zx81(model) { (200, "**") } else { (10, "^") };
    // Few generated powers have an operand that is worked out, which the other must not overwrite.
    let powers = format!("LET POWERS=9{power}INT (RND*4)+(INT (RND*9)){power}3");
    let way_in =
        format!("\n{} {powers}\n{} IF PEEK 0=1 THEN GOTO 9100\n{first} ", first - 2, first - 1);
    let program = varied(model, seed);
    let program = program.replacen(&format!("\n{first} "), &way_in, 1);
    let padding = "X".repeat(PADDING);
    format!(
        "{program}\n9090 STOP\n9100 REM {padding}\n{unused}\n9890 STOP\n9891 STOP\n9900 LET P=-P\n9901 RETURN"
    )
}
