//! Pictures through the real command: sheets, screens, and what `build` draws and lists.

use png::{BitDepth, ColorType};
use tsdev_live::Firmware;
use tsdev_model::Model;

use crate::command::{Background, Sandbox};
use crate::support::original;

type Rgb = [u8; 3];
type Painter<'a> = &'a dyn Fn(usize, usize) -> Rgb;

fn encode(size: [usize; 2], colour: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0] as u32, size[1] as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 90, 0, 0][..]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

fn picture(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Rgb) -> Vec<u8> {
    let samples: Vec<u8> =
        (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect();
    encode([width, height], ColorType::Rgb, BitDepth::Eight, &samples)
}

/// The width, and the rows of pixels.
fn decode(file: &[u8]) -> (usize, Vec<Rgb>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    let pixels = samples.chunks(frame.color_type.samples()).map(|it| [it[0], it[1], it[2]]);
    (frame.width as usize, pixels.collect())
}

fn project(model: &str, tables: &str, basic: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = format!("[project]\nname='p'\nmodel='{model}'\n[basic]\nmain='a.bas'\n{tables}");
    sandbox.write("tsdev.toml", manifest).write("a.bas", basic);
    sandbox
}

fn noise(seed: usize) -> u8 {
    fastrand::Rng::with_seed(seed as u64).u8(..)
}

#[test]
fn every_kind_and_enlargement_of_a_png_gives_the_same_udgs() {
    let kinds: [(ColorType, BitDepth, &[u8], &[u8]); 6] = [
        (ColorType::Grayscale, BitDepth::Eight, &[0], &[255]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[9, 9], &[200, 0]),
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 200], &[255, 255, 0]),
        (ColorType::Rgba, BitDepth::Eight, &[255; 4], &[0; 4]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255], &[0, 0]),
        (ColorType::Indexed, BitDepth::Eight, &[1], &[0]),
    ];
    let (sandbox, udgs) = (project("2068", "[udg]\nsheet='car.PNG'", "CLS"), (0..32).map(noise));
    let udgs: Vec<u8> = udgs.collect();
    for (index, times) in (0..6).flat_map(|kind| [(kind, 1), (kind, kind + 2)]) {
        let ((colour, depth, ink, paper), side) = (kinds[index], 16 * times);
        let is_ink = |x: usize, y: usize| udgs[(y / 8 * 2 + x / 8) * 8 + y % 8] << (x % 8) >= 0x80;
        let sample =
            |at: usize| if is_ink(at % side / times, at / side / times) { ink } else { paper };
        let samples: Vec<u8> = (0..side * side).flat_map(sample).copied().collect();
        sandbox.write("car.PNG", encode([side, side], colour, depth, &samples));
        let ran = sandbox.succeed("run --headless --dump memory --message-format short");
        assert_eq!(sandbox.read("memory")[65_368..][..32], udgs, "{colour:?} at {times} times");
        // Only 32 by 32 could also be meant as it is.
        let warning = "tsdev.toml:7:7: warning: car.PNG looks enlarged 2 times, so it is reduced [enlarged-picture]";
        assert_eq!(ran.err.contains(warning), times == 2, "{ran:?}");
    }
}

/// A picture with two colours in each cell of 8 by `cell_height`, from `palette`.
fn coloured(x: usize, y: usize, cell_height: usize, palette: &[Rgb]) -> Rgb {
    let attribute = usize::from(noise(y / cell_height * 32 + x / 8));
    let is_ink = (x * x / 7 + y * y / 5).is_multiple_of(3);
    palette[attribute >> 3 & 8 | if is_ink { attribute & 7 } else { attribute >> 3 & 7 }]
}

/// The screen within the last picture of a run, and that picture's corner.
fn screenshot(sandbox: &Sandbox, arguments: &str, width: usize) -> (Vec<Rgb>, Rgb) {
    sandbox.succeed(&format!("run {arguments} --headless --frames 100 --screenshot shot.png"));
    let ((across, pixels), times) = (decode(&sandbox.read("shot.png")), width / 256);
    assert_eq!(across, 320 * times);
    let rows = pixels.chunks(across).step_by(times).skip(24).take(192);
    (rows.flat_map(|row| &row[32 * times..][..width]).copied().collect(), pixels[0])
}

/// The emulator's sixteen colours, from a program that shows them.
fn palette() -> Vec<Rgb> {
    let basic = "FOR i=0 TO 15: POKE 22528+i,8*i: NEXT i: PAUSE 0";
    let shown = screenshot(&project("2068", "", basic), ".", 256).0;
    shown.into_iter().step_by(8).take(16).collect()
}

