//! Picks the cases that `--tags`, `--filter`, `--rerun-failed` and `--shard` ask for.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::PlanError;
use super::problems::Problems;
use super::shards::{self, Durations};
use super::{Case, Selection};
use crate::catalog::Test;
use crate::catalog::tags::TagExpression;
use crate::error::{Result, did_you_mean};
use crate::vm::Cell;

const MOST_TAGS_LISTED: usize = 50;

pub struct Selected {
    pub cases: Vec<Case>,
    pub left_out: Vec<LeftOut>,
    pub whole: Whole,
    pub warnings: Vec<String>,
}

pub struct LeftOut {
    pub case: Case,
    pub reason: &'static str,
}

/// Identifies a set of cases, so that shards can be checked to be parts of the same one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Whole {
    pub count: usize,
    /// Of the sorted names.
    pub digest: String,
    /// The run's own part, if it is a shard that was dealt by durations.
    pub hand: Option<Box<Whole>>,
}

impl Whole {
    /// `names` are sorted.
    pub(super) fn of(names: &[String]) -> Whole {
        let digest = blake3::hash(names.join("\0").as_bytes()).to_hex()[..16].to_owned();
        Whole { count: names.len(), digest, hand: None }
    }
}

pub fn select(tests: Vec<Test>, cells: &[Cell], selection: &Selection) -> Result<Selected> {
    let expressions = selection.tags.iter().map(|text| tag_expression(text, &tests)).collect::<Result<Vec<_>>>()?;
    let filters = selection.filters.iter().map(|text| Filter::new(text)).collect::<Result<Vec<_>>>()?;
    let only: Option<HashSet<&String>> = selection.only.as_ref().map(|names| names.iter().collect());
    let objection = |case: &Case| {
        if !expressions.iter().all(|expression| expression.matches(&case.test.tags)) {
            Some("does not match --tags")
        } else if !filters.is_empty() && !filters.iter().any(|filter| filter.matches(case)) {
            Some("does not match --filter")
        } else if only.as_ref().is_some_and(|only| !only.contains(&case.name) && !only.contains(&case.test.name)) {
            Some("did not fail in the earlier run")
        } else {
            None
        }
    };

    let (mut problems, has_suites) = (Problems::read(&selection.jtreg)?, tests.iter().any(|test| test.jtreg.is_some()));
    let cells: Vec<_> = cells.iter().cloned().map(Arc::new).collect();
    let (mut cases, mut left_out) = (Vec::new(), Vec::new());
    for test in tests.into_iter().map(Arc::new) {
        for mut case in cells.iter().map(|cell| Case::new(test.clone(), cell.clone())) {
            let is_wanted = problems.apply(&mut case);
            match objection(&case).or((!is_wanted).then_some("is not a known problem")) {
                Some(reason) => left_out.push(LeftOut { case, reason }),
                None => cases.push(case),
            }
        }
    }

    let all = || cases.iter().chain(left_out.iter().map(|left| &left.case));
    for (filter, text) in filters.iter().zip(&selection.filters) {
        if !all().any(|case| filter.matches(case)) {
            let advice = did_you_mean(text, all().flat_map(|case| [case.test.id.as_str(), &case.test.name]));
            return Err(PlanError::IdleFilter { filter: text.clone(), advice }.into());
        }
    }

    let mut names: Vec<String> = cases.iter().map(|case| case.name.clone()).collect();
    names.sort_unstable();
    if let Some(twins) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(PlanError::Twins(twins[0].clone()).into());
    }
    // A suite's reader says which of its entries are idle.
    let mut warnings = if has_suites { Vec::new() } else { problems.idle_entries().collect() };
    let mut whole = Whole::of(&names);
    let durations = selection.durations.as_deref().map(Durations::read).transpose()?;
    if durations.as_ref().is_some_and(|durations| !durations.knows_any(&names)) {
        warnings.push("--durations: that run has a time for none of these tests".to_owned());
    }
    if let Some(shard) = selection.shard {
        let dealt = shards::deal(&names, shard.count, &durations.unwrap_or_default());
        let hand: Vec<_> =
            names.into_iter().zip(dealt).filter(|&(_, to)| to + 1 == shard.index).map(|(name, _)| name).collect();
        let elsewhere = |case: &mut Case| hand.binary_search(&case.name).is_err();
        left_out.extend(cases.extract_if(.., elsewhere).map(|case| LeftOut { case, reason: "is in another shard" }));
        whole.hand = selection.durations.as_ref().map(|_| Whole::of(&hand).into());
    }
    Ok(Selected { cases, left_out, whole, warnings })
}

fn tag_expression(text: &str, tests: &[Test]) -> Result<TagExpression> {
    let expression =
        TagExpression::parse(text).map_err(|cause| PlanError::Tags { expression: text.to_owned(), cause })?;
    let declared = tests.iter().flat_map(|test| &test.jtreg).flat_map(|layout| &layout.declarations.keys);
    let known: BTreeSet<&str> = tests.iter().flat_map(|test| &test.tags).chain(declared).map(String::as_str).collect();
    let Some(unknown) = expression.tags().into_iter().find(|tag| !known.contains(tag)) else { return Ok(expression) };
    let mut advice = did_you_mean(unknown, known.iter().copied());
    if advice.is_empty() && (1..=MOST_TAGS_LISTED).contains(&known.len()) {
        advice = format!("; the tags are {}", Vec::from_iter(known).join(", "));
    }
    Err(PlanError::UnknownTag { tag: unknown.to_owned(), advice }.into())
}

/// Matches a case by its name, with or without the cell and the catalog, or by its id. Names hold brackets, so those are
/// tried as they stand as well as for a character class.
struct Filter(Vec<GlobMatcher>);

impl Filter {
    fn new(text: &str) -> Result<Filter> {
        let plain = text.split_inclusive(['*', '?']).map(|part| {
            let stem = part.trim_end_matches(['*', '?']);
            globset::escape(stem) + &part[stem.len()..]
        });
        let compile =
            |glob: &str| GlobBuilder::new(glob).backslash_escape(false).build().map(|glob| glob.compile_matcher());
        match (compile(&plain.collect::<String>()), compile(text)) {
            (Err(error), Err(_)) => Err(PlanError::Filter(error).into()),
            (plain, glob) => Ok(Filter(plain.into_iter().chain(glob).collect())),
        }
    }

    fn matches(&self, case: &Case) -> bool {
        let test = &case.test;
        let with_parameters =
            test.name.rfind(&format!("/{}[", test.id)).map_or(&test.id[..], |at| &test.name[at + 1..]);
        let names = [&case.name, &test.name, &test.id, with_parameters];
        self.0.iter().any(|glob| names.iter().any(|name| glob.is_match(name)))
    }
}
