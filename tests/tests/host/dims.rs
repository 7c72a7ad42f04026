use proptest::prelude::*;
use typecl::ocl::SpatialDims;
use typecl::ocl::traits::{MemLen, WorkDims};
use typecl::{Dims, Error, Grid, IntoGrid};
use typecl_tests::seeded;

/// Small numbers, and those around each power of two, of either sign.
fn extent() -> impl Strategy<Value = i128> {
    let near_power = (0..66u32, -1..=1i128).prop_map(|(power, step)| (1 << power) + step);
    prop_oneof![4 => -1..9i128, 4 => near_power.clone(), 1 => near_power.prop_map(|value| -value)]
}

fn agrees_with_ocl<const N: usize>(dims: Dims<N>, spatial: SpatialDims) {
    assert_eq!(SpatialDims::from(dims), spatial);
    assert_eq!(Dims::try_from(spatial), Ok(dims));
    assert_eq!(dims.to_len(), spatial.to_len());
    assert_eq!(dims.to_lens(), MemLen::to_lens(&spatial));
    assert_eq!(dims.to_len_padded(48), spatial.to_len_padded(48));
    assert_eq!(dims.dim_count(), spatial.dim_count());
    assert_eq!(dims.to_work_size(), spatial.to_work_size());
    assert_eq!(dims.to_work_offset(), spatial.to_work_offset());
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn dims_are_valid_or_refused(values in [extent(), extent(), extent()]) {
        let product = values.iter().fold(1i128, |product, &value| product.saturating_mul(value.max(1)));
        let valid = values.iter().all(|&value| value >= 0) && product <= isize::MAX as i128;
        let dims = Dims::new(values);
        prop_assert_eq!(&dims, &Dims::new((values[0], values[1], values[2])));
        prop_assert_eq!(dims.is_ok(), valid);
        if let Ok(dims) = dims {
            prop_assert_eq!(dims.extents().map(|extent| extent as i128), values);
            prop_assert_eq!(dims.len() as i128, values.iter().product::<i128>());
            for increment in [0, 1, 7, isize::MAX as usize, usize::MAX] {
                prop_assert!(dims.to_len_padded(increment) >= dims.len());
            }
        }
    }

    #[test]
    fn dims_mean_what_spatial_dims_do(x in 0..5000usize, y in 0..5000usize, z in 0..5000usize) {
        agrees_with_ocl(Dims::new(x)?, SpatialDims::One(x));
        agrees_with_ocl(Dims::new([x, y])?, SpatialDims::Two(x, y));
        agrees_with_ocl(Dims::new((x, y, z))?, SpatialDims::Three(x, y, z));
    }
}

#[test]
fn every_integer_type_is_an_extent() -> typecl::Result<()> {
    assert_eq!(Dims::new((1u8, 2u16, 3u32))?.extents(), [1, 2, 3]);
    assert_eq!(Dims::new((1u64, 2u128, 3usize))?.extents(), [1, 2, 3]);
    assert_eq!(Dims::new((1i8, 2i16, 3i32))?.extents(), [1, 2, 3]);
    assert_eq!(Dims::new((1i64, 2i128, 3isize))?.extents(), [1, 2, 3]);
    assert_eq!(Dims::new((5,))?, Dims::new([5u8])?);
    assert!(Dims::new(u128::MAX).is_err());
    Ok(())
}

#[test]
fn a_negative_extent_is_an_error_that_names_it() {
    let error = Dims::new([4, 1 << 31]).unwrap_err();
    assert_eq!(
        error,
        Error::ExtentOutOfRange {
            axis: 1,
            value: i32::MIN.into()
        }
    );
    assert!(
        error
            .to_string()
            .starts_with("-2147483648 is no size for axis y"),
        "{error}"
    );
}

#[test]
fn spatial_dims_are_checked_on_the_way_back() {
    let count = |found| Err(Error::DimensionCount { expected: 2, found });
    assert_eq!(Dims::<2>::try_from(SpatialDims::Unspecified), count(0));
    assert_eq!(Dims::<2>::try_from(SpatialDims::One(4)), count(1));
    assert_eq!(Dims::<2>::try_from(SpatialDims::Three(4, 1, 1)), count(3));
    let huge = Dims::<2>::try_from(SpatialDims::Two(1 << 40, 1 << 40));
    assert!(matches!(huge, Err(Error::ExtentsOverflow { .. })));
}

#[test]
fn a_grid_keeps_its_parts_and_refuses_bad_ones() -> typecl::Result<()> {
    let plain = [6, 5].into_grid()?;
    assert_eq!((plain.offset(), plain.group()), ([0, 0], None));
    let grid = plain.with_offset((1, 2))?.with_group([4, 3])?;
    assert_eq!(
        (grid.extents(), grid.offset(), grid.group()),
        ([6, 5], [1, 2], Some([4, 3]))
    );

    assert!(matches!(
        grid.with_group([4, 0]),
        Err(Error::EmptyGroup { .. })
    ));
    assert!(matches!(
        grid.with_offset([-1, 0]),
        Err(Error::ExtentOutOfRange { .. })
    ));
    assert!(matches!(
        Grid::new(usize::MAX),
        Err(Error::ExtentOutOfRange { .. })
    ));
    Ok(())
}
