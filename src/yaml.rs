//! A YAML document as a tree that knows its lines. Reading stops at the first error, and keeps what came before.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle, Span};

/// Together these bound how deep a tree can be.
const MAX_DEPTH: usize = 24;
const MAX_ANCHORS: usize = 32;
/// A look-up tries only so many keys, since aliases can repeat a large mapping many times.
const MAX_KEYS: usize = 512;

#[derive(Clone, Default)]
pub struct Node {
    /// Empty unless it is a scalar.
    pub text: Rc<str>,
    /// The line of the file that it starts on.
    pub range: Range<usize>,
    /// Those of a list have no keys.
    pub entries: Rc<[(String, Node)]>,
}

impl Node {
    /// The value of a key, which may come from a mapping that `<<` merges in.
    pub fn get(&self, key: &str) -> Node {
        let merged = self.entries.iter().take(MAX_KEYS).filter(|(name, _)| name == "<<").take(1).map(|(_, node)| node);
        let merged = merged.flat_map(|node| [node].into_iter().chain(node.items().take(MAX_ANCHORS)));
        let mut entries = [self].into_iter().chain(merged).flat_map(|node| node.entries.iter()).take(MAX_KEYS);
        entries.find(|(name, _)| name == key).map(|(_, node)| node.clone()).unwrap_or_default()
    }

    /// The items of a list, or else the node itself unless it is empty.
    pub fn items(&self) -> impl Iterator<Item = &Node> {
        let is_list = self.entries.first().map_or(self.text.is_empty(), |(key, _)| key.is_empty());
        let listed = if is_list { &*self.entries } else { &[] };
        listed.iter().map(|(_, node)| node).chain((!is_list).then_some(self))
    }
}

pub fn parse(text: &str) -> Node {
    let mut lines = vec![0];
    lines.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([text.len()]));
    let mut events = Parser::new_from_str(text).map_while(Result::ok);
    events.find(|(event, _)| matches!(event, Event::DocumentStart(_)));
    Reader { events, lines, anchors: HashMap::new() }.node(0).unwrap_or_default()
}

struct Reader<Events> {
    events: Events,
    /// Where each line starts, and where the last one ends.
    lines: Vec<usize>,
    anchors: HashMap<usize, Node>,
}

impl<'t, Events: Iterator<Item = (Event<'t>, Span)>> Reader<Events> {
    /// `None` at the end of a collection.
    fn node(&mut self, depth: usize) -> Option<Node> {
        let (event, span) = self.events.next().filter(|_| depth < MAX_DEPTH)?;
        let line = span.start.line().clamp(1, self.lines.len() - 1);
        let mut node = Node { range: self.lines[line - 1]..self.lines[line], ..Node::default() };
        let is_mapping = matches!(event, Event::MappingStart(..));
        let anchor = match event {
            Event::Alias(anchor) => return Some(self.anchors.get(&anchor).cloned().unwrap_or_default()),
            Event::Scalar(text, ScalarStyle::Plain, ..) if text == "~" => return Some(node),
            Event::Scalar(text, _, anchor, _) => {
                node.text = text.into();
                anchor
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let entry = || {
                    let key = if is_mapping { self.node(depth + 1)?.text.to_string() } else { String::new() };
                    Some((key, self.node(depth + 1)?))
                };
                node.entries = std::iter::from_fn(entry).collect();
                anchor
            }
            _ => return None,
        };
        if (1..=MAX_ANCHORS).contains(&anchor) {
            self.anchors.insert(anchor, node.clone());
        }
        Some(node)
    }
}
