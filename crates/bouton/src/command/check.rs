//! `bouton check`

use std::path::PathBuf;

use bouton_rules::Error;
use clap::Args;

use super::{Context, Finish, files};

/// The largest certificate that is read.
const MOST_BYTES: usize = 64 << 20;

/// Check a saved proof without searching
#[derive(Args)]
pub struct Check {
    /// A file from `bouton prove --certificate`, or `-` for standard input
    certificate: PathBuf,
}

impl Check {
    pub fn run(&self, context: &Context) -> Finish {
        if context.options.misere {
            return Err(Error::input("a certificate says for itself whether play is misère")
                .with_help("leave out `--misere`")
                .into());
        }
        let proof = crate::proofs::check(&files::read_text(&self.certificate, MOST_BYTES)?, &context.budget)?;
        context.console.print(&proof)?;
        Ok(proof.status.into())
    }
}
