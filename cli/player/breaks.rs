//! The places that a user names for breakpoints.

use std::path::Path;

use tsdev_live::Version;
use tsdev_live::debug::{Breakpoint, Site};
use tsdev_model::{Diagnostic, SourceFile, Sources};

use crate::console::CommandResult;
use crate::disk;

/// The source that `path` leads to.
pub fn source_at<'a>(path: &Path, sources: &'a Sources) -> Option<&'a SourceFile> {
    sources.iter().map(|(_, file)| file).find(|file| disk::is_same_file(&file.path, path))
}

/// The same, or else the one source whose path ends so.
fn source_named<'a>(name: &str, sources: &'a Sources) -> Result<&'a SourceFile, String> {
    let files = sources.iter().map(|(_, file)| file);
    let matches: Vec<&SourceFile> = files.filter(|file| file.path.ends_with(name)).collect();
    match (source_at(name.as_ref(), sources), &matches[..]) {
        (Some(file), _) | (None, &[file]) => Ok(file),
        (None, []) => Err(format!("the program has no file {name}")),
        (None, [first, second, ..]) => {
            Err(format!("that could be {} or {}", first.path.display(), second.path.display()))
        }
    }
}

/// A label, `FILE:LINE` or `$ADDRESS`.
pub fn site_of(place: &str, version: Option<&Version>) -> Result<Site, String> {
    let line = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    if let Some(digits) = place.strip_prefix('$').or(place.strip_prefix("0x")) {
        let address = u16::from_str_radix(digits, 16);
        address.map(Site::Address).map_err(|_| "an address is from $0000 to $FFFF".to_owned())
    } else if let Some((name, line)) = line {
        let file = source_named(name, &version.ok_or("a tape has no source")?.sources)?;
        Ok(Site::Line { file: file.path.clone(), text: (*file.text).into(), line, column: None })
    } else {
        Ok(Site::Label(place.trim_start_matches('@').to_owned()))
    }
}

pub fn breakpoints(places: &[String], version: Option<&Version>) -> CommandResult<Vec<Breakpoint>> {
    let mut breakpoints = Vec::new();
    for (id, place) in (1..).zip(places) {
        let site = site_of(place, version).and_then(|site| site.places(version).map(|_| site));
        let site = site.map_err(|cause| {
            Diagnostic::error(format!("cannot break at `{place}`: {cause}"))
                .hint("a place is a label, FILE:LINE or $ADDRESS")
        })?;
        breakpoints.push(Breakpoint::at(id, site));
    }
    Ok(breakpoints)
}
