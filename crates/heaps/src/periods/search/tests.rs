//! What a search saves and reports.

use super::*;
use crate::{Breaking, Subtraction};

#[test]
fn a_snapshot_that_no_search_could_write_is_refused() {
    let takes = [[8, 17, 27, 36, 44], [8, 17, 27, 36, 45]].map(|takes| takes.into_iter().collect());
    let new = || Search::new(Subtraction::by_residue(takes.to_vec(), true).into(), Measure::Grundy);
    let snapshot = || Snapshot {
        findings: Findings { heaps: 10_200, ..Findings::default() },
        examined: 10_190,
        saved: Cow::Owned(Some((Values::U8(vec![0; 173]), 5000))),
        claim: None,
        offset: 10_000,
        values: Cow::Owned(Values::U8(vec![1; 200])),
    };
    let resumed = new().resume(snapshot()).unwrap();
    assert_eq!(format!("{:?}", resumed.snapshot()), format!("{:?}", snapshot()));
    assert!(resumed.findings() == snapshot().findings && !resumed.is_verifying());
    let faults: [fn(&mut Snapshot); 10] = [
        |it| (it.offset, it.findings.heaps) = (10_001, 10_201),
        |it| (it.offset, it.values) = (10_100, Cow::Owned(Values::U8(vec![1; 100]))),
        |it| it.examined = 10_100,
        |it| it.examined = 10_201,
        |it| it.findings.heaps += 1,
        |it| (it.offset, it.examined, it.findings.heaps) = (1 << 62, (1 << 62) + 200, (1 << 62) + 200),
        |it| it.values = Cow::Owned(Values::Bits([true; 200].into_iter().collect())),
        |it| it.values = Cow::Owned(Values::U16(vec![20_000; 200])),
        |it| it.saved = Cow::Owned(Some((Values::U8(vec![0; 172]), 5000))),
        |it| it.saved = Cow::Owned(Some((Values::U8(vec![0; 173]), 10_190))),
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut snapshot = snapshot();
        fault(&mut snapshot);
        assert!(new().resume(snapshot).is_none(), "fault {index}");
    }
}

#[test]
fn findings_are_true_in_cells_of_every_width() {
    let cells = [1, 0, 3, 1, 0, 3, 2];
    for values in [Values::U8(cells.to_vec()), Values::U16(cells.map(u16::from).to_vec())] {
        let mut findings = Findings { heaps: 102, ..Findings::default() };
        findings.update(&values, 100);
        assert_eq!(
            findings,
            Findings { heaps: 107, largest_value: 3, largest_at: 102, last_loss: Some(104) }
        );
    }
}

#[test]
fn a_search_that_is_cut_short_says_what_it_saw() {
    let after = |digits: &[u8], heaps| {
        let mut search = Search::new(Breaking::from_digits(digits).into(), Measure::Grundy);
        while search.findings().heaps < heaps {
            assert_eq!(search.step(heaps, &Budget::new()), Ok(None));
        }
        search
    };
    assert_eq!(after(&[0, 3, 15], 60).conjecture(), Some(Period { preperiod: 0, period: 6, saltus: 3 }));
    let rare = RareValues { mask: 0b111101110, with_parity: false, count: 1583, last: 20627 };
    assert_eq!(after(&[0, 6], 30_000).rare_values(), Some(rare));
    assert_eq!(after(&[0, 1, 6], 3000).rare_values().map(|rare| rare.with_parity), Some(false));
}
