//! Fits a page into a number of bytes: whole lines, the most valuable first, and a count of those left out.

use std::cmp::Reverse;

use crate::base::markers::{BLOCK_END, BLOCK_START};
use crate::base::text;
use crate::extract::facts::Score;

/// The worth of what a page must have if there is any room.
pub const ESSENTIAL: Score = 1000;

/// What a line loses for each doubling of its length, and for each better line of its section, so that no section
/// crowds out all others.
const PER_DOUBLING: f32 = 6.0;
const PER_BETTER_LINE: Score = 1;

/// The worth of a line's longer form.
const LONGER_FORM: Score = 36;

#[derive(Default)]
pub struct Page {
    /// Always shown.
    pub head: String,
    pub sections: Vec<Section>,
}

#[derive(Default)]
pub struct Section {
    pub heading: Option<&'static str>,
    /// The noun under which omitted lines are counted, as in "3 rules". With `None` they are not mentioned.
    pub noun: Option<&'static str>,
    pub lines: Vec<Line>,
    /// How many more lines are left out whatever the budget.
    pub unlisted: usize,
}

pub struct Line {
    pub worth: Score,
    /// The short form, and a longer one if there is more to say.
    pub forms: Vec<String>,
}

/// For each line of each section, the number of the form that is shown.
type Shown = Vec<Vec<Option<usize>>>;

impl Page {
    pub fn fit(&self, budget: usize) -> String {
        let mut shown: Shown = self.sections.iter().map(|section| vec![None; section.lines.len()]).collect();
        let mut room = budget.saturating_sub(self.frame("").len());
        let mut added = Vec::new();
        for (section, line, form) in self.offers() {
            let (forms, before) = (&self.sections[section].lines[line].forms, shown[section][line]);
            if before != form.checked_sub(1) {
                continue;
            }
            let heading = self.sections[section].heading.filter(|_| shown[section].iter().all(Option::is_none));
            let needed = forms[form].len() + 1 + heading.map_or(0, |heading| heading_line(heading).len());
            let freed = before.map_or(0, |before| forms[before].len() + 1);
            if let Some(left) = (room + freed).checked_sub(needed) {
                (room, shown[section][line]) = (left, Some(form));
                added.push((section, line, before));
            }
        }
        // Saying what was left out takes room too.
        loop {
            let page = self.frame(&self.body(&shown));
            match added.pop() {
                _ if page.len() <= budget => return page,
                Some((section, line, before)) => shown[section][line] = before,
                None => return String::new(),
            }
        }
    }

    /// Each form of each line, the most valuable first.
    fn offers(&self) -> Vec<(usize, usize, usize)> {
        let mut offers = Vec::new();
        for (section, Section { lines, .. }) in self.sections.iter().enumerate() {
            let mut ranked: Vec<_> = lines.iter().enumerate().collect();
            ranked.sort_by_key(|(_, line)| Reverse(line.worth));
            for ((line, Line { worth, forms }), better) in ranked.into_iter().zip(0..) {
                let length = if *worth < ESSENTIAL / 2 { (forms[0].len().max(100) as f32 / 100.0).log2() } else { 0.0 };
                let worth = worth - (PER_DOUBLING * length) as Score - PER_BETTER_LINE * better;
                offers.push((worth, (section, line, 0)));
                offers.extend((forms.len() > 1).then_some((worth.min(LONGER_FORM), (section, line, 1))));
            }
        }
        offers.sort_by_key(|(worth, _)| Reverse(*worth));
        offers.into_iter().map(|(_, offer)| offer).collect()
    }

    fn body(&self, shown: &Shown) -> String {
        let (mut body, mut left_out) = (String::new(), Vec::<(usize, &str)>::new());
        for (section, shown) in self.sections.iter().zip(shown) {
            let lines: Vec<_> =
                section.lines.iter().zip(shown).filter_map(|(line, form)| Some(&line.forms[(*form)?])).collect();
            if let Some(heading) = section.heading.filter(|_| !lines.is_empty()) {
                body += &heading_line(heading);
            }
            lines.iter().for_each(|line| body.extend([line.as_str(), "\n"]));
            let missing = section.unlisted + section.lines.len() - lines.len();
            match left_out.iter_mut().find(|(_, noun)| Some(*noun) == section.noun) {
                Some((number, _)) => *number += missing,
                None => left_out.extend(section.noun.map(|noun| (missing, noun))),
            }
        }
        let counts: Vec<_> = left_out
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| text::count(*number, noun))
            .collect();
        if !counts.is_empty() {
            body += &format!("\nLeft out: {}.\n", counts.join(", "));
        }
        body
    }

    fn frame(&self, body: &str) -> String {
        format!("{BLOCK_START} -->\n{}{body}{BLOCK_END}\n", self.head)
    }
}

fn heading_line(heading: &str) -> String {
    format!("\n## {heading}\n")
}
