//! A rectangle of pixels of any kind.

use std::ops::Index;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster<T> {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Row by row.
    pub(crate) pixels: Vec<T>,
}

impl<T: Copy> Raster<T> {
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> T) -> Self {
        let pixels = places(width, height).map(|(x, y)| pixel(x, y)).collect();
        Raster { width, height, pixels }
    }

    pub fn get(&self, x: usize, y: usize) -> Option<T> {
        (x < self.width && y < self.height).then(|| self[(x, y)])
    }

    pub(crate) fn map<U>(&self, convert: impl FnMut(T) -> U) -> Raster<U> {
        let pixels = self.pixels.iter().copied().map(convert).collect();
        Raster { width: self.width, height: self.height, pixels }
    }
}

impl<T> Index<(usize, usize)> for Raster<T> {
    type Output = T;

    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.pixels[y * self.width + x]
    }
}

/// Every x and y, left to right and then top to bottom.
pub fn places(width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}
