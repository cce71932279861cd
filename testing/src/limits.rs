//! How large a project's tests may be, and how much they may do. Each is far above anything real, and
//! together they keep a test that will never end from taking long to say so.

/// Bytes in all of a project's test files.
pub const SUITE_SIZE: usize = 4_000_000;
/// Tests in a project, and also `steps`.
pub const SECTIONS: usize = 10_000;
/// Bytes in a line.
pub const LINE_LENGTH: usize = 65_536;
/// Blocks inside one another in a file.
pub const NESTING: usize = 50;
/// Blocks and `do`s inside one another in a run.
pub const DEPTH: usize = 100;
/// Steps in one test.
pub const STEPS: u64 = 1_000_000;
/// What a test may do while the program stands still, in units of about one value worked out.
pub const EFFORT: usize = 20_000_000;
/// Names that `let` and `for` give in one test.
pub const NAMES: usize = 1000;
/// Bytes that `show` prints in one test.
pub const SHOWN: usize = 16_000_000;
/// The most that `limit` can allow a step, by the machine's clock.
pub const MINUTES: f64 = 24.0 * 60.0;
/// Bytes that a stored picture may unpack to.
pub const PICTURE_SIZE: usize = 16 << 20;
/// Rows in a heat map.
pub const HEAT_MAP_ROWS: usize = 4000;
