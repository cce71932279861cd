//! Random programs of the kind that inference must get right: whole numbers near the edges of their
//! forms, loops, guards, subscripts, subroutines and computed jumps.

use fastrand::Rng;
use tsdev_model::Model;

use crate::support::is_zx81;

const SETUP: &str = "LET A=1¦LET B=0¦LET C=«k»¦LET D=-«d»¦LET E=«k»¦LET X=5¦LET Y=9¦LET SUM=0¦LET F=.5¦LET I=1¦\
    LET J=1¦LET A$=\"ABCDEF\"¦LET B$=\"\"¦DIM P(8)¦DIM Q(3,4)¦DIM R(300)¦DIM T$(4,5)¦DIM U$(9)¦LET N=6+«d»";
const VARIABLES: &str = "A¦B¦C¦D¦E¦X¦Y¦SUM¦A¦B¦X¦Y";
const CONSTANTS: &str =
    "0¦1¦2¦3¦4¦5¦7¦8¦10¦16¦31¦100¦127¦128¦254¦255¦256¦1000¦16384¦32767¦32768¦65535";
const LEAVES: &str =
    "«v»¦«v»¦«v»¦«v»¦«k»¦«d»¦«d»¦-«k»¦I¦J¦N¦LEN A$¦INT (RND*«k»)¦P(«p»)¦Q(«3»,«4»)";
const INTEGERS: &str = "«n»+«n»¦«n»+«n»¦«n»-«n»¦«n»-«n»¦«n»*«d»¦«v»*«v»¦(«n»)*«k»¦(«n»)¦-«v»¦ABS («n»)¦SGN («n»)¦\
    INT ((«n»)/«+»)¦INT («v»/(1+ABS «v»))¦«%»¦(«c»)¦(«c»)¦(«n» AND «c»)¦(«n» OR «c»)¦INT (RND*«k»+«d»)¦\
    INT (RND*«d»-«k»)¦INT (ABS «v»*RND)¦INT (F*«k»)¦CODE («s»)¦LEN («s»)¦R(«r»)¦VAL \"«v»+«d»\"";
const FLOATS: &str =
    "«n»/«+»¦F*«n»¦F+«n»¦SQR ABS «v»¦«v»/2*2¦RND*«k»¦INT (100*SIN «v»)¦W(1+ABS SGN «v»)";
const COMPARISONS: &str = "=¦<>¦<¦>¦<=¦>=";
const CONDITIONS: &str = "ABS X/3=INT (ABS X/3)¦INT (ABS Y/(1+ABS J))<>ABS Y/(1+ABS J)¦ABS F/2=INT (ABS F/2)¦«v»«=»«k»¦«v»«=»«d»¦«v»«=»-«d»¦«v»«=»«v»¦«n»«=»«n»¦«v»+«d»«=»«k»¦«v»¦NOT «v»¦«v»«=»F¦\
    «v»«=»«k» AND «v»«=»«d»¦«v»«=»«d» OR «v»«=»«k»¦P(«p») OR R(«r»)¦«s»«=»«s»¦RND«=».5";
const STRINGS: &str = "A$¦B$¦\"X\"¦\"\"¦\"AB\"¦T$(«4»)¦T$(«4»,«3»)¦U$(«p»)¦U$(«3» TO «p»)¦(A$+\"XYZW\")(«3» TO )¦\
    \"ABCDEFGH\"(«p»)¦STR$ «v»¦CHR$ (38+«p»)¦(B$ AND «v»)¦A$+STR$ «v»¦U$( TO «p»)+B$";
const STATEMENTS: &str = "LET «v»=«n»¦LET «v»=«n»¦LET «v»=«n»¦«++»¦«++»¦«++»¦LET P(«p»)=«n»¦LET Q(«3»,«4»)=«n»¦\
    LET R(«r»)=«k»¦LET P(2)=P(2)+«n»¦LET Q(2,3)=Q(2,3)-«k»¦LET W(«3»)=«n»¦IF «c» THEN LET «v»=«n»¦IF «c» THEN «++»¦\
    IF X>«k» THEN LET X=«d»¦IF Y<0 THEN LET Y=«k»¦IF A=«d» THEN LET A=0¦PRINT AT «p»,«p»;«n»;\" \";«s»¦\
    PRINT AT 9,0;«v»,«v»¦LET A$=«s»¦LET B$=«s»¦LET T$(«4»)=«s»¦LET U$(«p»)=«s»¦LET U$(«3» TO «p»)=U$¦PLOT «p»,«p»¦\
    LET LATE=«n»¦LET Z$=«s»¦LET F=«f»¦GOSUB 7000¦GOSUB 7100¦GOSUB 7200¦GOSUB 6900+100*«3»";
