//! `sldopt comment`, and the comments that it picks out for a debugger.

use tsdev_model::{Location, Span};

use crate::pass::{PLACEMENT_LIMIT, Pass};
use crate::record::Comment;
use crate::scanner::{Parsed, Scanner, key};

const KEYWORD_LIMIT: usize = 100;

impl Pass<'_, '_> {
    /// Carries out an `sldopt`, and says if it could.
    pub fn debugging_option(&mut self, line: &mut Scanner) -> Parsed<bool> {
        if line.word().is_none_or(|word| key(word) != key("comment")) {
            return Ok(false);
        }
        loop {
            let start = line.mark();
            let (keyword, span) = line.name()?;
            if self.symbols.comment_keywords().len() > KEYWORD_LIMIT {
                return Err(line.error(start, format!("there are over {KEYWORD_LIMIT} keywords")));
            } else if self.options.records {
                self.symbols.add_comment_keyword(keyword, span);
            }
            if !line.eat(b',') {
                return Ok(true);
            }
        }
    }

    pub fn running_location(&self) -> Location {
        self.paging.running_page().at(self.here() as u16)
    }

    /// Looks at the comments from `gap_start` to the next statement, and gives where that runs.
    /// One on the gap's first line belongs to the statement before it.
    #[cold]
    pub fn note_comments(
        &mut self,
        reader: &Scanner,
        gap_start: usize,
        last_statement: Location,
    ) -> Location {
        let here = self.running_location();
        let Some(recorder) = &mut self.output.recorder else { return here };
        let comments = &mut recorder.records.comments;
        let mut start = gap_start;
        for line in reader.text[gap_start..reader.at].split('\n') {
            if let Some(offset) = line.find(';').into_iter().chain(line.find("//")).min()
                && self.symbols.comment_keywords().iter().any(|it| line[offset..].contains(it))
                && comments.len() < PLACEMENT_LIMIT
            {
                comments.push(Comment {
                    span: Span::new(reader.origin.file, start + offset..start + line.len()),
                    call: self.call.as_ref().map(|call| call.outermost),
                    location: if start == gap_start { last_statement } else { here },
                });
            }
            start += line.len() + 1;
        }
        here
    }
}
