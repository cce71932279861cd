//! The window. SDL scales the picture, by a whole number so that it stays crisp.

mod banner;
mod controls;
mod speaker;

use sdl2::event::{Event, WindowEvent};
use sdl2::keyboard::Keycode;
use sdl2::pixels::{Color, PixelFormatEnum};
use sdl2::rect::Rect;
use sdl2::render::{BlendMode, Texture, TextureCreator, WindowCanvas};
use sdl2::video::{FullscreenType, WindowContext};
use sdl2::{EventPump, hint};
use tsdev_emulator::{Input, Machine, Picture};

use crate::console::Console;
use crate::studio::{Banner, View};
use controls::Controls;
use speaker::Speaker;

const WIDTH: u32 = Picture::WIDTH as u32;
const HEIGHT: u32 = Picture::HEIGHT as u32;
const OPENING_SCALE: u32 = 3;

pub struct Window {
    canvas: WindowCanvas,
    textures: &'static TextureCreator<WindowContext>,
    picture: Texture<'static>,
    banner: Option<Banner>,
    /// The banner as drawn, and the window's width at the time.
    banner_texture: Option<(Texture<'static>, u32)>,
    /// What is in `picture` and on the screen. Drawing is skipped while nothing changes.
    shown: Picture,
    needs_drawing: bool,
    events: EventPump,
    controls: Controls,
    speaker: Option<Speaker>,
}

impl Window {
    pub fn open(title: &str, console: Console) -> Result<Window, String> {
        let no_display = || "there is no display".to_owned();
        let is_chosen = std::env::var_os("SDL_VIDEODRIVER").is_some();
        // Ctrl-C is ours to handle.
        hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
        let has_display = ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
        if cfg!(target_os = "linux") && !has_display && !is_chosen {
            return Err(no_display());
        }
        let sdl = sdl2::init()?;
        let video = sdl.video()?;
        // SDL falls back on these without a word.
        if matches!(video.current_video_driver(), "offscreen" | "dummy" | "evdev") && !is_chosen {
            return Err(
                "SDL cannot reach the display, or was built without X11's headers".to_owned()
            );
        }
        let room = video.display_usable_bounds(0).map_or(u32::MAX, |bounds| bounds.height());
        let scale = OPENING_SCALE.min(room / HEIGHT).max(1);
        let title = format!("{} - tsdev", title.replace(char::is_control, " "));
        let mut builder = video.window(&title, WIDTH * scale, HEIGHT * scale);
        let mut window = builder
            .resizable()
            .allow_highdpi()
            .position_centered()
            .build()
            .map_err(|error| error.to_string())?;
        window.set_minimum_size(WIDTH, HEIGHT).map_err(|error| error.to_string())?;
        let canvas = window.into_canvas().build().map_err(|error| error.to_string())?;
        // Textures borrow this, and there is one window for the life of the process.
        let textures = &*Box::leak(Box::new(canvas.texture_creator()));
        let picture = textures
            .create_texture_streaming(PixelFormatEnum::ARGB8888, WIDTH * 2, HEIGHT)
            .map_err(|error| error.to_string())?;
        let speaker =
            Speaker::open(&sdl).map_err(|reason| console.note(format!("no sound: {reason}"))).ok();
        let (events, controls) = (sdl.event_pump()?, Controls::new(&sdl));
        Ok(Window {
            canvas,
            textures,
            picture,
            banner: None,
            banner_texture: None,
            shown: Picture::default(),
            needs_drawing: true,
            events,
            controls,
            speaker,
        })
    }

    fn draw(&mut self) -> Result<(), String> {
        let colours: [[u8; 4]; 16] = std::array::from_fn(|colour| {
            let [red, green, blue] = Picture::rgb(colour as u8);
            u32::from_be_bytes([0xFF, red, green, blue]).to_ne_bytes()
        });
        let pixels: Vec<[u8; 4]> =
            self.shown.half_pixels().map(|colour| colours[usize::from(colour)]).collect();
        self.picture
            .update(None, pixels.as_flattened(), WIDTH as usize * 8)
            .map_err(|error| error.to_string())?;

        // The border fills whatever the picture does not.
        let [red, green, blue] = Picture::rgb(self.shown.half_pixels().next().unwrap_or(0));
        self.canvas.set_draw_color(Color::RGB(red, green, blue));
        self.canvas.clear();
        let (width, height) = self.canvas.output_size()?;
        let scale = (width / WIDTH).min(height / HEIGHT).max(1);
        let place =
            Rect::from_center((width as i32 / 2, height as i32 / 2), WIDTH * scale, HEIGHT * scale);
        self.canvas.copy(&self.picture, None, place)?;
        self.draw_banner(width)?;
        self.canvas.present();
        Ok(())
    }

    fn draw_banner(&mut self, width: u32) -> Result<(), String> {
        let (Some(banner), drawn) = (&self.banner, &mut self.banner_texture) else { return Ok(()) };
        let scale = (width / 480).max(1);
        let (texture, _) = match drawn.take().filter(|(_, drawn_for)| *drawn_for == width) {
            Some(kept) => drawn.insert(kept),
            None => {
                let image =
                    banner::draw(banner, width.div_ceil(scale)).ok_or("the banner has no size")?;
                let made = self.textures.create_texture_static(
                    PixelFormatEnum::RGBA32,
                    image.width(),
                    image.height(),
                );
                let mut texture = made.map_err(|error| error.to_string())?;
                texture
                    .update(None, image.data(), image.width() as usize * 4)
                    .map_err(|error| error.to_string())?;
                texture.set_blend_mode(BlendMode::Blend);
                drawn.insert((texture, width))
            }
        };
        let size = texture.query();
        self.canvas.copy(texture, None, Rect::new(0, 0, size.width * scale, size.height * scale))
    }
}

impl View for Window {
    fn input(&mut self) -> Option<Input> {
        for event in self.events.poll_iter() {
            match event {
                Event::Quit { .. } | Event::Window { win_event: WindowEvent::Close, .. } => {
                    return None;
                }
                Event::KeyDown { keycode: Some(Keycode::F11), repeat: false, .. } => {
                    let window = self.canvas.window_mut();
                    let is_full = window.fullscreen_state() != FullscreenType::Off;
                    let _ = window.set_fullscreen(if is_full {
                        FullscreenType::Off
                    } else {
                        FullscreenType::Desktop
                    });
                }
                Event::Window { .. } => self.needs_drawing = true,
                _ => {}
            }
            self.controls.handle(&event);
        }
        Some(self.controls.next_frame(&self.events.keyboard_state()))
    }

    fn show(&mut self, machine: Option<&mut Machine>) {
        if let Some(machine) = machine {
            if let Some(picture) = machine.picture().filter(|picture| **picture != self.shown) {
                self.shown.clone_from(picture);
                self.needs_drawing = true;
            }
            machine.enable_picture();
            self.controls.family = machine.model().dialect.family;
            self.speaker.iter_mut().for_each(|speaker| speaker.play(machine));
        }
        // A frame that fails to draw is tried again with the next.
        self.needs_drawing = self.needs_drawing && self.draw().is_err();
    }

    fn set_banner(&mut self, banner: Option<Banner>) {
        (self.banner, self.banner_texture) = (banner, None);
        self.needs_drawing = true;
    }
}
