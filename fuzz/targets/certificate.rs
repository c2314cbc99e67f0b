//! Reads any text as a certificate and checks it on its merits.

#![no_main]

use std::time::Duration;

use bouton_budget::Budget;
use bouton_check::{Certificate, Checked, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(certificate) = Certificate::from_json(text) else { return };
    let budget = || Budget::new().with_time(Duration::from_millis(50)).with_memory(1 << 30);
    // The digest would reject every change before the checker saw it.
    if let Ok(Checked::Proved(proved)) = check(&Certificate { digest: None, ..certificate }, &budget()) {
        let saved = Certificate::from_json(&proved.certificate().to_json()).expect("a saved proof opens");
        assert!(!matches!(check(&saved, &budget()), Ok(Checked::Rejected(_))), "a saved proof holds");
    }
});
