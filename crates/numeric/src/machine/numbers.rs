//! The language's functions on machine words. Each agrees with [`bouton_rules::numbers`], or refuses.

use bouton_budget::Budget;
use bouton_rules::{Builtin, Int, Value, numbers};

use super::REFUSED;

/// The largest table of least prime factors.
const SIEVE_LIMIT: usize = 1 << 25;

pub extern "C" fn quotient(a: i64, b: i64) -> i64 {
    a.checked_div(b).map_or(REFUSED, |quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

pub extern "C" fn remainder(a: i64, b: i64) -> i64 {
    a.checked_rem(b).map_or(REFUSED, |rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

pub extern "C" fn square_root(n: i64, _: i64) -> i64 {
    n.checked_isqrt().unwrap_or(REFUSED)
}

pub extern "C" fn power(base: i64, exponent: i64) -> i64 {
    u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)).unwrap_or(REFUSED)
}

/// Of natural numbers. It is the largest word if the power is larger.
pub extern "C" fn capped_power(base: i64, exponent: i64) -> i64 {
    base.saturating_pow(exponent.clamp(0, 64) as u32)
}

pub extern "C" fn gcd(a: i64, b: i64) -> i64 {
    Int::from(a).gcd(&b.into()).to_i64().unwrap_or(REFUSED)
}

pub extern "C" fn is_prime(n: i64, _: i64) -> i64 {
    numbers::is_prime(&n.into()).map_or(REFUSED, i64::from)
}

pub extern "C" fn is_fibonacci(n: i64, _: i64) -> i64 {
    numbers::is_fibonacci(&n.into()).into()
}

pub extern "C" fn valuation(mut n: i64, base: i64) -> i64 {
    if n < 1 || base < 2 {
        return REFUSED;
    }
    let mut count = 0;
    while n % base == 0 {
        (n, count) = (n / base, count + 1);
    }
    count
}

pub extern "C" fn is_power(n: i64, base: i64) -> i64 {
    if base < 2 { REFUSED } else { (n > 0 && power(base, valuation(n, base)) == n).into() }
}

#[inline(always)]
fn push_digits(list: &mut Vec<i64>, n: i64, base: u64) {
    let quotients = std::iter::successors(Some(n as u64), |&rest| (rest >= base).then(|| rest / base));
    quotients.for_each(|rest| list.push((rest % base) as i64));
    list.reverse();
}

/// Lists the divisors, prime factors, digits or Zeckendorf terms of numbers.
#[derive(Default)]
pub struct Lister {
    /// The least prime factor of each composite number, and 0 for a prime.
    sieve: Vec<u16>,
    /// How many numbers were past the sieve since it last grew.
    beyond: usize,
    factors: Vec<i64>,
}

impl Lister {
    /// Replaces the contents of `list`, or returns `None` for an error.
    pub fn list(
        &mut self,
        builtin: Builtin,
        n: i64,
        base: i64,
        list: &mut Vec<i64>,
        budget: &Budget,
    ) -> Option<()> {
        list.clear();
        match builtin {
            Builtin::PrimeFactors => list.extend_from_slice(self.factorise(n, budget)?),
            _ if n < 0 || base < 2 => return None,
            Builtin::Digits => {
                // With a constant for the usual bases, there is no division.
                match base {
                    2 => push_digits(list, n, 2),
                    10 => push_digits(list, n, 10),
                    _ => push_digits(list, n, base as u64),
                }
            }
            Builtin::Divisors => {
                list.extend((n > 0).then_some(1));
                for same in self.factorise(n, budget)?.chunk_by(i64::eq) {
                    (0..list.len() * same.len()).for_each(|earlier| list.push(list[earlier] * same[0]));
                }
                list.sort_unstable();
            }
            _ => {
                let terms = numbers::zeckendorf(&n.into(), budget).ok()?;
                list.extend(terms.into_iter().filter_map(|term| Value::Int(term).to_i64()));
            }
        }
        Some(())
    }

    fn factorise(&mut self, mut n: i64, budget: &Budget) -> Option<&[i64]> {
        self.factors.clear();
        if n >= self.sieve.len() as i64 {
            // One factorisation costs about as much as sieving a hundred numbers.
            self.beyond += 1;
            if n >= (self.beyond.saturating_mul(128).min(SIEVE_LIMIT)) as i64
                || self.grow(n as usize, budget).is_none()
            {
                let primes = numbers::prime_factors(&n.into(), budget).ok()?;
                self.factors.extend(primes.into_iter().map(|prime| prime as i64));
                return Some(&self.factors);
            }
        }
        while n > 1 {
            let prime = match self.sieve[n as usize] {
                0 => n as u32,
                least => least.into(),
            };
            self.factors.push(prime.into());
            n = (n as u32 / prime).into();
        }
        Some(&self.factors)
    }

    fn grow(&mut self, past: usize, budget: &Budget) -> Option<()> {
        let length = (2 * past + 2).next_power_of_two().min(SIEVE_LIMIT);
        budget.claim(4 * length).ok()?;
        let mut sieve = vec![0; length];
        let primes = (2..=length.isqrt()).rev().filter(|&candidate| is_prime(candidate as i64, 0) == 1);
        for prime in primes {
            budget.check().ok()?;
            sieve.iter_mut().skip(prime * prime).step_by(prime).for_each(|least| *least = prime as u16);
        }
        (self.sieve, self.beyond) = (sieve, 0);
        Some(())
    }
}
