//! Rows and scores.

use crate::cases::{Baseline, Case, Group};
use omnimath::Device;
use std::fmt;

const LARGEST_RATIO: f64 = 10.0;
const LOWEST_PEER_RATIO: f64 = 0.9;

#[derive(Default)]
pub struct Row {
    case: String,
    mismatch: Option<String>,
    pub ours_us: f64,
    pub peer_us: Option<f64>,
    pub floor_us: f64,
    pub empty_launch_us: Option<f64>,
    pub notes: Vec<String>,
}

impl Row {
    pub fn new(case: &Case, mismatch: Option<String>) -> Self {
        Self { case: case.line.clone(), mismatch, ..Self::default() }
    }

    pub fn is_correct(&self) -> bool {
        self.mismatch.is_none()
    }

    fn ratio(&self, baseline: Baseline) -> Option<f64> {
        let time = if baseline == Baseline::Peer { self.peer_us? } else { self.floor_us };
        self.is_correct().then(|| time / self.ours_us)
    }

    pub fn to_json(&self, device: &Device) -> serde_json::Value {
        serde_json::json!({
            "case": self.case,
            "device": device.to_string(),
            "ours_us": self.ours_us,
            "peer_us": self.peer_us,
            "floor_us": self.floor_us,
            "empty_launch_us": self.empty_launch_us,
            "correct": self.is_correct(),
        })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<44}", self.case)?;
        if let Some(mismatch) = &self.mismatch {
            return write!(f, " WRONG {mismatch}");
        }
        let (of_peer, of_floor) = (self.ratio(Baseline::Peer), self.ratio(Baseline::Floor));
        for (value, width) in [
            (Some(self.ours_us), 10),
            (self.peer_us, 10),
            (Some(self.floor_us), 9),
            (of_peer, 7),
            (of_floor, 7),
        ] {
            write!(f, " {:>width$}", value.map_or("-".to_owned(), |value| format!("{value:.2}")))?;
        }
        if let Some(empty) = self.empty_launch_us {
            write!(f, "  {:+.2} on an empty launch's {empty:.2}", self.ours_us - empty)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "  ({note})"))
    }
}

pub fn print_heading(group: &Group) {
    println!(
        "\n{:<44} {:>10} {:>10} {:>9} {:>7} {:>7}",
        format!("[{}]", group.name),
        "ours us",
        "peer us",
        "floor us",
        "x peer",
        "x floor"
    );
}

pub fn print_score(group: &Group, rows: &[Row]) {
    let Some((goal, baseline)) = group.goal else { return };
    let mut ratios: Vec<f64> = rows.iter().filter_map(|row| row.ratio(baseline)).collect();
    ratios.sort_by(f64::total_cmp);
    let middle = |rank: usize| ratios.get(rank / 2).copied().unwrap_or(f64::NAN);
    let median = (middle(ratios.len().saturating_sub(1)) + middle(ratios.len())) / 2.0;
    let score = (ratios.iter().map(|ratio| ratio.min(LARGEST_RATIO).ln()).sum::<f64>()
        / ratios.len() as f64)
        .exp();
    let slow = rows
        .iter()
        .filter_map(|row| row.ratio(Baseline::Peer))
        .filter(|&ratio| ratio < LOWEST_PEER_RATIO)
        .count();
    let met = score >= goal && slow == 0 && ratios.len() == group.cases.len();
    println!(
        "[{}] {score:.3} (median {median:.3}) of the {} over {} of {} cases, {slow} under {LOWEST_PEER_RATIO} of the peer: goal {goal} {}",
        group.name,
        if baseline == Baseline::Peer { "peer" } else { "floor" },
        ratios.len(),
        group.cases.len(),
        if met { "met" } else { "NOT met" },
    );
}
