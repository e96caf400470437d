//! Lays out the picker: the query, the filters, the list, the preview and the keys.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table};

use super::state::{Action, Picker};
use crate::base::{dates, ids, text};
use crate::cli::{list, output};

const PROMPT: &str = "> ";

pub fn draw(frame: &mut Frame, picker: &mut Picker) {
    let areas = Layout::vertical([Length(1), Length(1), Percentage(35), Fill(1), Length(1)]);
    let [query, filters, sessions, preview, keys] = areas.areas(frame.area());
    draw_query(frame, query, picker);
    frame.render_widget(filter_line(picker), filters);
    draw_sessions(frame, sessions, picker);
    draw_preview(frame, preview, picker);
    let actions = match picker.action {
        Action::Read => "Enter read · ^R resume",
        Action::Resume => "Enter resume · ^O read",
    };
    frame.render_widget(format!("{actions} · ↑↓ choose · PgUp PgDn scroll · Esc quit").dim(), keys);
    if !output::has_colour() {
        for cell in &mut frame.buffer_mut().content {
            let style = if cell.bg == Color::Reset { Style::new() } else { Style::new().reversed() };
            cell.set_style(style.fg(Color::Reset).bg(Color::Reset));
        }
    }
}

fn draw_query(frame: &mut Frame, area: Rect, picker: &Picker) {
    let [prompt, field] = Layout::horizontal([Length(PROMPT.len() as u16), Fill(1)]).areas(area);
    let hidden = picker.input.visual_scroll(usize::from(field.width.saturating_sub(1)));
    frame.render_widget(PROMPT.cyan().bold(), prompt);
    frame.render_widget(Paragraph::new(picker.input.value()).scroll((0, hidden as u16)), field);
    frame.set_cursor_position((field.x + picker.input.visual_cursor().saturating_sub(hidden) as u16, field.y));
}

fn filter_line(picker: &Picker) -> Line<'static> {
    let filters = &picker.filters;
    let settings = [
        ("Tab", filters.project.as_ref().map(|_| "this project".to_owned()), "all projects"),
        ("^T", filters.tool.clone(), "all tools"),
        ("^S", filters.since.as_ref().map(|since| format!("since {since}")), "any time"),
    ];
    let method = ("^G", picker.by_meaning.then(|| "by meaning".to_owned()), "by words");
    let spans =
        settings.into_iter().chain(picker.offers_meaning().then_some(method)).flat_map(|(key, set, otherwise)| {
            [format!("{key} ").dim(), set.map_or_else(|| otherwise.into(), Stylize::yellow), "   ".into()]
        });
    spans.chain([cell(&picker.remark).dim()]).collect()
}

fn draw_sessions(frame: &mut Frame, area: Rect, picker: &mut Picker) {
    let sessions = || picker.rows.iter().map(|row| &row.session);
    let width = |lengths: &mut dyn Iterator<Item = usize>| Length(lengths.max().unwrap_or(0).min(16) as u16);
    let widths = [
        Length(10),
        width(&mut sessions().map(|session| session.tool.len())),
        width(&mut sessions().map(|session| session.project_name().len())),
        Fill(1),
    ];
    let rows = picker.rows.iter().map(|row| {
        let (session, mark) = (&row.session, if row.is_near && !picker.by_meaning { "≈ " } else { "" });
        let title = cell(&format!("{mark}{}{}", list::label(session), session.title));
        Row::new([
            dates::day(session.updated_at).dim(),
            session.tool.clone().into(),
            cell(session.project_name()).cyan(),
            title.into(),
        ])
    });
    let table = Table::new(rows, widths)
        .column_spacing(2)
        .highlight_symbol("▌ ")
        .row_highlight_style(Style::new().bold().not_dim().underlined());
    frame.render_stateful_widget(
        table.block(Block::new().borders(Borders::TOP).border_style(Style::new().dim())),
        area,
        &mut picker.table,
    );
}

fn draw_preview(frame: &mut Frame, area: Rect, picker: &mut Picker) {
    let title = picker.selected().map(|row| {
        let session = &row.session;
        let size = text::count(session.messages, "message");
        let facts = [Some(ids::short(&session.id)), session.branch.as_deref(), Some(&size), session.cwd.as_deref()];
        format!(" {} ", cell(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")))
    });
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim()).title(title.unwrap_or_default());
    let (rows, top) = picker.preview.rows(usize::from(area.width.max(1)));
    let first = top.saturating_add_signed(picker.scroll).min(rows.len().saturating_sub(1));
    picker.scroll = first.cast_signed() - top.cast_signed();
    frame.render_widget(Paragraph::new(rows.into_iter().skip(first).collect::<Vec<_>>()).block(block), area);
}

fn cell(text: &str) -> String {
    text::one_line(&text::printable(text))
}
