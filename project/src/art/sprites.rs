//! Sprites as bytes for machine code to draw.

use tsdev_graphics::{Target, animations};

use super::ArtBuilder;
use crate::code::Data;
use crate::manifest::DataSheet;
use crate::map::SymbolKind;

impl ArtBuilder<'_, '_> {
    pub(super) fn sprites(&mut self, DataSheet { sheet, format, wanted }: &DataSheet) {
        let drawings = self.drawings(sheet, Target::Data);
        let mut data = Data::new(&sheet.file, *wanted);
        for frames in animations(&drawings) {
            self.measure(&frames[0].name, "frames", frames.len());
            for frame in frames {
                let bytes = frame.data(*format);
                self.claim(SymbolKind::Sprite, &frame.name, frame.span);
                self.measure(&frame.name, "width", frame.columns());
                self.measure(&frame.name, "height", frame.height());
                self.measure(&frame.name, "size", bytes.len());
                data.label(&frame.name);
                data.bytes.extend(bytes);
            }
        }
        self.exhibit(&sheet.file, "data", &drawings, &[]);
        self.art.data.push(data);
    }
}
