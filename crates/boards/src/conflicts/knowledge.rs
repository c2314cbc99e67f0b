//! Partial knowledge of a Grundy value.

/// What is known of a region's value: the top bit and the value, or a bit for each value that it is not.
#[derive(Clone, Copy, Default)]
pub struct Knowledge(pub u32);

impl Knowledge {
    /// Values from here on cannot be ruled out.
    pub const VALUES: u32 = 31;
    const EXACT: u32 = 1 << Self::VALUES;

    #[inline(always)]
    pub fn exactly(value: u32) -> Self {
        Self(Self::EXACT | value)
    }

    #[inline(always)]
    pub fn value(self) -> Option<u32> {
        (self.0 >= Self::EXACT).then_some(self.0 ^ Self::EXACT)
    }

    #[inline(always)]
    pub fn is(self, value: u32) -> Option<bool> {
        self.value()
            .map(|own| own == value)
            .or((value < Self::VALUES && self.0 >> value & 1 != 0).then_some(false))
    }

    #[inline(always)]
    pub fn rule_out(&mut self, value: u32) {
        self.0 |= 1_u32.unbounded_shl(value) & !Self::EXACT;
    }
}
