//! A convolution's boundary rule.

/// What lies past the ends of a signal of n points, and which results of a kernel of k are kept.
/// The last three are SciPy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The signal again. There are n results, and k is at most n.
    Circular,
    /// Zeros. There are all n + k − 1 results.
    Full,
    /// Zeros. There are the middle n of those, from result (k − 1) / 2 on.
    Same,
    /// Nothing that is used. There are |n − k| + 1 results, for which the shorter of the two lies
    /// within the longer.
    Valid,
}

impl Mode {
    /// How many results it keeps, and how many of the full convolution's come before them.
    pub(crate) fn kept(self, [n, k]: [usize; 2]) -> (usize, usize) {
        match self {
            Self::Circular | Self::Same => (n, (k - 1) / 2),
            Self::Full => (n + k - 1, 0),
            Self::Valid => (n.abs_diff(k) + 1, n.min(k) - 1),
        }
    }

    /// Why it has no results for a signal and a kernel of these lengths, if it has none.
    pub(crate) fn misfit(self, signal: &[usize], kernel: &[usize]) -> Option<&'static str> {
        let mut pairs = signal.iter().zip(kernel);
        // As in SciPy's `fftconvolve`, a single point fits any length.
        let longer = |a: &usize, b: &usize| a > b && *b > 1;
        match self {
            Self::Circular if pairs.any(|(n, k)| k > n) => Some("it must fit"),
            Self::Valid
                if pairs.clone().any(|(n, k)| longer(n, k)) && pairs.any(|(n, k)| longer(k, n)) =>
            {
                Some("it must fit or contain")
            }
            _ => None,
        }
    }
}
