//! Turns scheduled curation on and off in `config.toml`.

use indicatif::DecimalBytes;
use toml_edit::{DocumentMut, Item, TableLike, table, value};

use super::install::Edit;
use super::shown;
use crate::base::error::{Context, Result};
use crate::base::files::TextFile;
use crate::store::settings::Settings;
use crate::workflow::curate::{Model, anchored};

/// The tool or the command is checked first. This shell's `PATH` is stored with it, as a scheduler's is nearly empty.
pub fn turn_on(settings: &Settings, with: &str, dry_run: bool) -> Result<Edit> {
    let (model, with) = (Model::new(settings, with, None)?, anchored(with)?);
    let path = std::env::var("PATH").ok().context("PATH is not set, or is not Unicode")?;
    let allowance = DecimalBytes(settings.config.curate.daily_bytes.0 as u64);
    Ok(edit(settings, format!("up to {allowance} a day to {}", model.name), dry_run, Some([with, path])))
}

pub fn turn_off(settings: &Settings, dry_run: bool) -> Edit {
    edit(settings, "turned off".to_owned(), dry_run, None)
}

fn edit(settings: &Settings, what: String, dry_run: bool, values: Option<[String; 2]>) -> Edit {
    let path = settings.data.join("config.toml");
    let outcome = TextFile::read(&path).and_then(|file| {
        let text = with_values(&file.text, values).with_context(|| format!("{} was left alone", path.display()))?;
        Ok(text != file.text && (dry_run || file.save(&text)?))
    });
    Edit { subject: "Curation", what, place: shown(&path, &settings.home), outcome }
}

fn with_values(text: &str, values: Option<[String; 2]>) -> Result<String> {
    if values.is_none() && !text.to_ascii_lowercase().contains("curate") {
        return Ok(text.to_owned());
    }
    let mut document: DocumentMut = text.parse()?;
    let name = spelling(document.as_table(), "curate");
    let section = document.entry(&name).or_insert_with(table).as_table_like_mut().context("`curate` is no table")?;
    for (index, key) in ["with", "path"].into_iter().enumerate() {
        let key = spelling(section, key);
        match values.as_ref().map(|values| values[index].as_str()) {
            Some(new) if section.get(&key).and_then(Item::as_str) == Some(new) => {}
            Some(new) => drop(section.insert(&key, value(new))),
            None => drop(section.remove(&key)),
        }
    }
    if section.is_empty() {
        document.remove(&name);
    }
    Ok(document.to_string())
}

/// A key as the file has it, which may be in any letter case.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| own.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
}
