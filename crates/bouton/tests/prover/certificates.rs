//! Saved certificates of format 1, which must always check, and what becomes of them when they are changed.

use std::time::Duration;

use bouton::Budget;
use bouton::proofs::{Status, check};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::ample;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/prover/certificates");

fn saved(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(format!("{FOLDER}/{name}.json")).unwrap()).unwrap()
}

/// Without its digest, so that a change must be caught by the proof itself.
fn unsealed(name: &str) -> Value {
    let mut certificate = saved(name);
    certificate.as_object_mut().unwrap().remove("digest").unwrap();
    certificate
}

fn is_accepted(certificate: &Value) -> bool {
    let checked = check(&certificate.to_string(), &Budget::new().with_time(Duration::from_secs(2)));
    checked.is_ok_and(|proof| !proof.is_rejected && proof.status != Status::Unknown)
}

#[test]
fn saved_certificates_hold() {
    let names = [
        "automaton",
        "grundy",
        "loops",
        "cycle",
        "period",
        "exhaustion",
        "total",
        "start",
        "refutation",
        "formula",
        "dynamic",
        "maximum",
        "depth",
        "primes",
        "sides",
    ];
    for name in names {
        for certificate in [saved(name), unsealed(name)] {
            let proof = check(&certificate.to_string(), &ample()).unwrap();
            let expected = if name == "refutation" { Status::Refuted } else { Status::Proved };
            assert!(proof.status == expected && !proof.is_rejected, "{name}: {proof}");
        }
    }
}

#[test]
fn the_digest_catches_a_change_that_keeps_the_theorem() {
    for (mut certificate, accepted) in [(saved("period"), false), (unsealed("period"), true)] {
        certificate["rules"] = format!("# A comment.\n{}", certificate["rules"].as_str().unwrap()).into();
        assert_eq!(is_accepted(&certificate), accepted);
    }
}

#[test]
fn changed_certificates_are_rejected() {
    let ranking = "/lemmas/0/evidence/automaton/termination";
    let dynamic = "position n, limit\nmove for k in 1..min(n, limit) -> (n - k, 3 * k)";
    let three = "position n\nmove for k in 1..3 -> n - k";
    let changes = [
        ("automaton", "/misere", json!(true)),
        ("automaton", "/rules", json!("position a, b\nmove for k in 1..a -> (a - k, b)")),
        ("automaton", "/rules", json!("position")),
        ("automaton", "/statement", json!("loses(a, b) iff a == b")),
        ("automaton", "/statement", json!("a < 0 implies loses(a, a)")),
        ("automaton", "/lemmas", json!([])),
        ("automaton", "/lemmas/0/measure", json!("grundy")),
        ("automaton", "/lemmas/0/family/parts", json!(2)),
        ("automaton", "/lemmas/0/family/parts", json!(4_000_000_000u32)),
        ("automaton", "/lemmas/0/evidence", json!("exhaustion")),
        ("automaton", ranking, json!({"every_move": ["a"]})),
        ("automaton", ranking, json!({"every_move": ["a + b - 5"]})),
        ("automaton", ranking, json!({"every_move": []})),
        ("automaton", "/format", json!(2)),
        ("loops", ranking, json!({"every_round": ["0"]})),
        ("loops", ranking, json!({"every_move": ["n"]})),
        ("period", "/params/takes", json!("{2, 5, 8}")),
        ("period", "/lemmas/0/evidence/period/period/period", json!(21)),
        ("period", "/lemmas/0/evidence/period/period/period", json!(0)),
        ("period", "/lemmas/0/evidence/period/period/period", json!(u64::MAX)),
        ("period", "/lemmas/0/measure", json!("score")),
        ("period", "/lemmas/0/measure", json!("grundy")),
        ("cycle", "/lemmas/0/evidence/cycle/values/preperiod", json!(1000)),
        ("cycle", "/lemmas/0/evidence/cycle/values/values", json!([0, 1])),
        ("formula", "/lemmas/0/evidence/formula/values", json!("n % (m + 2) == 0")),
        ("formula", "/lemmas/0/evidence/formula/values", json!("n % (m + 1) == 0 and n != 10^12")),
        ("formula", "/lemmas/0/evidence/formula/values", json!("n % (m + 1) == 0 and [true][n // 10^4]")),
        ("formula", "/lemmas/0/evidence/formula/values", json!("loses(n, m)")),
        ("formula", "/lemmas/0/evidence/formula/termination", json!({"every_move": ["m"]})),
        ("formula", "/lemmas/0/measure", json!("grundy")),
        ("formula", "/misere", json!(true)),
        ("dynamic", "/lemmas/0/evidence/dynamic/factor", json!(4)),
        ("dynamic", "/lemmas/0/evidence/dynamic/factor", json!(0)),
        ("dynamic", "/lemmas/0/evidence/dynamic/offset", json!(1)),
        ("dynamic", "/lemmas/0/evidence/dynamic/heap", json!(1)),
        ("dynamic", "/lemmas/0/evidence/dynamic/heap", json!(2)),
        ("dynamic", "/lemmas/0/evidence/dynamic/limit", json!("min(limit, 10^9)")),
        ("dynamic", "/lemmas/0/evidence/dynamic/limit", json!("if n == 10^9 then -1 else limit")),
        ("dynamic", "/lemmas/0/measure", json!("grundy")),
        ("dynamic", "/misere", json!(true)),
        ("dynamic", "/rules", json!(format!("{dynamic}\nreach n == 10^9 to win"))),
        ("dynamic", "/rules", json!(format!("{dynamic}\nreach n == 10^9 and limit == 0 to lose"))),
        ("dynamic", "/rules", json!(format!("{dynamic}\nmove if n == 10^9 -> (0, 0)"))),
        ("dynamic", "/rules", json!(format!("{dynamic} again if k == 10^9"))),
        ("maximum", "/lemmas/0/evidence/maximum/limit", json!("(n + 1) // 2")),
        ("maximum", "/lemmas/0/evidence/maximum/limit", json!("min(n // 2, 10^9)")),
        ("maximum", "/lemmas/0/evidence/maximum/heap", json!(1)),
        ("maximum", "/lemmas/0/measure", json!("outcome")),
        ("maximum", "/misere", json!(true)),
        ("depth", "/lemmas/0/measure", json!("grundy")),
        ("depth", "/lemmas/0/evidence", json!("exhaustion")),
        ("depth", "/misere", json!(true)),
        ("depth", "/statement", json!("depth(4 * n) == 2 * n + 1")),
        ("depth", "/rules", json!(format!("{three}\nmove if n == 10^9 + 1 -> 0"))),
        ("depth", "/rules", json!(format!("{three}\nmove if n == 10^9 -> 0"))),
        ("depth", "/rules", json!(format!("{three}\nreach n == 10^9 to win"))),
        (
            "primes",
            "/rules",
            json!("position n\nmove for k in 1..n if k < 4 or k > 10^9 and is_square(k) -> n - k"),
        ),
        ("sides", ranking, json!({"every_round": ["if turn == left then w - x else y"]})),
        ("sides", ranking, json!({"every_move": ["if turn == left then y else w - x"]})),
        ("total", "/totals", json!([])),
        ("total", "/statement", json!("n > 1 implies xor(k + 1 for k in 1..2^n - 1) == 0")),
        ("start", "/statement", json!("wins()")),
        ("start", "/statement", Value::Null),
        ("refutation", "/counterexample/n", json!("2")),
        ("refutation", "/counterexample", json!({"m": "1"})),
        ("refutation", "/counterexample", Value::Null),
    ];
    for (name, place, new) in changes {
        let mut certificate = unsealed(name);
        *certificate.pointer_mut(place).unwrap_or_else(|| panic!("{name} has no {place}")) = new.clone();
        assert!(!is_accepted(&certificate), "{name} with {place} = {new}");
    }
}

