//! Parsing with tree-sitter, and the steps that its front ends share.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use crate::effect::{Code, Span};
use crate::languages::interpreted::tree::{MAX_NESTING, Node, Program};
use crate::value::HOLE;

pub type Syntax<'t> = tree_sitter::Node<'t>;
type Lower = for<'t> fn(&mut Reader<'t>, Syntax<'t>) -> Node;

/// Recovery from errors is not linear, so the parse of text that has errors has a deadline.
const PATIENCE: Duration = Duration::from_secs(1);

/// How much of a JavaScript file's functions is read. A file with more is a bundle.
const MAX_FUNCTION_BYTES: usize = 256 << 10;

pub struct Reader<'t> {
    code: &'t Rc<Code>,
    lower: Lower,
    depth: usize,
    is_cut: bool,
    /// The length of the outermost functions that have been read, and where the latest one ends.
    function_bytes: usize,
    function_end: usize,
    /// The names that the function being read takes from outside itself.
    pub outer_names: HashSet<&'t str>,
}

pub fn read(code: &Rc<Code>, grammar: Language, lower: Lower) -> Program {
    // The grammar sees a hole as part of a name, and the tree gets its text from the code itself.
    let (text, deadline) = (code.text.replace(HOLE, "_"), Instant::now() + PATIENCE);
    let mut parser = Parser::new();
    let mut progress = |state: &ParseState| match state.has_error() && Instant::now() > deadline {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let tree = parser.set_language(&grammar).ok().and_then(|()| {
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    });
    let Some(tree) = tree else { return Program { body: Node::UNKNOWN, has_errors: false, is_cut: true } };
    let mut reader = Reader {
        code,
        lower,
        depth: 0,
        is_cut: false,
        function_bytes: 0,
        function_end: 0,
        outer_names: HashSet::new(),
    };
    let body = reader.node(tree.root_node());
    Program { body, has_errors: tree.root_node().has_error(), is_cut: reader.is_cut }
}

/// The named children, without comments.
pub fn children(syntax: Syntax) -> Vec<Syntax> {
    syntax.named_children(&mut syntax.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// The same for a field, which may be missing.
pub fn children_of<'t>(syntax: Syntax<'t>, field: &str) -> Vec<Syntax<'t>> {
    syntax.child_by_field_name(field).map(children).unwrap_or_default()
}

pub fn fields<'t>(syntax: Syntax<'t>, name: &str) -> Vec<Syntax<'t>> {
    syntax.children_by_field_name(name, &mut syntax.walk()).collect()
}

impl<'t> Reader<'t> {
    /// Builds a node one level deeper.
    pub fn deeper(&mut self, build: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.depth >= MAX_NESTING {
            self.is_cut = true;
            return Node::UNKNOWN;
        }
        self.depth += 1;
        let node = build(self);
        self.depth -= 1;
        node
    }

    /// Whether a function is to be read. Of a bundle, the top level still is.
    pub fn admit_function(&mut self, function: Syntax) -> bool {
        if function.start_byte() < self.function_end || self.code.file.is_none() {
            return true;
        }
        let bytes = self.function_bytes + function.byte_range().len();
        match bytes <= MAX_FUNCTION_BYTES {
            true => (self.function_bytes, self.function_end) = (bytes, function.end_byte()),
            false => self.is_cut = true,
        }
        bytes <= MAX_FUNCTION_BYTES
    }

    pub fn node(&mut self, syntax: Syntax<'t>) -> Node {
        self.deeper(|this| (this.lower)(this, syntax))
    }

    pub fn field(&mut self, syntax: Syntax<'t>, name: &str) -> Node {
        syntax.child_by_field_name(name).map_or(Node::NULL, |child| self.node(child))
    }

    pub fn all(&mut self, syntax: Syntax<'t>) -> Vec<Node> {
        children(syntax).into_iter().map(|child| self.node(child)).collect()
    }

    pub fn first(&mut self, syntax: Syntax<'t>) -> Node {
        children(syntax).first().map_or(Node::NULL, |child| self.node(*child))
    }

    pub fn text(&self, syntax: Syntax) -> &'t str {
        self.code.text.get(syntax.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, syntax: Syntax, name: &str) -> &'t str {
        syntax.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    pub fn site(&self, syntax: Syntax) -> Option<Span> {
        Some(Span { code: self.code.clone(), range: syntax.byte_range() })
    }

    /// `a + b + c` is one operation, so that a long sum is not deep.
    pub fn binary(&mut self, syntax: Syntax<'t>) -> Node {
        let operator = self.field_text(syntax, "operator");
        if operator != "+" {
            return Node::binary(operator, self.field(syntax, "left"), self.field(syntax, "right"));
        }
        let (mut operands, mut sum) = (Vec::new(), syntax);
        while sum.kind() == syntax.kind() && self.field_text(sum, "operator") == "+" {
            operands.push(self.field(sum, "right"));
            let Some(left) = sum.child_by_field_name("left") else { break };
            sum = left;
        }
        operands.push(self.node(sum));
        operands.reverse();
        Node::operation("+", operands)
    }

    /// The new value of `left += right` and its like.
    pub fn augmented(&mut self, syntax: Syntax<'t>) -> Node {
        let operator = self.field_text(syntax, "operator").trim_end_matches('=');
        Node::binary(operator, self.field(syntax, "left"), self.field(syntax, "right"))
    }

    /// A chain of tests with their bodies, of which the first that holds is run.
    pub fn first_of(&mut self, arms: &mut dyn Iterator<Item = (Node, Node)>) -> Node {
        let Some((test, body)) = arms.next() else { return Node::NULL };
        self.deeper(|this| Node::branch(test, body, this.first_of(arms)))
    }
}
