//! Part of the build script: lists the files of every template and example for `tsdev new`.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// In order of name, without outputs and hidden files.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = found.filter(|entry| {
        entry.file_name() != "build" && !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let mut paths: Vec<PathBuf> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

/// Writes `projects.rs`: a slice with each file's project, its path there, and its bytes.
pub fn projects() {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets this"));
    let mut rows = String::new();
    // Watching a whole project would rebuild tsdev whenever the project was built. A new one
    // is noticed by the page that lists them.
    for entry in
        ["templates", "examples"].into_iter().flat_map(|folder| entries(&root.join(folder)))
    {
        if entry.is_dir() && !entry.join("src").is_dir() {
            continue;
        }
        let parts = entries(&entry);
        for watched in if entry.is_dir() { &parts[..] } else { std::slice::from_ref(&entry) } {
            println!("cargo::rerun-if-changed={}", watched.display());
        }
        let project = entry.file_name().unwrap_or_default().to_string_lossy();
        for file in parts.into_iter().flat_map(files) {
            let path =
                file.strip_prefix(&entry).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            rows += &format!("({project:?}, {path:?}, include_bytes!({file:?})),\n");
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this"));
    fs::write(folder.join("projects.rs"), format!("&[\n{rows}]\n"))
        .expect("OUT_DIR can be written");
}
