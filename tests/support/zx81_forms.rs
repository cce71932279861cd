//! The generator's forms for the ZX81, which has one statement to a line and no DATA or FN.

use super::generator::Generator;

const SETUP: &str = "LET A=3¦LET B=-2.5¦LET C=1000¦LET I=1¦LET X=.3¦LET Y=0¦LET SCORE=12345678¦\
    LET TOTAL2=7¦LET HIGH=-1¦LET A$=\"HELLO\"¦LET B$=\"\"¦LET C$=\"TIMEX sinclair\"¦DIM N(5)¦DIM M(3,4)¦\
    DIM T$(3,6)¦DIM S$(5)";
/// `ld bc,42` and `ret` at 16514, and then room to POKE.
const CODE: &str = r"1 REM \{1}\{42}\{0}\{201}0123456789";

pub const VARIABLES: &str = r"A¦B¦C¦X¦Y¦SCORE¦TOTAL2¦HI\{0}GH";
pub const ITEMS: &str = "«n»¦«n»¦«s»¦«s»¦«s»¦AT «21»,«31»¦AT «9»,«31»¦TAB «40»";
pub const STRINGS: &str = r#"«w»¦«w»¦"X"¦""¦"HELLO, world"¦"SAY `HI`"¦"\::\ .\!:\|'\1"¦"A\{PRINT}\{THEN}\{<=}\{RND}\{SIN} \{OR}"¦"\{67}\{195}\{**}"¦"1+2"¦"0123456789 ABCDEFGHIJ KLMNOPQRST UVWXYZ"¦S$"#;

pub fn numbers(roll: u32, wildness: u32) -> &'static str {
    match roll {
        _ if roll < wildness * 3 => {
            "«n»/«n»¦«n»**«n»¦LN «n»¦SQR «n»¦ASN «n»¦ACS «n»¦EXP «n»¦TAN «n»¦VAL («s»)¦Q¦N(«n»)¦M(«n»)¦M(1,2,3)"
        }
        0..500 => "«n»+«n»¦«n»-«n»¦«n»*«n»¦(«n»)¦-«n»¦«n»/(1+ABS «n»)¦«n»/7¦(«n»+«n»)",
        500..650 => {
            "(«n»<«n»)¦(«n»=«n»)¦(«n»>=«n»)¦(«n»<=«n»)¦(«n»<>«n»)¦(«n»>«n»)¦(«n» AND «n»)¦(«n» OR «n»)¦(NOT «n»)"
        }
        650..750 => "INT «n»¦INT («n»)¦ABS «n»¦SGN «n»¦RND¦N(1+«4»)¦M(1+«2»,1+«3»)",
        750..860 => {
            "LEN («s»)¦CODE («s»)¦(«s»=«s»)¦(«s»<«s»)¦(«s»>=«s»)¦(«s»<>«s»)¦VAL \"«l»\"¦VAL \"A+2.5*B\"¦VAL STR$ («n»)"
        }
        860..930 => {
            "PEEK (16518+«d»)¦PEEK (16438+«d»)¦PEEK (16396+«d»)¦PEEK 16418¦PEEK 16425¦USR 16514¦PEEK (PEEK 16396+256*PEEK 16397+6*«d»)"
        }
        _ => {
            "SIN «n»¦COS «n»¦ATN «n»¦TAN «1»¦SQR ABS «n»¦LN (1+ABS «n»)¦EXP «9»¦ASN «1»¦ACS «1»¦«9»**«3»"
        }
    }
}

pub fn strings(roll: u32, wildness: u32) -> &'static str {
    match roll {
        _ if roll < wildness * 3 => {
            "«w»(«9» TO «9»)¦«w»(«9»)¦T$(«4»,«7»)¦T$¦T$(1 TO 2)¦T$()¦A$(1,2)¦CHR$ «300»¦Z$¦S$(«9» TO )"
        }
        0..350 => "«s»+«s»¦(«s» AND «n»)¦(«s»)",
        350..650 => {
            "T$(1+«2»)¦T$(1+«2»,1+«5»)¦T$(2,2 TO 1+«4»)¦T$(1)( TO «6»)¦S$(1+«4» TO )¦«w»( TO )¦(«s»+\"ABCD\")(1+«1» TO «4»)¦\"ABCDEF\"(1+«5»)"
        }
        _ => "STR$ «v»¦STR$ («n»)¦CHR$ «255»¦INKEY$",
    }
}

