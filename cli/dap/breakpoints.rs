//! The client's breakpoints, and what it has been told of each.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::debug::{Breakpoint, HitRule, LogMessage, Site, StopsAt, Watched};
use tsdev_live::expression::Expression;
use tsdev_live::{Place, Version};
use tsdev_model::Loader;

use super::Adapter;
use super::places::{reference, with};
use super::wire::{self, Answer};
use crate::disk::Disk;
use crate::player::{site_of, source_at};

/// Of each kind, and for lines in each file.
const LIMIT: usize = 1000;
const FILTERS: [(&str, &str); 3] = [
    ("crashes", "Crashes"),
    ("errors", "Error reports"),
    ("reports", "Other reports, such as 0 OK and 9 STOP"),
];

/// Each request replaces one of these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Set {
    Lines(PathBuf),
    Labels,
    Addresses,
    Data,
}

struct Entry {
    wish: Wish,
    id: u32,
    /// Or what is wrong with it, whatever the build.
    breakpoint: Result<Breakpoint, String>,
    told: Value,
}

#[derive(Default)]
pub struct Breakpoints {
    sets: BTreeMap<Set, Vec<Entry>>,
    last_id: u32,
    filters: Option<Vec<String>>,
    /// The build that they were last checked against.
    checked: Weak<Version>,
}

/// A breakpoint of any kind, as the client sends it.
#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Wish {
    line: Option<usize>,
    column: Option<usize>,
    name: Option<String>,
    instruction_reference: Option<String>,
    offset: Option<i64>,
    data_id: Option<String>,
    access_type: Option<String>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Deserialize)]
pub struct Wishes {
    breakpoints: Vec<Wish>,
}

#[derive(Deserialize)]
pub struct LineArguments {
    source: Source,
    breakpoints: Option<Vec<Wish>>,
    lines: Option<Vec<usize>>,
}

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

#[derive(Deserialize)]
pub struct FilterArguments {
    filters: Vec<String>,
}

pub fn exception_filters() -> Value {
    FILTERS
        .iter()
        .map(|(name, label)| json!({"filter": name, "label": label, "default": true}))
        .collect()
}

impl Wish {
    fn breakpoint(&self, id: u32, site: Site) -> Result<Breakpoint, String> {
        fn given(text: &Option<String>) -> Option<&str> {
            text.as_deref().filter(|text| !text.trim().is_empty())
        }
        let condition = given(&self.condition).map(Expression::parse).transpose();
        Ok(Breakpoint {
            condition: condition.map_err(|error| format!("in the condition, {}", error.message))?,
            hits: given(&self.hit_condition).map(HitRule::parse).transpose()?,
            log: given(&self.log_message).map(LogMessage::parse).transpose()?,
            ..Breakpoint::at(id, site)
        })
    }
}

impl Adapter {
    fn version(&self) -> Option<&Arc<Version>> {
        self.game().ok()?.workbench.source()
    }

    /// With a file's path as the build has it.
    fn in_build(&self, breakpoint: &Breakpoint) -> Breakpoint {
        let mut breakpoint = breakpoint.clone();
        if let Site::Line { file, .. } = &mut breakpoint.site
            && let Some(source) =
                self.version().and_then(|version| source_at(file, &version.sources))
        {
            *file = source.path.clone();
        }
        breakpoint
    }

    fn status(&self, entry: &Entry) -> Value {
        let found = entry.breakpoint.clone().and_then(|breakpoint| {
            let game = self.game()?;
            let places = self.in_build(&breakpoint).site.places(self.version().map(|it| &**it))?;
            let Some((span, place)) = places.first() else { return Ok(json!({})) };
            let address =
                if let Place::Code(address) = place { Some(reference(*address)) } else { None };
            Ok(with(
                json!({"instructionReference": address}),
                span.map(|it| self.numbering.place(it, game)),
            ))
        });
        let status = json!({"id": entry.id, "verified": found.is_ok()});
        with(
            status,
            Some(
                found
                    .unwrap_or_else(|message| json!({"message": message, "line": entry.wish.line})),
            ),
        )
    }

    /// Hands them all to the debugger.
    pub(super) fn apply_breakpoints(&mut self) {
        let is_on = !self.launch.ignores_breakpoints;
        let entries = self.breakpoints.sets.values().flatten().filter(|_| is_on);
        let all = entries
            .filter_map(|entry| Some(self.in_build(entry.breakpoint.as_ref().ok()?)))
            .collect();
        let [crashes, errors, other_reports] = FILTERS.map(|(name, _)| {
            is_on
                && self
                    .breakpoints
                    .filters
                    .as_ref()
                    .is_none_or(|chosen| chosen.iter().any(|it| it == name))
        });
        // Before a launch there is no debugger, and the launch comes back here.
        let _ = self.debug(|workbench| {
            workbench.set_breakpoints(all);
            workbench.set_stops_at(StopsAt { crashes, errors, other_reports });
        });
    }

