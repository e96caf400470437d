//! What closes the findings of a review: an order to fix them, once its edits are committed or pass the tests.

use schema::Status;

use super::index::ItemIndex;
use crate::base::ids;
use crate::extract::terms::Terms;

/// How many reviews are remembered.
const MOST_REVIEWS: usize = 8;

const SEVERITIES: &[&str] = &["critical", "high", "medium", "low", "minor", "p0", "p1", "p2", "p3"];

#[derive(Default)]
pub struct Findings {
    /// The findings of each review, in their order. The latest review is last.
    reviews: Vec<Vec<usize>>,
}

/// A request whose edits are confirmed.
pub struct Fix<'a> {
    pub session: &'a str,
    pub request: &'a str,
    pub names_findings: bool,
    pub is_go_ahead: bool,
    pub is_committed: bool,
}

impl Findings {
    /// A session's next review replaces its last.
    pub fn add(&mut self, index: &mut ItemIndex, finding: usize) {
        let new = &index.items[finding];
        if let Some(review) = self.reviews.last_mut().filter(|it| index.items[it[0]].event.message == new.event.message)
        {
            return review.push(finding);
        }
        let cause = format!("reviewed again in {}", ids::short(&new.event.id));
        let earlier: Vec<_> =
            self.reviews.extract_if(.., |it| index.items[it[0]].owner == new.owner).flatten().collect();
        earlier.into_iter().for_each(|old| index.close(old, Status::Superseded, cause.clone()));
        self.reviews.drain(..self.reviews.len().saturating_sub(MOST_REVIEWS));
        self.reviews.push(vec![finding]);
    }

    pub fn fix(&self, index: &mut ItemIndex, fix: &Fix) {
        let proof = if fix.is_committed { "committed" } else { "tested" };
        let cause = format!("ordered fixed, then edited and {proof} in session {}", ids::short(fix.session));
        let terms = Terms::of(fix.request);
        for (age, review) in self.reviews.iter().rev().enumerate() {
            let is_own = index.items[review[0]].owner.as_deref() == Some(fix.session);
            let is_ordered = fix.names_findings && (is_own || age == 0) || fix.is_go_ahead && is_own;
            for (number, &finding) in (1..).zip(review) {
                let is_meant = is_ordered && selects(fix.request, number, &index.items[finding].event.text);
                if is_meant || terms.is_on_subject_of(index.terms(finding)) {
                    index.close(finding, Status::Done, cause.clone());
                } else if is_ordered {
                    index.items[finding].event.detail.caveats =
                        vec!["others of its review were fixed since".to_owned()];
                }
            }
        }
    }
}

/// Whether an order covers a finding. "Fix 1-3" and "fix the high ones" leave the others open.
fn selects(order: &str, number: u8, finding: &str) -> bool {
    let (order, finding) = (order.to_lowercase(), finding.to_lowercase());
    let words = || order.split(|c: char| !c.is_alphanumeric() && c != '-');
    let range = |word: &str| {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        Some(first.parse::<u8>().ok()?..=last.parse().ok()?).filter(|range| *range.end() < 20)
    };
    let ranges: Vec<_> = words().filter_map(range).collect();
    let severities: Vec<_> = words().filter(|word| SEVERITIES.contains(word)).collect();
    let severity = finding.split(|c: char| !c.is_alphanumeric()).take(3).find(|word| SEVERITIES.contains(word));
    (ranges.is_empty() || ranges.iter().any(|range| range.contains(&number)))
        && (severities.is_empty() || severity.is_none_or(|own| severities.contains(&own)))
}
