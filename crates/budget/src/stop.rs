//! Why work stopped, and how far it got.

use std::fmt;

/// The limit that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Time,
    Memory,
    Cancelled,
}

/// How far a piece of work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is counted, as a plural noun.
    pub unit: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

/// Work that ended at a limit, without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub reason: Reason,
    pub reached: Option<Progress>,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use thousands::Separable;
        write!(f, "{}", self.done.separate_with_commas())?;
        if let Some(total) = self.total {
            write!(f, " of {}", total.separate_with_commas())?;
        }
        write!(f, " {}", self.unit)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.reason {
            Reason::Time => "the time limit was reached",
            Reason::Memory => "the memory limit was reached",
            Reason::Cancelled => "the work was cancelled",
        })?;
        // Work that has not begun, or that is over, is not what was stopped.
        let midway = self.reached.filter(|reached| reached.done > 0 && Some(reached.done) != reached.total);
        midway.map_or(Ok(()), |reached| write!(f, " after {reached}"))
    }
}

impl std::error::Error for Stop {}
