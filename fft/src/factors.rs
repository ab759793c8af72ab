//! The prime factors of a length.

/// With repeats, in rising order.
pub(crate) fn prime_factors(mut n: usize) -> Vec<usize> {
    let (mut factors, mut candidate) = (Vec::new(), 2);
    while n > 1 {
        if n.is_multiple_of(candidate) {
            factors.push(candidate);
            n /= candidate;
        } else {
            candidate = if candidate * candidate > n { n } else { candidate + 1 };
        }
    }
    factors
}
