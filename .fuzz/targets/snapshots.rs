//! What the snapshots' targets share.

use std::io::Cursor;

use tsdev_tape::{Format, Media, Snapshot};

/// A file is refused with an offset, or else is written and read back as the same machine.
pub fn round_trip(input: &[u8], format: Format) {
    _ = tsdev_tape::is_z80_snapshot(input);
    _ = Media::read_from(Cursor::new(input), Some(format), &mut |_| {});
    match Snapshot::read(input, format) {
        Ok(snapshot) => {
            let file = snapshot.write(format).unwrap();
            assert!(Snapshot::read(&file, format).unwrap() == snapshot);
        }
        Err(refusal) => assert!(refusal.0.starts_with("at byte "), "{refusal}"),
    }
}
