//! Programs like those of `assembler`, at the same addresses in several pages, and a trunk that
//! calls each in turn. On the TS2068 the pages are a cartridge's ROMs, and the data is in RAM.

use fastrand::Rng;

use super::Program;
use super::assembler::{Code, Home};
use crate::Rig;

pub struct Paged {
    is_cartridge: bool,
    has_basic_loop: bool,
    /// Each with its page, as a manifest has it.
    branches: Vec<(String, Code)>,
    /// What is before the trunk, and between its lines.
    padding: [usize; 2],
    remarks: usize,
}

impl Paged {
    fn page_in(&self, page: &str, label: &str) -> String {
        match page {
            "dock" => " xor a\n out ($FF),a\n ld a,$40\n out ($F4),a\n".to_owned(),
            "exrom" => " ld a,$80\n out ($FF),a\n ld a,$40\n out ($F4),a\n".to_owned(),
            _ => format!(" ld a,16+$${label}\n call page_in\n"),
        }
    }

    fn trunk(&self) -> String {
        let turns = if self.has_basic_loop { 1 } else { 8 };
        let mut text = format!(
            " ds {}\ntotal: dw 0\nleft: db 0\ntrunk: ld a,{turns}\n ld (left),a\nturn:\n",
            self.padding[0]
        );
        for (page, code) in &self.branches {
            let start = code.spell("{start}", &format!("_{page}"));
            text += &self.page_in(page, &start);
            text += &format!(" call {start}\n{}", " nop\n".repeat(self.padding[1]));
            text += " ld hl,(total)\n add hl,hl\n adc hl,bc\n ld (total),hl\n";
        }
        text += " ld hl,left\n dec (hl)\n jp nz,turn\n";
        text + if self.is_cartridge {
            " xor a\n out ($F4),a\n out ($FF),a\n ld bc,(total)\n ret\n"
        } else {
            " ld a,16\n call page_in\n ld bc,(total)\n ret\npage_in: ld (BANKM),a\n ld bc,$7FFD\n out (c),a\n ret\n"
        }
    }
}

impl Program for Paged {
    fn new(rig: Rig, random: &mut Rng) -> Paged {
        let is_cartridge = rig.model.board.is_timex();
        let (home, pages) = if is_cartridge {
            (Home::Rom, vec!["dock", "exrom"])
        } else {
            (Home::Page, random.choose_multiple(["0", "1", "3", "4", "6"], 3))
        };
        let branches =
            pages.into_iter().map(|it| (it.to_owned(), Code::at_home(home, rig, random)));
        let branches = branches.collect();
        Paged { is_cartridge, has_basic_loop: random.bool(), branches, padding: [1, 0], remarks: 0 }
    }

    fn edit(&mut self, random: &mut Rng) {
        match random.u8(..10) {
            0 => self.padding[random.usize(..2)] += 1,
            1 => self.remarks += 1,
            _ => {
                let index = random.usize(..self.branches.len());
                self.branches[index].1.edit(random);
            }
        }
    }

    fn text(&self) -> String {
        let call = if self.has_basic_loop {
            "FOR I=1 TO 8\nLET S=USR @trunk\nNEXT I"
        } else {
            "LET S=USR @trunk"
        };
        let mut text = format!(
            "{}{call}\nPRINT S\n--- asm\n{}",
            "REM NOTE\n".repeat(self.remarks),
            self.trunk()
        );
        for (page, code) in self.branches.iter().filter(|_| self.is_cartridge) {
            text += &code.source(|is_data| is_data, &format!("_{page}"));
        }
        for (page, code) in &self.branches {
            let source = code.source(|is_data| !is_data || !self.is_cartridge, &format!("_{page}"));
            text += &format!("\n--- page {page}\n{source}");
        }
        text
    }
}
