//! The host's keyboard and game controllers, as the machine's keys and joysticks.

use sdl2::controller::{Axis, Button, GameController};
use sdl2::event::{Event, WindowEvent};
use sdl2::keyboard::{KeyboardState, Keycode, Mod, Scancode};
use sdl2::{GameControllerSubsystem, Sdl};
use tsdev_emulator::{Input, Joystick};
use tsdev_live::Keyboard;
use tsdev_model::{Chord, Family, Key};

/// How far an analogue stick must move to close a switch.
const DEAD_ZONE: i16 = 12_000;

pub struct Controls {
    pub family: Family,
    keyboard: Keyboard,
    /// The key that any text now arriving was typed with.
    last_key: Option<Scancode>,
    subsystem: Option<GameControllerSubsystem>,
    /// Players 1 and 2, in the order they were plugged in.
    controllers: Vec<GameController>,
}

/// What a key presses before any text has said what it typed.
fn chord_for(family: Family, keycode: Keycode, is_shifted: bool) -> Option<Chord> {
    match keycode {
        Keycode::RETURN | Keycode::KP_ENTER => Chord::named_on(family, "ENTER"),
        Keycode::BACKSPACE | Keycode::DELETE => Chord::named_on(family, "DELETE"),
        Keycode::ESCAPE => Chord::named_on(family, "BREAK"),
        Keycode::LEFT | Keycode::RIGHT | Keycode::UP | Keycode::DOWN if is_shifted => {
            Chord::named_on(family, &keycode.name())
        }
        _ => {
            let label = char::from_u32(keycode.into_i32().try_into().ok()?)?;
            Some(Chord { shift: is_shifted.then_some(Key::CAPS_SHIFT), key: Key::labelled(label)? })
        }
    }
}

fn joystick_of(controller: &GameController) -> Joystick {
    let (across, down) = (controller.axis(Axis::LeftX), controller.axis(Axis::LeftY));
    Joystick {
        up: controller.button(Button::DPadUp) || down < -DEAD_ZONE,
        down: controller.button(Button::DPadDown) || down > DEAD_ZONE,
        left: controller.button(Button::DPadLeft) || across < -DEAD_ZONE,
        right: controller.button(Button::DPadRight) || across > DEAD_ZONE,
        fire: [Button::A, Button::B, Button::X, Button::Y]
            .into_iter()
            .any(|button| controller.button(button)),
    }
}

impl Controls {
    pub fn new(sdl: &Sdl) -> Controls {
        Controls {
            family: Family::Spectrum,
            keyboard: Keyboard::default(),
            last_key: None,
            subsystem: sdl.game_controller().ok(),
            controllers: Vec::new(),
        }
    }

    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::KeyDown {
                scancode: Some(scancode),
                keycode: Some(keycode),
                keymod,
                repeat: false,
                ..
            } => {
                self.last_key = Some(scancode);
                if let Some(chord) = chord_for(
                    self.family,
                    keycode,
                    keymod.intersects(Mod::LSHIFTMOD | Mod::RSHIFTMOD),
                ) {
                    self.keyboard.press(scancode as u32, chord);
                }
            }
            // The layout knows best what was typed: Shift+2 may be `"` or `@`.
            Event::TextInput { ref text, .. } => {
                let typed = text
                    .chars()
                    .next()
                    .filter(|typed| *typed != ' ')
                    .and_then(|typed| Chord::typing_on(self.family, typed));
                if let Some((scancode, chord)) = self.last_key.take().zip(typed) {
                    self.keyboard.press(scancode as u32, chord);
                }
            }
            Event::KeyUp { scancode: Some(scancode), .. } => {
                self.last_key.take_if(|last| *last == scancode);
                self.keyboard.release(scancode as u32);
            }
            Event::Window { win_event: WindowEvent::FocusLost, .. } => self.keyboard.release_all(),
            Event::ControllerDeviceAdded { which, .. } => {
                self.controllers.extend(
                    self.subsystem.as_ref().and_then(|subsystem| subsystem.open(which).ok()),
                );
            }
            Event::ControllerDeviceRemoved { which, .. } => {
                self.controllers.retain(|controller| controller.instance_id() != which)
            }
            _ => {}
        }
    }

    pub fn next_frame(&mut self, keys: &KeyboardState) -> Input {
        let is_down = |scancodes: &[Scancode]| {
            scancodes.iter().any(|scancode| keys.is_scancode_pressed(*scancode))
        };
        let is_shifted = is_down(&[Scancode::LShift, Scancode::RShift]);
        let shifts = [
            (is_shifted, Key::CAPS_SHIFT),
            (is_down(&[Scancode::LAlt, Scancode::RCtrl]), Key::SYMBOL_SHIFT),
        ];
        let shifts: Vec<Key> =
            shifts.into_iter().filter_map(|(is_held, key)| is_held.then_some(key)).collect();
        let mut input = self.keyboard.next_frame(&shifts);
        let [up, down, left, right] =
            [Scancode::Up, Scancode::Down, Scancode::Left, Scancode::Right]
                .map(|arrow| is_down(&[arrow]) && !is_shifted);
        input.joysticks[0] =
            Joystick { up, down, left, right, fire: is_down(&[Scancode::LCtrl, Scancode::Tab]) };

        let mut pads = Input::default();
        pads.joysticks
            .iter_mut()
            .zip(&self.controllers)
            .for_each(|(joystick, controller)| *joystick = joystick_of(controller));
        input.with(pads)
    }
}