/// `firmware` gives the options that choose it for a model.
fn legal_pictures_come_back_pixel_for_pixel(firmware: impl Fn(&Sandbox, &str) -> &'static str) {
    let palette = palette();
    let standard = |x, y| coloured(x, y, 8, &palette);
    let hi_colour = |x, y| coloured(x, y, 1, &palette);
    let wide = |x: usize, y: usize| palette[if (x * y / 3).is_multiple_of(5) { 1 } else { 6 }];
    let cases: [(&str, &str, usize, Painter); 4] = [
        ("48", "border=2", 256, &standard),
        ("2068", "border=2", 256, &standard),
        ("2068", "border=2\nmode='hi-colour'", 256, &hi_colour),
        ("2068", "", 512, &wide),
    ];
    for ((model, keys, width, pixel), compress) in
        cases.iter().flat_map(|it| [(it, false), (it, true)])
    {
        // Low code leaves BASIC less room than the ROM asks for to open the second display file.
        let tables = format!(
            "[screen]\nimage='a.png'\n{keys}\ncompress={compress}\n[[udg]]\nsheet='a.udg'\n\
             [[code]]\nsource='a.asm'\nat=33000"
        );
        let basic = "IF PEEK USR \"a\"<>129 OR USR @low<>@dot OR USR @rem<>@rem THEN CLS\nPAUSE 0\n#asm\nrem: ret\n#endasm";
        let (sandbox, file) = (project(model, &tables, basic), picture(*width, 192, pixel));
        sandbox.write("a.png", &file).write("a.asm", "low: ld bc,dot\n ret");
        sandbox.write("a.udg", format!("dot:\n{}", "#......#\n".repeat(8))).succeed("build");
        for what in [".", "build/p.tap"] {
            let arguments = format!("{what} --model {model} {}", firmware(&sandbox, model));
            let (shown, border) = screenshot(&sandbox, &arguments, *width);
            assert!(shown == decode(&file).1, "{arguments}: {keys}, compress={compress}");
            assert_eq!(border, palette[if *width == 512 { 6 } else { 2 }]);
        }
    }
}

#[test]
fn legal_pictures_come_back_from_the_built_in_firmware() {
    legal_pictures_come_back_pixel_for_pixel(|_, _| "--firmware builtin");
}

#[test]
#[ignore = "needs the TS2068 ROM and the 48K ROM in TSDEV_ROM_DIR"]
fn legal_pictures_come_back_from_the_original_roms() {
    legal_pictures_come_back_pixel_for_pixel(|sandbox, model| {
        if let Firmware::Original(rom) = original(Model::named(model).unwrap()) {
            sandbox.write("original.rom", rom);
        }
        "--rom original.rom"
    });
}

#[test]
fn a_project_of_only_a_screen_file_shows_it() {
    for (name, size, second_file) in
        [("a.scr", 6912, 0), ("a.SCR", 12_288, 6144), ("a.scr", 12_289, 6144)]
    {
        let (sandbox, bytes): (_, Vec<u8>) = (Sandbox::new(), (0..size).map(noise).collect());
        sandbox
            .write("tsdev.toml", format!("[project]\n[screen]\nimage='{name}'"))
            .write(name, &bytes);
        sandbox.succeed("run --headless --frames 10 --dump memory");
        let (memory, first_file) = (sandbox.read("memory"), size.min(12_288) - second_file);
        assert_eq!(memory[0x4000..][..first_file], bytes[..first_file]);
        assert_eq!(memory[0x6000..][..second_file], bytes[first_file..][..second_file]);
    }
}

#[test]
fn a_packed_image_is_shown_with_one_call() {
    let (palette, basic) = (palette(), "RANDOMIZE USR @map_unpack: PAUSE 0");
    let file = picture(256, 192, |x, y| coloured(x / 8 * 8, y / 8 * 8, 8, &palette));
    let sandbox = project("48", "[[packed]]\nimage='map.png'", basic);
    assert!(screenshot(sandbox.write("map.png", &file), ".", 256).0 == decode(&file).1);
}

