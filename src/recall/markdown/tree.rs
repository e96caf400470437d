//! Reads Markdown into a tree of a few harmless elements. The page builds its nodes from that, so no text from a log
//! is ever parsed as HTML.

use pulldown_cmark::{CodeBlockKind, Event, Tag};
use schemars::JsonSchema;
use serde::Serialize;

use super::{faithful, is_link};

/// Elements nested deeper than this give only their text, so that no message can overflow a stack.
const DEEPEST: usize = 24;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Element {
    /// An HTML element's name.
    pub(super) tag: &'static str,
    /// Of `a` the address, of `pre` the language, of `ol` the first number, and of `span` a target that is no link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<String>,
    pub(super) children: Vec<Node>,
}

pub fn parse(text: &str) -> Vec<Node> {
    let (mut open, mut current, mut too_deep) = (Vec::new(), Element::default(), 0);
    for event in faithful::events(text) {
        match event {
            Event::Start(_) if open.len() == DEEPEST => too_deep += 1,
            Event::Start(tag) => {
                let child = element(&tag, &current);
                open.push(std::mem::replace(&mut current, child));
            }
            Event::End(_) if too_deep > 0 => too_deep -= 1,
            Event::End(_) => {
                let child = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                current.children.push(Node::Element(child));
            }
            Event::Text(text) => current.write(&text),
            Event::SoftBreak | Event::HardBreak => current.write("\n"),
            Event::TaskListMarker(done) => current.write(if done { "☑ " } else { "☐ " }),
            Event::Code(code) => current.add("code", vec![Node::Text(code.into_string())]),
            Event::Rule => current.add("hr", Vec::new()),
            // HTML has become text, and the dialect has no footnotes or formulas.
            _ => {}
        }
    }
    current.children
}

fn element(tag: &Tag, parent: &Element) -> Element {
    let (tag, value) = match tag {
        Tag::Paragraph | Tag::HtmlBlock => ("p", None),
        // The page's own headings take the first two levels.
        Tag::Heading { level, .. } => (["h3", "h4", "h5"].get(*level as usize - 1).copied().unwrap_or("h6"), None),
        Tag::BlockQuote(_) => ("blockquote", None),
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) => ("pre", info.split([' ', ',']).next().map(str::to_owned)),
        Tag::CodeBlock(CodeBlockKind::Indented) => ("pre", None),
        Tag::List(Some(first)) => ("ol", Some(first.to_string())),
        Tag::List(None) => ("ul", None),
        Tag::Item => ("li", None),
        Tag::Table(_) => ("table", None),
        Tag::TableHead => ("thead", None),
        Tag::TableRow => ("tr", None),
        Tag::TableCell => (if parent.tag == "thead" { "th" } else { "td" }, None),
        Tag::Emphasis => ("em", None),
        Tag::Strong => ("strong", None),
        Tag::Strikethrough => ("del", None),
        // An image is a link to itself, so that nothing is loaded until someone asks.
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            (if is_link(dest_url) { "a" } else { "span" }, Some(dest_url.to_string()))
        }
        _ => ("span", None),
    };
    Element { tag, value, children: Vec::new() }
}

impl Element {
    fn write(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Node::Text(before)) => before.push_str(text),
            _ => self.children.push(Node::Text(text.to_owned())),
        }
    }

    fn add(&mut self, tag: &'static str, children: Vec<Node>) {
        self.children.push(Node::Element(Self { tag, value: None, children }));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn html_is_text_and_only_web_addresses_are_links() {
        assert_eq!(
            json!(parse("<b>a</b> [b](JavaScript:go()) ![c](https://example.com/c.png)")),
            json!([{"tag": "p", "children": [
                "<b>a</b> ",
                {"tag": "span", "value": "JavaScript:go()", "children": ["b"]},
                " ",
                {"tag": "a", "value": "https://example.com/c.png", "children": ["c"]},
            ]}])
        );
    }

    #[test]
    fn endless_nesting_keeps_its_text() {
        let tree = json!(parse(&format!("{} deep\n\nafter", ">".repeat(5000)))).to_string();
        assert_eq!(tree.matches("blockquote").count(), DEEPEST);
        assert!(tree.contains("deep") && tree.ends_with(r#"{"tag":"p","children":["after"]}]"#), "{tree}");
    }
}
