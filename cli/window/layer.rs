//! A drawing that is kept as a texture for as long as what it shows stays the same.

use sdl2::pixels::PixelFormatEnum;
use sdl2::render::{BlendMode, Texture, TextureCreator};
use sdl2::video::WindowContext;

use super::canvas::Canvas;

pub type Textures = &'static TextureCreator<WindowContext>;

pub struct Layer<T>(Option<(T, Texture<'static>)>);

impl<T> Default for Layer<T> {
    fn default() -> Layer<T> {
        Layer(None)
    }
}

impl<T: PartialEq> Layer<T> {
    /// The texture for `subject`, with its width and height.
    pub fn of(
        &mut self,
        subject: T,
        textures: Textures,
        draw: impl FnOnce(&T) -> Option<Canvas>,
    ) -> Result<(&Texture<'static>, u32, u32), String> {
        let (_, texture) = match self.0.take().filter(|(drawn, _)| *drawn == subject) {
            Some(kept) => self.0.insert(kept),
            None => {
                let Canvas(image) = draw(&subject).ok_or("there is nothing to draw")?;
                let made = textures.create_texture_static(
                    PixelFormatEnum::RGBA32,
                    image.width(),
                    image.height(),
                );
                let mut texture = made.map_err(|error| error.to_string())?;
                texture
                    .update(None, image.data(), image.width() as usize * 4)
                    .map_err(|error| error.to_string())?;
                texture.set_blend_mode(BlendMode::Blend);
                self.0.insert((subject, texture))
            }
        };
        let size = texture.query();
        Ok((texture, size.width, size.height))
    }
}
