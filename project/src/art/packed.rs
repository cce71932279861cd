//! Files that are kept in memory as ZX0, for the program to unpack.

use tsdev_graphics::zx0;
use tsdev_model::{Diagnostic, display};

use super::memo::Memo;
use super::{Studio, screen};
use crate::Region;
use crate::code::Data;
use crate::manifest::PackedFile;

pub fn pack(bytes: &[u8]) -> Result<Vec<u8>, String> {
    static PACKED: Memo<Vec<u8>, Result<Vec<u8>, String>> = Memo::new(256);
    PACKED.get(bytes.to_vec(), || zx0::pack(bytes).map(|packed| packed.bytes))
}

impl Studio<'_, '_> {
    pub(super) fn packed(&mut self, source: &PackedFile) {
        let PackedFile { file, name, image, to, at } = source;
        let read = self.read_packed(source);
        // One that cannot be read still has its symbols, so that their uses are not errors.
        let (size, bytes) = self.report(read).unwrap_or_default();
        self.claim("packed file or sprite", name, file.span);
        self.measure(name, "size", size);
        let mut data = Data::new(file, *at);
        data.label(name);
        data.bytes = bytes;
        if let Some(start) = to.map(|(address, _)| address).or(image.map(|_| display::PIXELS)) {
            data.unpacking = Some((format!("{name}_unpack"), start));
            let (name, span) = (format!("unpacked {name}"), to.map(|(_, span)| span).or(file.span));
            self.art.destinations.push(Region { name, start, size, span });
        }
        self.art.data.push(data);
    }

    /// Its size, and its bytes once packed.
    fn read_packed(&mut self, source: &PackedFile) -> Result<(usize, Vec<u8>), Diagnostic> {
        let (file, model) = (&source.file, self.memory.model);
        let bytes = match source.image {
            Some(options) => {
                let screen = screen::read(file, options, model, self.loader, self.diagnostics);
                screen.map_or_else(|| vec![0], |screen| screen.scr().to_vec())
            }
            None => self.loader.bytes(&file.path, file.span)?,
        };
        if let Some((to, span)) =
            source.to.filter(|(to, _)| usize::from(*to) + bytes.len() > 1 << 16)
        {
            let message = format!("{} bytes at {to} would run past the end of memory", bytes.len());
            return Err(Diagnostic::error(message).at(span));
        }
        Ok((bytes.len(), pack(&bytes).map_err(|cause| file.cannot_use(&cause))?))
    }
}
