//! The YAML that projects' files use: mappings, lists, scalars and anchors. What is malformed reads as empty.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Together these bound how deep a tree can be.
const MAX_DEPTH: usize = 24;
const MAX_ANCHORS: usize = 32;
/// A look-up tries only so many keys, since aliases can repeat a large mapping many times.
const MAX_KEYS: usize = 512;

#[derive(Clone, Default)]
pub struct Node {
    /// Empty unless it is a scalar.
    pub text: Rc<str>,
    /// Where it starts in the file, to the end of that line.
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
    Reader { text, at: 0, anchors: HashMap::new() }.block(0, 0)
}

struct Reader<'t> {
    text: &'t str,
    at: usize,
    anchors: HashMap<&'t str, Node>,
}

impl<'t> Reader<'t> {
    fn line(&self) -> &'t str {
        self.text[self.at..].split('\n').next().unwrap_or_default()
    }

    /// Moves to the next thing that is not blank or a comment, and gives its column.
    fn advance(&mut self) -> Option<usize> {
        loop {
            self.at = self.text.len() - self.text[self.at..].trim_start().len();
            match self.line() {
                "" => return None,
                line if line.starts_with('#') || line.trim_end() == "---" => self.at += line.len(),
                _ => return Some(self.text[..self.at].bytes().rev().take_while(|&byte| byte != b'\n').count()),
            }
        }
    }

    /// The node that comes next, if it stands at column `least` or further right.
    fn block(&mut self, least: usize, depth: usize) -> Node {
        let Some(column) = self.advance().filter(|&column| column >= least && depth < MAX_DEPTH) else {
            return Node::default();
        };
        let is_item = |line: &str| line.split_whitespace().next() == Some("-");
        let (is_list, range, mut entries) = (is_item(self.line()), self.at..self.at + self.line().len(), Vec::new());
        if !is_list && split_key(self.line()).is_none() {
            return self.value(least, depth);
        }
        while let Some(next) = self.advance().filter(|&next| next >= column) {
            let line = self.line();
            match split_key(line) {
                _ if next == column && is_list != is_item(line) => break,
                _ if next == column && is_list => {
                    self.at += 1;
                    entries.push((String::new(), self.block(column + 1, depth + 1)));
                }
                Some((key, rest)) if next == column => {
                    self.at += line.len() - rest.len();
                    entries.push((scalar(key), self.value(column + 1, depth + 1)));
                }
                _ => self.at += line.len(),
            }
        }
        Node { range, entries: entries.into(), ..Node::default() }
    }

    /// The node that starts on the rest of this line, and may go on at column `least`.
    fn value(&mut self, least: usize, depth: usize) -> Node {
        let line = self.line();
        let (range, mut text) = (self.at..self.at + line.len(), line.trim());
        let anchor = text.strip_prefix('&').and_then(|rest| rest.split_whitespace().next());
        text = anchor.map_or(text, |name| text.split_once(name).unwrap_or_default().1.trim_start());
        self.at = range.end;
        let node = if text.is_empty() || text.starts_with('#') {
            // A list may be as far left as its key.
            let is_list = self.advance().is_some() && self.line().starts_with('-');
            self.block(least.saturating_sub(is_list.into()), depth + 1)
        } else {
            let is_inside = |line: &&str| line.trim().is_empty() || indent(line) >= least;
            let more: Vec<_> = self.text[self.at..].split('\n').skip(1).take_while(is_inside).collect();
            self.at += more.iter().map(|line| line.len() + 1).sum::<usize>();
            let margin = more.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indent(line));
            let more: Vec<_> = more.iter().map(|line| line[margin.min(indent(line))..].trim_end()).collect();
            match text.as_bytes()[0] {
                b'|' => Node { text: more.join("\n").into(), range, ..Node::default() },
                b'>' => Node { text: more.join(" ").into(), range, ..Node::default() },
                _ => self.flow(&format!("{text} {}", more.join(" ")), &range, depth),
            }
        };
        self.anchors.extend(anchor.filter(|_| self.anchors.len() < MAX_ANCHORS).map(|name| (name, node.clone())));
        node
    }

    /// A scalar, an alias, or a collection in brackets.
    fn flow(&self, text: &str, range: &Range<usize>, depth: usize) -> Node {
        let text = text.trim();
        if let Some(name) = text.strip_prefix('*') {
            return self.anchors.get(&*scalar(name)).cloned().unwrap_or_default();
        } else if !text.starts_with(['[', '{']) || text.starts_with("{{") || depth >= MAX_DEPTH {
            return Node { text: scalar(text).into(), range: range.clone(), ..Node::default() };
        }
        let (mut open, mut quote) = (0, None);
        let separates = |next: char| {
            match next {
                _ if quote.is_some() => quote = quote.filter(|&quote| quote != next),
                '"' | '\'' => quote = Some(next),
                '[' | '{' => open += 1,
                ']' | '}' => open -= 1,
                _ => {}
            }
            quote.is_none() && open == 0 && next == ','
        };
        let items = text[1..text.rfind([']', '}']).unwrap_or(text.len())].split(separates).map(str::trim);
        let entries = items.filter(|item| !item.is_empty()).map(|item| {
            let (key, value) = split_key(item).filter(|_| text.starts_with('{')).unwrap_or(("", item));
            (scalar(key), self.flow(value, range, depth + 1))
        });
        Node { range: range.clone(), entries: entries.collect(), ..Node::default() }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let start = match line.chars().next()? {
        quote @ ('"' | '\'') => line[1..].find(quote)? + 1,
        '[' | '{' => return None,
        _ => 0,
    };
    let ends_key = |&at: &usize| at >= start && line[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let colon = line.match_indices(':').map(|(at, _)| at).find(ends_key)?;
    Some((line[..colon].trim_end(), &line[colon + 1..])).filter(|(key, _)| start == 0 || key.len() == start + 1)
}

fn scalar(text: &str) -> String {
    let inside = |quote| text.strip_prefix(quote)?.rsplit_once(quote).map(|(inside, _)| inside);
    let plain = || text.split(" #").next().unwrap_or_default().trim_end().into();
    let double = || inside('"').map(|text| text.replace("\\\"", "\"").replace("\\n", "\n"));
    inside('\'').map(|text| text.replace("''", "'")).or_else(double).unwrap_or_else(plain)
}