#[test]
fn a_clash_is_placed_and_marked_and_dithering_gets_round_it() {
    let pixel = |x, y| match (x, y) {
        (17, 9) => [215, 0, 0],
        (18, 10) => [0; 3],
        _ => [215; 3],
    };
    let sandbox = project("2068", "[screen]\nimage='gfx/t.png'", "PAUSE 0");
    sandbox.write("gfx/t.png", picture(256, 192, pixel));
    let message = "the cell at x 16, y 8 (row 1, column 2) has 3 colours: black, red and white";
    assert!(sandbox.fail("check", message).err.contains("`mode = \"hi-colour\"`"));
    assert!(!sandbox.path("build").exists());
    sandbox.fail("build", "the marked picture is build/t.clashes.png");
    let (width, marked) = decode(&sandbox.read("build/t.clashes.png"));
    let ringed = (0..marked.len()).filter(|at| marked[*at] == [255, 40, 40]);
    let cells: Vec<_> = ringed.map(|at| (at % width / 32, at / width / 32)).collect();
    assert!(!cells.is_empty() && cells.iter().all(|cell| matches!(cell, (2..=3, 1..=2))));

    let sandbox = project("2068", "[screen]\nimage='t.png'\ndither=true", "PAUSE 0");
    sandbox.write("t.png", picture(400, 300, |x, _| [(x * 255 / 399) as u8; 3]));
    let shown = screenshot(&sandbox, ".", 256).0;
    let light = |band: usize| -> usize {
        shown.chunks(64).skip(band).step_by(4).flatten().map(|it| usize::from(it[1])).sum()
    };
    assert!([0, 1, 2, 3].map(light).is_sorted_by(|left, right| left < right));
}

#[test]
fn a_screen_that_the_machine_lacks_is_refused() {
    for (model, keys, message) in [
        ("48", "mode='hi-color'", "cannot use a.png: the ZX Spectrum 48K has no hi-colour mode"),
        ("1000", "", "cannot use a.png: the TS1000 has no screen of pixels"),
        ("2068", "mode='hi-colour'\n[[code]]\nsource='a.asm'\nat=64000", "overlaps the stack"),
    ] {
        let sandbox = project(model, &format!("[screen]\nimage='a.png'\n{keys}"), "CLS");
        sandbox.write("a.png", picture(256, 192, |_, _| [0; 3])).write("a.asm", " ret");
        sandbox.fail("build", message);
    }
}

#[test]
fn build_draws_and_lists_what_it_is_asked_to() {
    let tables =
        "[screen]\nimage='t.png'\n[[udg]]\nsheet='a.udg'\n[[code]]\nsource='a.asm'\nat=40000";
    let sandbox = project("48", tables, "CLS\n#asm\nback: ret\n#endasm");
    let title = picture(256, 192, |x, _| if x < 99 { [0; 3] } else { [255; 3] });
    sandbox.write("t.png", &title).write("a.udg", format!("dot:\n{}", "#......#\n".repeat(8)));
    sandbox.write("a.asm", " include b.asm\n display \"hello\"").write("b.asm", "go: ld hl,dot");
    assert_eq!(sandbox.succeed("build").err, "a.asm:2:2: note: hello\n");
    assert_eq!(std::fs::read_dir(sandbox.path("build")).unwrap().count(), 1);

    let ran = sandbox.succeed("build --preview --listing --symbols --message-format json");
    let names = ["lst", "sym", "sld", "sheets.png", "screen.png", "memory.png"]
        .map(|it| format!("build/p.{it}"));
    assert_eq!(ran.json()["other_files"], serde_json::json!(names));
    let text = |name: &str| String::from_utf8(sandbox.read(name)).unwrap();
    let listing = text("build/p.lst");
    assert!(
        listing.contains("; b.asm\n    1  9C40  21 58 FF       10  go: ld hl,dot\n"),
        "{listing}"
    );
    assert!(listing.contains("; a.bas\n    3  5CD0  C9             10  back: ret\n"), "{listing}");
    assert_eq!(text("build/p.sym"), "back: equ $5CD0\ndot: equ $FF58\ngo: equ $9C40\n");
    assert!(decode(&sandbox.read("build/p.screen.png")) == decode(&title));
    for name in [&names[3], &names[5]] {
        let pixels = decode(&sandbox.read(name)).1;
        assert!(pixels.iter().any(|pixel| *pixel != pixels[0]));
    }
}

#[test]
fn saving_a_picture_rebuilds() {
    let sandbox = project("48", "[[udg]]\nsheet='gfx/a.png'", "PRINT PEEK @a");
    let dot = |column| picture(8, 8, |x, y| if (x, y) == (column, 0) { [0; 3] } else { [255; 3] });
    sandbox.write("gfx/a.png", dot(7));
    let watch = Background::start(&mut sandbox.command("watch --headless --message-format json"));
    watch.event("started");
    assert_eq!(watch.event("report")["screen"][0], "1");
    sandbox.save_by_rename("gfx/a.png", dot(0));
    watch.event("restarted");
    assert_eq!(watch.event("report")["screen"][0], "128");
}
