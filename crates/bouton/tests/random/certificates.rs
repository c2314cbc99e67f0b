//! Certificates with a part replaced are checked or refused, and never panic.

use std::time::Duration;

use bouton::Budget;
use bouton::proofs::{Status, check};
use bouton_inventions::seeded;
use itertools::Itertools;
use serde_json::{Value, json};

/// The pointer to each part of a value, but for the later items of long lists.
fn places(value: &Value, at: String) -> Vec<String> {
    let inner = match value {
        Value::Object(fields) => fields.iter().map(|(key, part)| (key.clone(), part)).collect(),
        Value::Array(items) => {
            items.iter().take(3).zip(0..).map(|(part, key)| (key.to_string(), part)).collect()
        }
        _ => Vec::new(),
    };
    inner
        .into_iter()
        .flat_map(|(key, part)| places(part, format!("{at}/{key}")))
        .chain([at.clone()])
        .collect()
}

#[test]
fn mangled_certificates_do_not_panic() {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/prover/certificates")).unwrap();
    let read = |path| serde_json::from_str::<Value>(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut saved = folder.map(|file| file.unwrap().path()).sorted().map(read).collect_vec();
    saved.iter_mut().for_each(|certificate| certificate["digest"] = Value::Null);
    let extremes =
        [json!(0), json!(1), json!(65), json!(u32::MAX), json!(u64::MAX), json!([]), json!(""), Value::Null];
    let (mut rng, mut rejected) = (seeded(1), 0);
    for _ in 0..600 {
        let (mut certificate, donor) = (rng.choice(&saved).unwrap().clone(), rng.choice(&saved).unwrap());
        let place = rng.choice(places(&certificate, String::new())).unwrap();
        let part = donor.pointer(&place).filter(|_| rng.u8(..3) == 0).or(rng.choice(&extremes)).unwrap();
        *certificate.pointer_mut(&place).unwrap() = part.clone();
        let (text, budget) = (certificate.to_string(), Budget::new().with_time(Duration::from_millis(20)));
        let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&text, &budget)));
        match checked.unwrap_or_else(|_| panic!("{text}")) {
            Ok(proof) => rejected += usize::from(proof.status == Status::Refuted && proof.is_rejected),
            Err(error) => assert!(error.is_input(), "{error}"),
        }
    }
    assert!(rejected > 50, "only {rejected} reached the checker");
}
