//! Transposes a matrix through tiles in local memory: `cargo run --release --example transpose`.

use typecl::Result;
use typecl::prelude::*;

/// The side of a tile.
pub const TILE: usize = 32;
/// The rows of a tile that a group moves at once.
pub const ROWS: usize = 8;

/// A group reads a tile by rows and writes it by rows, so neighbouring work items always touch
/// neighbouring elements. The tile's spare column spreads each column over all memory banks.
#[kernel(group = [TILE, ROWS])]
fn transpose_tiles<T: Number>(
    id: Id<2>,
    src: &Array<T, 2>,
    #[local] tile: &mut [[T; TILE + 1]; TILE],
    dst: &mut Array<T, 2>,
) {
    let [width, height] = src.shape();
    let [column, first_row] = id.local_id().coordinates();
    let (left, top) = (id.group_id().x() * TILE, id.group_id().y() * TILE);
    #[unroll]
    for step in 0..TILE / ROWS {
        let row = first_row + step * ROWS;
        let (x, y) = (left + column, top + row);
        // With no gaps in the tile, it need not be cleared first.
        tile[row][column] = if x < width && y < height {
            src[[x, y]]
        } else {
            T::ZERO
        };
    }
    id.group().barrier();
    #[unroll]
    for step in 0..TILE / ROWS {
        let row = first_row + step * ROWS;
        let (x, y) = (top + column, left + row);
        if x < height && y < width {
            dst[[x, y]] = tile[column][row];
        }
    }
}

/// One group for each tile of a matrix.
pub fn grid([width, height]: [usize; 2]) -> [usize; 2] {
    [width.div_ceil(TILE) * TILE, height.div_ceil(TILE) * ROWS]
}

/// `dst` has the shape of `src` in reverse.
pub fn transpose<T: Number>(
    device: &Device,
    src: &Buffer<T, 2>,
    dst: &mut Buffer<T, 2>,
) -> Result<()> {
    transpose_tiles::launch(device, grid(src.shape()), src, dst)
}

/// The same in plain Rust, for rows of `width` elements.
pub fn on_host<T: Copy>(src: &[T], width: usize) -> Vec<T> {
    let column = |x| src.iter().skip(x).step_by(width);
    (0..width).flat_map(column).copied().collect()
}

pub fn main() -> Result<()> {
    let (device, [width, height]) = (Device::best()?, [301, 211]);
    let matrix = Vec::from_iter((0..width * height).map(|i| i as f32));

    let src = device.upload(&matrix)?.reshape([width, height])?;
    let mut dst = device.zeros([height, width])?;
    transpose(&device, &src, &mut dst)?;

    assert!(dst.to_vec()? == on_host(&matrix, width));
    println!("transposed {width} × {height} on {device}");
    Ok(())
}
