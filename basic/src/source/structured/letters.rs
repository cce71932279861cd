//! Choosing what the machine is to call each name.
//!
//! A name that the machine can hold is kept. The choice depends only on which names there are, so
//! moving lines about changes no letter.

use std::collections::{BTreeMap, BTreeSet};

use tsdev_model::{Dialect, token};

use super::clause::Reading;
use super::words::Key;
use crate::grammar::Kind;
use crate::notation::Keywords;

#[derive(Clone, Debug, Default)]
pub(in crate::source) struct Letters {
    /// Each name, and whether it can have only one letter.
    wanted: BTreeMap<Key, bool>,
    /// A name that is missing here has found no letter.
    stored: BTreeMap<Key, String>,
}

/// The letters for a name, the best first: its own, and then the rest.
fn choices(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(char::is_ascii_lowercase).chain('a'..='z')
}

fn with_letter(key: &Key, letter: char) -> Key {
    let sign = if key.kind == Kind::String { "$" } else { "" };
    Key { text: format!("{letter}{sign}"), ..*key }
}

impl Key {
    fn is_one_letter(&self) -> bool {
        self.text.trim_end_matches('$').len() == 1
    }
}

/// Gives each of `keys` a letter that is not `taken`, while there are any. Those that are one letter
/// choose first, and then all get their initials that can.
pub(super) fn share_out(keys: &[&Key], taken: &mut BTreeSet<Key>) -> BTreeMap<Key, String> {
    let mut stored = BTreeMap::new();
    for (must_be_one_letter, reach) in [(true, 1), (false, 1), (false, usize::MAX)] {
        for key in keys.iter().filter(|key| key.is_one_letter() || !must_be_one_letter) {
            let mut candidates = choices(&key.text).take(reach).map(|it| with_letter(key, it));
            if !stored.contains_key(*key)
                && let Some(free) = candidates.find(|candidate| !taken.contains(candidate))
            {
                stored.insert((*key).clone(), free.text.clone());
                taken.insert(free);
            }
        }
    }
    stored
}

impl Letters {
    pub(super) fn of(reading: &Reading) -> Letters {
        let mut letters = Letters::default();
        let mut constants = Vec::new();
        for clause in 0..reading.clauses.len() {
            let line = reading.line_of(clause);
            let definitions = reading.definitions(clause).into_iter().flatten();
            constants.extend(definitions.map(|definition| line.key(definition.name)));
            let parameters: BTreeSet<Key> =
                reading.parameters(clause).iter().map(|word| line.key(word)).collect();
            for word in reading.words(clause) {
                let key = line.key(word);
                let is_short = key.is_function
                    || key.kind != Kind::Number
                    || key.is_one_letter()
                    || matches!(line.before(word), Some(token::FOR | token::NEXT));
                if !parameters.contains(&key) {
                    *letters.wanted.entry(key).or_default() |= is_short;
                }
            }
        }
        for constant in constants {
            letters.wanted.remove(&constant);
        }
        letters.choose(reading.dialect);
        letters
    }

    /// One choice for all the names of several programs.
    pub fn shared<'a>(all: impl Iterator<Item = &'a Letters>, dialect: Dialect) -> Letters {
        let mut letters = Letters::default();
        for (key, is_short) in all.flat_map(|letters| &letters.wanted) {
            *letters.wanted.entry(key.clone()).or_default() |= is_short;
        }
        letters.choose(dialect);
        letters
    }

    fn choose(&mut self, dialect: Dialect) {
        let those = |is_short: bool| {
            self.wanted.iter().filter(move |wanted| *wanted.1 == is_short).map(|(key, _)| key)
        };
        let mut stored = share_out(&those(true).collect::<Vec<_>>(), &mut BTreeSet::new());

        // The machine has no `_`. Without it, a name may be a letter, a keyword or another name.
        let keywords = Keywords::new(dialect, true);
        let mut taken: BTreeSet<String> = those(false).map(|key| key.text.clone()).collect();
        let mut last_suffixes: BTreeMap<String, u32> = BTreeMap::new();
        for key in those(false) {
            let mut text = key.text.replace('_', "");
            if text != key.text {
                let stem = text.clone();
                let suffix = last_suffixes.entry(stem.clone()).or_insert(1);
                let is_keyword = keywords.at_start_of(stem.as_bytes()).is_some();
                let stem = if is_keyword { format!("v{stem}") } else { stem };
                text.clone_from(&stem);
                while text.len() == 1 || !taken.insert(text.clone()) {
                    *suffix += 1;
                    text = format!("{stem}{suffix}");
                }
            }
            stored.insert(key.clone(), text);
        }
        self.stored = stored;
    }

    pub(super) fn stored(&self, key: &Key) -> Option<&str> {
        self.stored.get(key).map(String::as_str)
    }

    /// The names that have the letters which `key` could have had.
    pub(super) fn rivals(&self, key: &Key) -> impl Iterator<Item = &str> {
        let is_rival = |other: &&Key| {
            (other.is_function, other.kind) == (key.is_function, key.kind) && self.wanted[*other]
        };
        self.stored.keys().filter(is_rival).map(|other| other.text.as_str())
    }
}
