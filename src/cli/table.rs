//! Aligns columns, and fits them to the terminal.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::output::{self, DIM, paint};
use crate::base::text;

const GAP: &str = "  ";

/// The last column keeps at least this many cells, before others are dropped to make room.
const NARROWEST_LAST: usize = 26;

pub struct Column {
    heading: String,
    style: Style,
    widest: usize,
    right: bool,
    optional: bool,
}

impl Column {
    pub fn new(heading: impl Into<String>, style: Style) -> Self {
        Self { heading: heading.into(), style, widest: usize::MAX, right: false, optional: false }
    }

    pub fn at_most(self, widest: usize) -> Self {
        Self { widest, ..self }
    }

    pub fn right(self) -> Self {
        Self { right: true, ..self }
    }

    /// On a narrow terminal such columns are dropped, the last first.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// The lines of a table. Its last column takes the width that the others leave.
pub fn lines(columns: &[Column], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let clean = |row: Vec<String>| row.iter().map(|cell| text::one_line(&text::printable(cell))).collect();
    let headings = columns.iter().map(|column| column.heading.clone()).collect();
    let rows: Vec<Vec<String>> = [headings].into_iter().chain(rows.into_iter().map(clean)).collect();
    let width_of = |n: usize| rows.iter().map(|row| row[n].width()).max().unwrap_or(0).min(columns[n].widest);
    let mut leading: Vec<_> = (0..columns.len() - 1).map(|n| (n, width_of(n))).collect();
    let room = |leading: &[(usize, usize)]| {
        output::width().unwrap_or(usize::MAX).saturating_sub(leading.iter().map(|(_, width)| width + GAP.len()).sum())
    };
    while room(&leading) < NARROWEST_LAST
        && let Some(dropped) = leading.iter().rposition(|(n, _)| columns[*n].optional)
    {
        leading.remove(dropped);
    }
    let (last, room) = (columns.len() - 1, room(&leading).max(8));
    let line = |(number, row): (usize, &Vec<String>)| {
        let style = |n: usize| if number == 0 { DIM } else { columns[n].style };
        let padded = |&(n, width): &(usize, usize)| {
            let cell = fit(&row[n], width);
            let (padding, cell) = (" ".repeat(width.saturating_sub(cell.width())), paint(style(n), cell));
            if columns[n].right { padding + &cell } else { cell + &padding }
        };
        leading.iter().map(padded).chain([paint(style(last), fit(&row[last], room))]).collect::<Vec<_>>().join(GAP)
    };
    rows.iter().enumerate().map(line).collect()
}

/// `text` in at most `width` cells of a terminal.
pub fn fit(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fitting = text.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    fitting.chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn wide_characters_take_two_cells() {
        assert_eq!(super::fit("缓存失效", 6), "缓存…");
        assert_eq!(super::fit("缓存失效", 8), "缓存失效");
    }
}
