//! What each sign adds to a sentence's scores. `docs/context.md` tells how the numbers were found.

use schema::Author;

use super::Sign::{self, *};
use super::{NEVER, Signs};
use crate::extract::facts::Score;

/// The scores of a sentence with no sign: as a person's decision, as an agent's, and as open work.
const BASE: (Score, Score, Score) = (-22, -37, -27);

/// In the same order.
#[rustfmt::skip]
const WEIGHTS: &[(Sign, Score, Score, Score)] = &[
    (Contrast,         10,  12,  -2),
    (Chosen,           13,  14,  -1),
    (Deliberate,        8,  12,  -1),
    (Reason,            4,   5,  -2),
    (Keep,             10,  11,  -1),
    (LeftAlone,         7,  11,   1),
    (Refused,           8,   9,  -3),
    (Replace,          10,   6,   0),
    (Remove,            9,   5,   1),
    (Approach,          2,  12,   3),
    (Default,           6,   7,   3),
    (Only,              4,   6,   1),
    (Use,              10,   5,  -1),
    (Propose,          12,   1,   1),
    (Want,             10,   3,  -2),
    (Forbid,            8,   1,   2),
    (Standing,         13,   1,   3),
    (Assent,            3,   0,   0),
    (Chore,           -10,  -4,  11),
    (Inquire,          -9,  -2,  -1),
    (Inspect,           0, -16, -10),
    (Step,              0,  -7,  -3),
    (Intent,            0,   6,  -1),
    (NowBehaves,        0,   3,  -3),
    (Did,               0,   0,  -9),
    (Verified,         -3, -11,  -5),
    (Hedge,            -2,  -7,   3),
    (Recommend,         2,   2,   4),
    (Remaining,         1,   0,  11),
    (Still,             1,  -3,   4),
    (Next,              0,  -4,  13),
    (Offer,            -1,  -9,   6),
    (Needed,            0,   0,   6),
    (YourMove,          1,  -5,  15),
    (Unverified,        0,  -3,  10),
    (Blocked,           0,  -2,   9),
    (Defect,           -3,  -1,  10),
    (Severity,         -5,  -8,  17),
    (Caveat,            0,   0,   6),
    (Uncommitted,       0,   0,   8),
    (Later,             0,   3,   5),
    (Nothing,           0,  -3,  -9),
    (Cause,             0,   0,  -1),
    (Tiny,            -11, -11, -10),
    (Short,            -5,  -5,   1),
    (Long,              3,   3,  -1),
    (Question,         -8,  -8,  -1),
    (Colon,            -4,  -4,  -7),
    (Code,             -6,  -6,  -2),
    (NamesCode,         3,   3,   5),
    (Bullet,           -1,  -1,  -2),
    (Nested,           -7,  -7,   2),
    (Table,           -10, -10,  -3),
    (Heading,         -10, -10,  -7),
    (Opening,          -4,  -4,  -3),
    (Closing,           1,   1,   3),
    (FirstPrompt,      -1,  -1,   0),
    (LongPrompt,       -3,  -3,   0),
    (Asked,             4,   4,   0),
    (Answer,           29,  29,   0),
    (Refusal,          10,  10,   0),
    (Restates,          4,   4,  -2),
    (Report,           -2,  -2,   1),
    (Plan,              5,   5,   5),
    (UnderDecisions,   14,  14,  -4),
    (UnderOpen,        -6,  -6,  10),
    (UnderFindings,    -7,  -7,   5),
    (UnderChecks,     -10, -10,  -2),
    (UnderChanges,      3,   3, -10),
];

/// Open work nearly always shows one of these, and loses `UNMARKED` if it does not.
#[rustfmt::skip]
const MARKS_OF_WORK: &[Sign] = &[
    Remaining, Next, Offer, Needed, YourMove, Unverified, Blocked, Severity, Caveat, Uncommitted, Later, Still,
    Recommend, Defect, Question, UnderOpen, UnderFindings,
];
const UNMARKED: Score = -7;

/// A discovery names a cause. These make it more or less of one.
#[rustfmt::skip]
const DISCOVERY: &[(Sign, Score)] = &[
    (Cause, 10), (Long, 3), (NamesCode, 2), (Reason, 2), (Defect, 2),
    (Tiny, -20), (Short, -6), (Colon, -8), (Hedge, -6), (Question, -20), (Inspect, -20), (Heading, -20), (Plan, -3),
];

/// As a decision, as open work and as a discovery. What a person asks for is no open work until it goes unanswered.
pub fn scores(signs: Signs, author: Author) -> (Score, Score, Score) {
    let shown = WEIGHTS.iter().filter(|(sign, ..)| signs.has(*sign));
    let (by_person, by_agent, open) = shown.fold(BASE, |sum, row| (sum.0 + row.1, sum.1 + row.2, sum.2 + row.3));
    if author == Author::Person {
        return (by_person, NEVER, NEVER);
    }
    let unmarked = if signs.has_any(MARKS_OF_WORK) { 0 } else { UNMARKED };
    let discovery = DISCOVERY.iter().filter(|(sign, _)| signs.has(*sign)).map(|(_, score)| score).sum();
    (by_agent, open + unmarked, if signs.has(Cause) { discovery } else { NEVER })
}