    /// After a new build, some may be on other lines, or have gained or lost their code.
    pub(super) fn tell_moved_breakpoints(&mut self) {
        let Some(version) = self.version().map(Arc::downgrade) else { return };
        if std::mem::replace(&mut self.breakpoints.checked, version.clone()).ptr_eq(&version) {
            return;
        }
        let statuses: Vec<Value> =
            self.breakpoints.sets.values().flatten().map(|it| self.status(it)).collect();
        for (entry, status) in self.breakpoints.sets.values_mut().flatten().zip(statuses) {
            if entry.told != status {
                wire::event("breakpoint", json!({"reason": "changed", "breakpoint": status}));
                entry.told = status;
            }
        }
        self.apply_breakpoints();
    }

    fn replace(
        &mut self,
        set: Set,
        wishes: Vec<Wish>,
        site: impl Fn(&Adapter, &Wish) -> Result<Site, String>,
    ) -> Answer {
        if wishes.len() > LIMIT {
            return Err(format!("there may be {LIMIT} breakpoints of a kind, or in a file"));
        }
        let mut old = self.breakpoints.sets.remove(&set).unwrap_or_default();
        let mut entries = Vec::new();
        for wish in wishes {
            // One that is as it was keeps its id, and so its count of hits.
            let same =
                old.iter().position(|entry| entry.wish == wish).map(|index| old.remove(index).id);
            self.breakpoints.last_id += 1;
            let id = same.unwrap_or(self.breakpoints.last_id);
            let breakpoint = site(self, &wish).and_then(|site| wish.breakpoint(id, site));
            let entry = Entry { wish, id, breakpoint, told: Value::Null };
            entries.push(Entry { told: self.status(&entry), ..entry });
        }
        let statuses: Value = entries.iter().map(|entry| entry.told.clone()).collect();
        self.breakpoints.sets.insert(set, entries);
        self.apply_breakpoints();
        Ok(json!({"breakpoints": statuses}))
    }

    /// The lines are those of the file as it is on the disk, which the build may not have caught up with.
    pub(super) fn set_line_breakpoints(&mut self, arguments: LineArguments) -> Answer {
        let LineArguments { source: Source { path }, breakpoints, lines } = arguments;
        let bare =
            lines.into_iter().flatten().map(|line| Wish { line: Some(line), ..Wish::default() });
        let mut loader = Loader::new(&Disk);
        let file = loader.text(&path, None).map_err(|error| error.message);
        let text: Result<Arc<str>, String> = file.map(|id| (*loader.sources.file(id).text).into());
        let wishes = breakpoints.unwrap_or_else(|| bare.collect());
        self.replace(Set::Lines(path.clone()), wishes, |adapter, wish| {
            let text = text.clone()?;
            let line = adapter.numbering.own_line(wish.line.ok_or("it has no `line`")?);
            let written = line.checked_sub(1).and_then(|index| text.lines().nth(index));
            let written = written.ok_or("the file has no such line")?;
            let column = wish.column.map(|column| adapter.numbering.own_column(column, written));
            Ok(Site::Line { file: path.clone(), text, line, column })
        })
    }

    pub(super) fn set_label_breakpoints(&mut self, Wishes { breakpoints }: Wishes) -> Answer {
        self.replace(Set::Labels, breakpoints, |adapter, wish| {
            site_of(
                wish.name.as_deref().ok_or("it has no `name`")?.trim(),
                adapter.version().map(|it| &**it),
            )
        })
    }

    pub(super) fn set_address_breakpoints(&mut self, Wishes { breakpoints }: Wishes) -> Answer {
        self.replace(Set::Addresses, breakpoints, |adapter, wish| {
            let start =
                wish.instruction_reference.as_deref().ok_or("it has no `instructionReference`")?;
            adapter.location(start, wish.offset).map(Site::Location)
        })
    }

    pub(super) fn set_data_breakpoints(&mut self, Wishes { breakpoints }: Wishes) -> Answer {
        self.replace(Set::Data, breakpoints, |_, wish| {
            if wish.access_type.as_deref().is_some_and(|access| access != "write") {
                return Err("only writes can be watched".to_owned());
            }
            let watched = wish.data_id.as_deref().and_then(Watched::parse);
            watched
                .map(Site::Data)
                .ok_or_else(|| "its `dataId` is not from `dataBreakpointInfo`".to_owned())
        })
    }

    pub(super) fn set_exception_filters(
        &mut self,
        FilterArguments { filters }: FilterArguments,
    ) -> Answer {
        let is_known = |name: &String| FILTERS.iter().any(|(known, _)| known == name);
        let statuses: Value =
            filters.iter().map(|name| json!({"verified": is_known(name)})).collect();
        self.breakpoints.filters = Some(filters);
        self.apply_breakpoints();
        Ok(json!({"breakpoints": statuses}))
    }
}
