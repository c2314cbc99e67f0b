use bouton_automata::{Automaton, Layout, Numeration, Var};
use bouton_budget::Budget;
use bouton_inventions::seeded;

use crate::formulas::Formulas;
use crate::{compiler, numerations, pell};

#[test]
fn a_changed_layout_is_refused_or_is_a_proper_set() {
    let (budget, vars) = (Budget::new(), Var::first(3));
    let mut rng = seeded(6);
    for numeration in numerations() {
        let (mut formulas, mut compiler) = (Formulas::new(&numeration, 7), compiler(&numeration));
        for _ in 0..10 {
            let set = compiler.compile(&formulas.formula(0), &vars).unwrap();
            assert_eq!(
                serde_json::from_str::<Automaton>(&serde_json::to_string(&set).unwrap()).unwrap(),
                set
            );
            for _ in 0..10 {
                let mut layout = set.layout();
                let nodes = layout.next.len() as u32 / numeration.radix();
                match rng.u8(..8) {
                    0 => layout.accepting.push(rng.u32(..nodes + 2)),
                    1 => layout.tracks = rng.usize(..7),
                    2 => drop(layout.next.pop()),
                    _ => {
                        rng.choice(&mut layout.next).into_iter().for_each(|next| *next = rng.u32(..nodes + 2))
                    }
                }
                if let Ok(changed) = Automaton::from_layout(&layout, &budget) {
                    let vars = Var::first(changed.arity());
                    assert_eq!(compiler.compile(&changed.of(&vars), &vars).unwrap(), changed);
                }
            }
        }
    }
}

#[test]
fn each_fault_is_named() {
    let fault = |numeration: Numeration, tracks, accepting: &[u32], next: &[u32]| {
        let layout = Layout { numeration, tracks, accepting: accepting.to_vec(), next: next.to_vec() };
        Automaton::from_layout(&layout, &Budget::new()).unwrap_err().to_string()
    };
    assert!(fault(Numeration::binary(), 1, &[1], &[2, 2, 1, 1]).contains("leading zeros"));
    assert!(fault(Numeration::zeckendorf(), 1, &[1], &[1, 1]).contains("not canonical"));
    assert!(fault(pell(), 1, &[1, 2], &[1, 1, 2, 1, 0, 0]).contains("not canonical"));
    assert!(fault(Numeration::binary(), 2, &[1], &[1, 1]).contains("two tracks"));
    assert!(fault(Numeration::binary(), usize::MAX, &[], &[]).contains("tracks"));
    for name in ["base 1", "base 256", "recurrence 1,2", "recurrence 2,-1", "recurrence 1,0", "Roman"] {
        assert!(name.parse::<Numeration>().is_err(), "{name}");
    }
}
