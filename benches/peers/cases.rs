//! The file of cases.

use anyhow::{Context, Error, Result, bail, ensure};
use std::collections::BTreeMap;
use std::str::FromStr;

#[derive(Clone, Copy, PartialEq)]
pub enum Baseline {
    Peer,
    Floor,
}

pub struct Group {
    pub name: String,
    /// The score to reach, and what it is measured against.
    pub goal: Option<(f64, Baseline)>,
    pub cases: Vec<Case>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Events,
    Wall,
    FirstCall { warm: bool },
}

#[derive(Clone)]
pub struct Case {
    pub line: String,
    pub routine: String,
    pub scalar: String,
    pub shape: Vec<usize>,
    pub timing: Timing,
    /// The compute capability whose profile the card is to take.
    pub profile: Option<u32>,
    options: BTreeMap<String, String>,
}

fn key_values<'a>(words: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, String>> {
    let pair = |word: &str| {
        word.split_once('=')
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .with_context(|| format!("{word:?} is not key=value"))
    };
    words.map(pair).collect()
}

impl FromStr for Case {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let lower = line.to_lowercase();
        let mut words = lower.split_whitespace();
        let mut next = |what| {
            words.next().map(str::to_owned).with_context(|| format!("the {what} is missing"))
        };
        let (routine, scalar, shape) = (next("routine")?, next("type")?, next("shape")?);
        let shape = shape
            .split('x')
            .map(str::parse)
            .collect::<Result<Vec<_>, _>>()
            .with_context(|| format!("shape {shape:?}"))?;
        ensure!(!shape.contains(&0), "the shape is empty");
        let mut options = key_values(words)?;
        let timing = match options.remove("timing").as_deref() {
            None => Timing::Events,
            Some("wall") => Timing::Wall,
            Some("cold") => Timing::FirstCall { warm: false },
            Some("warm") => Timing::FirstCall { warm: true },
            Some(other) => bail!("timing {other:?} is none of wall, cold and warm"),
        };
        let generation = |name: String| {
            let number = name.strip_prefix("sm_").and_then(|number| number.parse().ok());
            number.with_context(|| format!("profile {name:?} is not like sm_80"))
        };
        let profile = options.remove("profile").map(generation).transpose()?;
        Ok(Self { line: line.to_owned(), routine, scalar, shape, timing, profile, options })
    }
}

impl Case {
    pub fn dimensions<const N: usize>(&self) -> Result<[usize; N]> {
        self.shape[..]
            .try_into()
            .with_context(|| format!("{} takes a shape of {N} sizes", self.routine))
    }

    /// Refuses any other option, which would otherwise be timed as if it were absent.
    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        self.options
            .keys()
            .find(|key| !keys.contains(&key.as_str()))
            .map_or(Ok(()), |key| bail!("{} has no option {key:?}", self.routine))
    }

    pub fn number<V: FromStr>(&self, key: &str, default: V) -> Result<V> {
        self.options.get(key).map_or(Ok(default), |text| {
            text.parse().ok().with_context(|| format!("{key}={text} is not a number"))
        })
    }

    /// One of `choices`, the first by default.
    pub fn choice(&self, key: &str, choices: &[&'static str]) -> Result<&'static str> {
        let Some(given) = self.options.get(key) else { return Ok(choices[0]) };
        choices
            .iter()
            .copied()
            .find(|choice| choice == given)
            .with_context(|| format!("{key}={given} is none of {choices:?}"))
    }
}

fn parse_heading(heading: &str) -> Result<Group> {
    let (name, rest) = heading.split_once(']').context("the ] is missing")?;
    let options = key_values(rest.to_lowercase().split_whitespace())?;
    let goal = match (options.get("goal"), options.get("of").map(String::as_str)) {
        (None, None) => None,
        (Some(goal), Some("peer")) => Some((goal.parse()?, Baseline::Peer)),
        (Some(goal), Some("floor")) => Some((goal.parse()?, Baseline::Floor)),
        _ => bail!("a goal is written goal=G of=peer or goal=G of=floor"),
    };
    Ok(Group { name: name.to_owned(), goal, cases: Vec::new() })
}

pub fn parse(text: &str) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        let place = || format!("line {}: {line:?}", index + 1);
        if let Some(heading) = line.strip_prefix('[') {
            groups.push(parse_heading(heading).with_context(place)?);
        } else if !line.is_empty() {
            if groups.is_empty() {
                groups.push(Group { name: "cases".to_owned(), goal: None, cases: Vec::new() });
            }
            let last = groups.len() - 1;
            groups[last].cases.push(line.parse().with_context(place)?);
        }
    }
    Ok(groups)
}