/// A changed automaton may pass only if it accepts the same positions, in which case it is minimised to the same one.
#[test]
fn mutated_automata_are_rejected() {
    let mut rng = Rng::with_seed(3);
    for name in ["automaton", "grundy", "depth"] {
        let original = unsealed(name);
        let lemmas = |certificate: &Value| {
            check(&certificate.to_string(), &ample()).unwrap().certificate.unwrap().lemmas
        };
        for _ in 0..200 {
            let mut certificate = original.clone();
            let next = certificate
                .pointer_mut("/lemmas/0/evidence/automaton/values/next")
                .unwrap()
                .as_array_mut()
                .unwrap();
            let place = rng.usize(..next.len());
            next[place] = rng.usize(..next.len() / 2 + 2).into();
            assert!(!is_accepted(&certificate) || lemmas(&certificate) == lemmas(&original), "{certificate}");
        }
    }
}

#[test]
fn text_that_is_no_certificate_is_bad_input() {
    let whole = saved("automaton").to_string();
    for text in ["", "[]", "{\"format\": 1}", &whole[..whole.len() / 2], &"[".repeat(100_000)] {
        assert!(check(text, &ample()).is_err_and(|error| error.is_input()));
    }
}

#[test]
fn a_certificate_too_large_for_the_memory_limit_is_not_read() {
    let padded = format!("{}{}", saved("automaton"), " ".repeat(1 << 20));
    assert_eq!(check(&padded, &ample().with_memory(1 << 20)).unwrap().status, Status::Unknown);
}

#[test]
fn a_sound_certificate_is_never_rejected_for_lack_of_time() {
    let text = r#"{"format": 1, "rules": "position n, m\nmove for k in 1..m -> (n - k, m)", "params": {}, "misere": false,
        "statement": "loses(n, m) iff n % (m + 1) == 0",
        "lemmas": [{"measure": "outcome", "family": {"parts": 1, "lengths": []},
            "evidence": {"formula": {"values": "n % (m + 1) == 0", "termination": {"every_move": ["n + m"]}}}}]}"#;
    // Ever longer limits cut the check short at each of its steps.
    let limits = std::iter::successors(Some(Duration::from_micros(100)), |time| Some(time.mul_f32(1.1)));
    let mut statuses = limits.map(|time| check(text, &Budget::new().with_time(time)).unwrap().status);
    assert_eq!(statuses.find(|status| *status != Status::Unknown), Some(Status::Proved));
}