pub fn statements(roll: u32, wildness: u32, never_waits: bool) -> &'static str {
    match roll {
        _ if roll < wildness => {
            "RETURN¦NEXT A¦NEXT Q¦STOP¦CLEAR¦DIM Z(«n»)¦DIM A$(«3»)¦DIM Y(99,999)¦FOR Z=2 TO 1¦PLOT «n»,«n»¦LET A$(«9» TO «9»)=«s»¦\
             LET T$=«s»¦LET Z(1)=1¦LET Z$(1)=\"\"¦PRINT AT «n»,«n»;¦PRINT TAB «n»;¦SAVE \"\"¦POKE 16518,«n»¦POKE 16418,«4»¦LIST «9999»¦RAND 1+ABS «n»"
        }
        0..250 => {
            "LET «v»=«n»¦LET «v»=«n»¦LET N(1+«4»)=«n»¦LET M(1+«2»,1+«3»)=«n»¦LET FRESH=«n»¦LET U=«n»¦LET C=PEEK 16402"
        }
        250..380 => {
            "LET «w»=«s»¦LET «w»=«s»¦LET T$(1+«2»)=«s»¦LET T$(1+«2»,2 TO «5»)=«s»¦LET S$=«s»¦LET S$(1+«4»)=«s»¦LET N$=«s»¦LET A$()=«s»"
        }
        380..660 => "PRINT «p»¦PRINT «p»¦PRINT «p»¦PRINT «p»¦PRINT «p»¦PRINT¦PRINT AT 0,0;«p»",
        660..760 => "PLOT «63»,«43»¦UNPLOT «63»,«43»¦PLOT «3»,40+«3»¦UNPLOT «3»,40+«3»",
        760..810 => "SCROLL",
        810..900 => {
            "POKE 16518+«d»,«63»¦POKE 16507,-«255»¦RAND 1+«9999»¦DIM E(1+«30»)¦DIM E$(1+«5»,1+«9»)¦DIM F(2,1+«3»,2)"
        }
        900..930 => "CLS¦CLS¦LIST 9000",
        930..950 if never_waits => "LPRINT «p»¦LPRINT «p»¦COPY¦LLIST 9000¦FAST",
        930..970 if !never_waits => {
            "PAUSE «2»¦COPY¦LPRINT «p»¦LPRINT «p»¦LLIST 9000¦FAST¦FAST¦SLOW"
        }
        _ => "GOSUB 7000¦GOSUB 7010¦IF «n» THEN LET «v»=«n»",
    }
}

impl Generator {
    pub fn zx81_program(&mut self) -> String {
        let mut lines: Vec<String> = SETUP.split('¦').map(str::to_owned).collect();
        self.random.shuffle(&mut lines);
        // Mostly in FAST, which takes a sixth of the time to try.
        lines.insert(0, self.pick(if self.never_waits { "FAST" } else { "FAST¦FAST¦FAST¦REM" }));
        lines.insert(0, CODE.to_owned());
        for number in (200..).step_by(100).take(self.random.usize(2..16)) {
            let forms = match self.random.u32(..12) {
                0 => "IF «n» THEN ▒¦IF «n»>«n» THEN ▒¦IF «s»<«s» THEN IF «n» THEN ▒",
                1 => {
                    "FOR I=«2» TO 3\n▒\nNEXT I¦FOR J=2 TO -1 STEP -1.5\n▒\n▒\nNEXT J¦\
                     FOR K=0 TO .5 STEP .25\nFOR L=1 TO 2\n▒\nNEXT L\nNEXT K¦FOR J=3 TO 1\n▒\nNEXT J"
                }
                2 => "▒\nGOTO ░¦IF «n» THEN GOTO ░¦REM 1:\"",
                _ => "▒¦▒\n▒",
            };
            // Loops count with plain numbers, so that they stay short.
            let wildness = std::mem::take(&mut self.wildness);
            let ahead = number + 100 * self.random.u32(1..4) - self.random.u32(..2);
            let mut text = self.fill(forms, 1).replace('░', &ahead.to_string());
            self.wildness = wildness;
            while text.contains('▒') {
                text = text.replacen('▒', &self.statement(), 1);
            }
            lines.push(format!("{number} {text}"));
        }
        lines.extend([
            self.pick("6999 STOP¦6999 GOTO 9999"),
            self.fill("7000 LET «v»=«n»\n7005 PRINT «p»\n7010 LET «w»=«s»\n7020 RETURN", 1),
            self.fill("9000 IF «n» THEN PRINT «p»", 1),
        ]);
        lines.join("\n")
    }
}
