//! The built-in firmware's prompt, and typing in real time.

use tsdev_emulator::Input;
use tsdev_live::{Keyboard, Session};
use tsdev_model::{Chord, MODELS};

use crate::support::Rig;

/// Taps every key at once, faster than anyone types, and waits for the machine to take them.
fn type_line(session: &mut Session, line: &str) -> Option<String> {
    let (mut keyboard, mut report) = (Keyboard::default(), None);
    for character in line.chars().chain(['\n']) {
        keyboard.press(0, Chord::typing(character).unwrap());
        keyboard.release(0);
    }
    for _ in 0..line.len() * 10 + 60 {
        report = session
            .run_frame(keyboard.next_frame(&[]))
            .and_then(|ending| ending.report().map(str::to_owned))
            .or(report);
    }
    assert_eq!(keyboard.next_frame(&[]), Input::default());
    report
}

#[test]
fn commands_are_typed_in_plain_letters() {
    for model in MODELS {
        let (mut session, _) = Rig::builtin(model)
            .run("10 LET x=100: STOP: PRINT \"on\"\n20 STOP\n100 PRINT \"far\"", "");
        assert_eq!(type_line(&mut session, "print x*2").unwrap(), "0 OK, 0:1");
        assert_eq!(type_line(&mut session, "CONTINUE").unwrap(), "9 STOP statement, 20:1");
        assert_eq!(type_line(&mut session, "100 print \"new\""), None);
        assert_eq!(type_line(&mut session, "go to 100").unwrap(), "0 OK, 100:1");
        assert_eq!(type_line(&mut session, "list 21").unwrap(), "0 OK, 0:1");
        assert_eq!(session.screen()[..4], ["200", "on", "new", " 100 PRINT \"new\""]);
        assert_eq!(type_line(&mut session, "print 1+"), None);
        assert_eq!(session.screen()[23], "PRINT 1+?L");
    }
}