const RISKS: &str = "LET «v»=P(«n»)¦PRINT AT «v»,«v»;¦LET «v»=LATE¦LET B$=A$(«v» TO «v»)¦LET «v»=«f»¦NEXT I¦\
    LET I=I+«d»¦DIM P(8+«d»)¦LET B$=A$(«v»)¦LET P(«p»)=«f»¦PLOT «v»,«v»¦LET «v»=Q(«v»,«v»)¦POKE 16+ABS SGN «v»,«v»";
const SPECTRUM_STATEMENTS: &str = "LET «v»=FN A(«n»)¦LET «v»=FN B(«v»,FN B(«n»,«d»))¦LET B$=FN C$(«s»,«3»)¦\
    RESTORE : READ «v»,B$,P(«p»)¦RESTORE 8990+10*«3»: READ «v»¦PRINT INK «p»; PAPER «3»; OVER SGN ABS «v»;AT 3,«p»;«s»¦\
    PLOT 99,99: DRAW 9*«p»-40,«p»*«3»-9¦LET «v»=ATTR («p»,«p»)+POINT («p»,«p»)¦LET B$=SCREEN$ («p»,«p»)¦\
    POKE 64000+«p»,«k»/256: LET «v»=PEEK (64000+«p»)¦INPUT \"\"";

pub struct Games {
    random: Rng,
    model: &'static Model,
    /// How often, in a hundred, a statement may well fail, and an operand has a fraction.
    risk: u8,
    lines: Vec<String>,
    is_marking: bool,
}

