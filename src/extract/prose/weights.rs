//! What each sign adds to a sentence's scores. `docs/context.md` tells how the numbers were found.

use schema::Author;

use super::Sign::{self, *};
use super::{NEVER, Signs};
use crate::extract::facts::Score;

/// The scores of a sentence with no sign: as a person's decision, as an agent's, and as open work.
const BASE: (Score, Score, Score) = (-37, -49, -34);

/// In the same order.
#[rustfmt::skip]
const WEIGHTS: &[(Sign, Score, Score, Score)] = &[
    (Contrast,          9,  12,   1),
    (Chosen,           12,  11,   2),
    (Deliberate,       12,  17,  -3),
    (Reason,            3,   4,  -6),
    (Keep,             13,  14,  -4),
    (LeftAlone,         6,  13,   0),
    (Refused,           8,  11,  -3),
    (Replace,          10,   7,   0),
    (Remove,           11,   5,   6),
    (Approach,          3,  12,   3),
    (Remedy,           17,  20,   3),
    (Default,           5,   8,   3),
    (Only,              2,   7,   2),
    (Use,              14,   5,  -4),
    (Structure,        10,  11,  -2),
    (Propose,          11,   3,   2),
    (Want,             14,   9,  -4),
    (Forbid,           10,   1,   2),
    (Standing,         14,   0,   7),
    (CalledDecision,   20,  20,   0),
    (Task,              1,   2,   3),
    (Assent,            7,   1,   0),
    (Chore,           -13,  -3,  14),
    (Inquire,         -11,  -3,  -5),
    (Wonders,          -9,  -6,   2),
    (Inspect,           2, -12, -11),
    (Step,             -1,  -8,  -1),
    (Intent,            2,   9,   3),
    (NowBehaves,        1,   3,  -4),
    (Did,              -1,   0, -12),
    (Verified,         -5, -10,  -5),
    (Hedge,            -4,  -7,   7),
    (Cause,            -2,  -3,  -4),
    (RefersBack,       -4,  -2,  -6),
    (Testing,          -7,  -9,   4),
    (Recommend,         7,   4,   8),
    (Remaining,         2,  -1,   5),
    (Still,             1,  -1,   6),
    (Next,              0,  -5,  14),
    (Offer,            -3, -10,   3),
    (Needed,            2,   0,   5),
    (YourMove,          3,  -5,  20),
    (Unverified,       -2,  -7,  12),
    (Blocked,          -2,  -4,   9),
    (Defect,           -4,   1,  10),
    (Severity,         -7, -11,  24),
    (Caveat,           -2,  -1,   9),
    (Aside,             3,   0,  -3),
    (Uncommitted,       4,   1,   8),
    (Later,            -1,   3,   6),
    (Nothing,          -1,  -4,  -8),
    (CalledWork,        0,   0,  25),
    (UnderDecisions,   15,  15,  -7),
    (UnderOpen,       -11, -14,   7),
    (UnderFindings,    -5,  -4,   6),
    (UnderChecks,      -9,  -8,   1),
    (UnderChanges,      5,   6, -11),
    (Tiny,             -5, -13, -12),
    (Short,            -4,  -5,   0),
    (Long,             -2,   3,   2),
    (Question,         -7,  -9,   2),
    (Colon,            -4,  -4, -11),
    (Code,             -2,  -5,  -2),
    (NamesCode,         4,   3,   3),
    (Bullet,            3,  -2,   0),
    (Nested,           -4,  -3,   2),
    (Table,           -11, -11,   3),
    (Heading,          -8,  -7,  -3),
    (Opening,           1,  -5,  -1),
    (Closing,           4,  -1,   7),
    (Follows,           4,   0,   5),
    (InFinding,       -13, -14,  10),
    (Conceded,          0,  10,  -4),
    (FirstPrompt,      -2,   0,   0),
    (LongPrompt,       -3,   0,   0),
    (Asked,             1,   0,   0),
    (Answer,           39,   0,   0),
    (Refusal,           9,   0,   0),
    (Restates,          0,   4,  -7),
    (Report,           -3,  -4,   1),
    (Plan,              0,  13,  12),
];

/// Open work shows one of these, or both signs of a pair.
const MARKS_OF_WORK: &[Sign] =
    &[CalledWork, Remaining, Next, Offer, YourMove, Unverified, Blocked, Uncommitted, UnderOpen];
#[rustfmt::skip]
const PAIRED_MARKS: &[(Sign, &[Sign])] = &[
    (Question, &[Closing]),
    (Defect,   &[UnderFindings, Still, Caveat, Opening]),
    (Needed,   &[Still, Caveat, Closing]),
    (Still,    &[Later]),
];
const MARKED: Score = 8;

/// A discovery names a cause. These make it more or less of one.
#[rustfmt::skip]
const DISCOVERY: &[(Sign, Score)] = &[
    (Cause, 10), (Long, 3), (NamesCode, 2), (Reason, 2), (Defect, 2),
    (Tiny, -20), (Short, -6), (Colon, -8), (Hedge, -6), (Question, -20), (Inspect, -20), (Heading, -20), (Plan, -3),
    (Intent, -6),
];

/// As a decision, as open work and as a discovery. What a person asks for is no open work until it goes unanswered.
pub fn scores(signs: Signs, author: Author) -> (Score, Score, Score) {
    let shown = WEIGHTS.iter().filter(|(sign, ..)| signs.has(*sign));
    let (by_person, by_agent, open) = shown.fold(BASE, |sum, row| (sum.0 + row.1, sum.1 + row.2, sum.2 + row.3));
    if author == Author::Person {
        return (by_person, NEVER, NEVER);
    }
    let marked = if marks_work(signs) { MARKED } else { 0 };
    let discovery = DISCOVERY.iter().filter(|(sign, _)| signs.has(*sign)).map(|(_, score)| score).sum();
    (by_agent, open + marked, if signs.has(Cause) { discovery } else { NEVER })
}

/// A finding is told by its first line, and a plan by its title.
pub fn marks_work(signs: Signs) -> bool {
    let is_paired = PAIRED_MARKS.iter().any(|(sign, others)| signs.has(*sign) && signs.has_any(others));
    let is_marked = is_paired && !signs.has(Did) || signs.has_any(MARKS_OF_WORK) && !signs.has(Nothing);
    signs.has(Severity) && !signs.has(Plan) || is_marked && !signs.has_any(&[InFinding, Plan, Heading])
}
