//! Moving about in a box with a corner at 0, whose cells are numbered with the last field changing fastest.

/// A vector that fits in the box.
#[derive(PartialEq)]
pub struct Jump {
    pub vector: Vec<usize>,
    /// How many cells back it leads.
    pub cells: usize,
}

impl Jump {
    pub fn new(vector: Vec<usize>, extents: &[usize]) -> Option<Self> {
        let mut pairs = vector.iter().zip(extents);
        let cells =
            pairs.try_fold(0, |cells, (step, extent)| (step < extent).then(|| cells * extent + step))?;
        Some(Self { vector, cells })
    }

    /// Whether it leaves these first fields at least 0.
    #[inline]
    pub fn fits(&self, fields: &[usize]) -> bool {
        fields.iter().zip(&self.vector).all(|(field, step)| field >= step)
    }

    /// How often it can be taken from these fields. It is not all zeros.
    #[inline]
    pub fn times_within(&self, fields: &[usize]) -> usize {
        fields
            .iter()
            .zip(&self.vector)
            .filter_map(|(field, &step)| field.checked_div(step))
            .min()
            .unwrap_or(0)
    }

    /// The first column of a row from which it stays inside.
    pub fn first_column(&self, row: &[usize]) -> usize {
        if self.fits(row) { self.vector[row.len()] } else { usize::MAX }
    }
}

/// Turns the fields before the last into those of the next row.
#[inline]
pub fn next_row(row: &mut [usize], heights: &[usize]) {
    for (field, &height) in row.iter_mut().zip(heights).rev() {
        *field += 1;
        if *field < height {
            break;
        }
        *field = 0;
    }
}