impl Games {
    pub fn new(model: &'static Model, seed: u64) -> Games {
        let mut random = Rng::with_seed(seed);
        let risk = [0, 0, 3, 10][random.usize(..4)];
        Games { random, model, risk, lines: Vec::new(), is_marking: false }
    }

    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        self.random.choice(choices.split('¦').collect::<Vec<_>>()).unwrap()
    }

    fn is_risky(&mut self) -> bool {
        self.random.u8(..100) < self.risk
    }

    /// Picks a form and fills its holes. A number in one stands for a subscript up to that.
    fn fill(&mut self, forms: &str, depth: u8) -> String {
        let mut text = String::new();
        for (index, piece) in self.pick(forms).split(['«', '»']).enumerate() {
            let deeper = depth.saturating_sub(1);
            text += &match piece {
                _ if index % 2 == 0 => piece.to_owned(),
                "v" => self.pick(VARIABLES).to_owned(),
                "k" => self.pick(CONSTANTS).to_owned(),
                "=" => self.pick(COMPARISONS).to_owned(),
                "d" => self.random.u8(..5).to_string(),
                "+" => self.pick("1¦2¦3¦7¦8¦10¦256¦1000¦-2").to_owned(),
                "n" if self.is_risky() => self.fill(FLOATS, deeper),
                "n" if depth == 0 || self.random.u8(..3) == 0 => self.fill(LEAVES, 0),
                "n" => self.fill(INTEGERS, deeper),
                "f" => self.fill(FLOATS, deeper),
                "c" => self.fill(CONDITIONS, deeper),
                "s" => self.fill(STRINGS, 0),
                "%" => {
                    let (whole, divisor) = (self.pick(VARIABLES), self.pick("2¦5¦8¦256¦1000¦N"));
                    format!("({whole}-{divisor}*INT ({whole}/{divisor}))")
                }
                "++" => {
                    let variable = self.pick(VARIABLES);
                    format!(
                        "LET {variable}={variable}{}",
                        self.fill("+1¦-1¦+«d»¦-«k»¦+«k»¦+«n»¦*2", deeper)
                    )
                }
                "p" => self.subscript(8),
                "r" => self.subscript(300),
                most => self.subscript(most.parse().unwrap()),
            };
        }
        text
    }

    fn subscript(&mut self, most: u16) -> String {
        let variable = self.pick("I¦J¦X¦A");
        match self.random.u8(..6) {
            0 => format!("1+INT (RND*{most})"),
            1 => format!("2+SGN {variable}"),
            2 => format!("1+({variable}>0 AND {variable}<{most})*{variable}"),
            _ => self.random.u16(1..=most).to_string(),
        }
    }

    fn add(&mut self, forms: &str) {
        let depth = self.random.u8(..3);
        let text = self.fill(forms, depth);
        self.lines.extend(text.split('\n').map(str::to_owned));
    }

    fn statement(&mut self) {
        if self.is_risky() {
            self.add(RISKS);
        } else if !is_zx81(self.model) && self.random.u8(..6) == 0 {
            self.add(SPECTRUM_STATEMENTS);
        } else {
            self.add(STATEMENTS);
        }
    }

    /// `counters` are the variables that are free for loops.
    fn block(&mut self, counters: &[&str]) {
        for _ in 0..self.random.u8(1..5) {
            let label = self.lines.len();
            if self.is_marking && self.random.u8(..4) == 0 {
                let is_open = self
                    .lines
                    .iter()
                    .rfind(|it| it.starts_with('#'))
                    .is_some_and(|it| it == "#compile");
                self.add(if is_open { "#endcompile" } else { "#compile" });
            }
            match (self.random.u8(..12), counters) {
                (0..3, [counter, inner @ ..]) => {
                    let range = self.pick(
                        "1 TO «d»¦1 TO N¦«d» TO 1 STEP -1¦253 TO 256¦2 TO -2 STEP -2¦32766 TO 32768¦65533 TO 65535¦\
                         -65533 TO -65534 STEP -1¦SGN «v» TO 2¦0 TO 1 STEP .5¦1 TO 2.5¦0 TO 600 STEP 200¦1 TO 3 STEP 1+(«c»)",
                    );
                    self.add(&format!("FOR {counter}={range}"));
                    self.block(inner);
                    self.add(&format!(
                        "NEXT {counter}¦NEXT {counter}¦NEXT {counter}¦IF «c» THEN NEXT {counter}"
                    ));
                }
                (3, [counter, inner @ ..]) => {
                    self.add(&format!("LET {counter}{counter}=«d»\n@l{label}: REM"));
                    self.block(inner);
                    self.add(&format!("LET {counter}{counter}={counter}{counter}-1\nIF {counter}{counter}>0 THEN GOTO @l{label}"));
                }
                (4, _) => {
                    self.add(&format!(
                        "IF «c» THEN GOTO @l{label}¦IF «c» THEN GOTO @l{label}+(«c»)"
                    ));
                    self.statement();
                    self.add(&format!("@l{label}: REM\nREM"));
                }
                _ => self.statement(),
            }
        }
    }

    pub fn program(&mut self) -> String {
        let has_colons = !is_zx81(self.model);
        self.is_marking = self.random.u8(..5) == 0;
        self.add(if has_colons { "1 LET K=0" } else { "1 FAST" });
        SETUP.split('¦').chain(["DIM W(N)"]).for_each(|statement| self.add(statement));
        let handles_errors = self.model.dialect.timex_keywords && self.random.u8(..6) == 0;
        if handles_errors {
            self.add("LET TRIES=0: ON ERR GO TO 8000\n@again: REM");
        }
        for _ in 0..3 {
            self.block(&["I", "J", "K"]);
        }
        if handles_errors {
            self.add("ON ERR RESET");
        }
        self.add("STOP¦GOTO 9999");
        self.add("7000 «++»\nIF «c» THEN RETURN\nLET «v»=«n»\nRETURN");
        self.add("7100 FOR L=1 TO «d»\n«++»\nIF «c» THEN RETURN\nNEXT L\nRETURN");
        self.add("7200 LET N=N-1\n«++»\nIF N>4 THEN GOSUB 7200\nLET N=N+1\nRETURN");
        if handles_errors {
            self.add("8000 LET TRIES=TRIES+1: LET «v»=«d»: IF TRIES>3 THEN ON ERR RESET: STOP");
            self.add("GO TO @again¦ON ERR CONTINUE");
        }
        if has_colons {
            self.add("8500 DEF FN A(X)=X+Y-«k»: DEF FN B(A,B)=A*«d»-B: DEF FN C$(A$,X)=(A$+\"123\")( TO X)");
            self.add("9000 DATA «k»,\"Q\",-«k»\n9010 DATA «d»\n9020 DATA «k»");
        }
        if self.lines.iter().rfind(|it| it.starts_with('#')).is_some_and(|it| it == "#compile") {
            self.add("#endcompile");
        }
        self.lines.join("\n")
    }
}
