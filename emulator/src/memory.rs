//! The 64K that the CPU sees, in eight chunks that can be paged.
//!
//! Paging copies a chunk in. That is rare, and it leaves every read a plain array index.

/// What answers at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// The main ROM; on the TS2068, HOME's.
    Rom,
    Ram,
    /// The TS2068's extension ROM.
    Exrom,
    /// The TS2068's cartridge slot.
    Dock,
}

pub const CHUNK_SIZE: usize = 0x2000;
pub type Chunk = [u8; CHUNK_SIZE];

#[derive(Clone)]
pub struct Memory {
    visible: Box<[u8; 0x10000]>,
    banks: [Bank; 8],
    /// The machine's own chunks, while something else is paged over them.
    covered: [Option<(Bank, Box<Chunk>)>; 8],
}

#[inline(always)]
fn chunk_of(address: u16) -> usize {
    usize::from(address) / CHUNK_SIZE
}

impl Memory {
    /// `rom` from address 0, and cleared RAM above it.
    pub fn new(rom: &[u8]) -> Memory {
        let mut visible = Box::new([0; 0x10000]);
        visible[..rom.len()].copy_from_slice(rom);
        let bank =
            |chunk: usize| if chunk * CHUNK_SIZE < rom.len() { Bank::Rom } else { Bank::Ram };
        Memory { visible, banks: std::array::from_fn(bank), covered: Default::default() }
    }

    /// Cleared RAM at `ram` and wherever else A14 is high, and an 8K `rom` at every other address.
    pub fn mirrored(rom: &[u8], ram: std::ops::Range<usize>) -> Memory {
        let mut memory = Memory::new(&[]);
        for start in (0..0x10000).step_by(CHUNK_SIZE) {
            if start & 0x4000 == 0 && !ram.contains(&start) {
                memory.visible[start..][..CHUNK_SIZE].copy_from_slice(rom);
                memory.banks[start / CHUNK_SIZE] = Bank::Rom;
            }
        }
        memory
    }

    pub fn bytes(&self) -> &[u8; 0x10000] {
        &self.visible
    }

    #[inline(always)]
    pub fn bank(&self, address: u16) -> Bank {
        self.banks[chunk_of(address)]
    }

    #[inline(always)]
    pub fn read(&self, address: u16) -> u8 {
        self.visible[usize::from(address)]
    }

    /// Says whether there is RAM to take it.
    #[inline(always)]
    pub fn write(&mut self, address: u16, value: u8) -> bool {
        let is_ram = self.bank(address) == Bank::Ram;
        if is_ram {
            self.visible[usize::from(address)] = value;
        }
        is_ram
    }

    /// Reads the machine's own memory whatever is paged in, as the display does.
    #[inline(always)]
    pub fn read_home(&self, address: u16) -> u8 {
        match &self.covered[chunk_of(address)] {
            None => self.read(address),
            Some((_, chunk)) => chunk[usize::from(address) % CHUNK_SIZE],
        }
    }

    pub fn chunk(&self, chunk: usize) -> &Chunk {
        &self.visible.as_chunks().0[chunk]
    }

    /// Puts other ROM or RAM in place of one of the machine's own chunks.
    pub fn replace(&mut self, chunk: usize, bank: Bank, contents: &Chunk) {
        self.cover(chunk, bank, contents);
        self.covered[chunk] = None;
    }

    /// Pages `contents` over a chunk. Only [`Bank::Ram`] can be written.
    pub fn cover(&mut self, chunk: usize, bank: Bank, contents: &Chunk) {
        let visible = &mut self.visible.as_chunks_mut::<CHUNK_SIZE>().0[chunk];
        self.covered[chunk].get_or_insert_with(|| (self.banks[chunk], Box::new(*visible)));
        *visible = *contents;
        self.banks[chunk] = bank;
    }

    /// Brings the machine's own chunk back.
    pub fn uncover(&mut self, chunk: usize) {
        if let Some((bank, contents)) = self.covered[chunk].take() {
            self.visible.as_chunks_mut::<CHUNK_SIZE>().0[chunk] = *contents;
            self.banks[chunk] = bank;
        }
    }
}
