//! An expression as plain data. It has only real and integer values; a complex one is a pair.

use crate::functions::Builtin;
use omnimath_backends::Element;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;

/// The most operations in an expression.
pub(crate) const MOST_NODES: usize = 16384;

/// A node's place in its graph.
pub(crate) type Id = u16;

/// A condition is a `U32` of zero or one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    /// Of `T`, or of its parts.
    pub(crate) const fn of<T: Element>() -> Self {
        match (T::KIND, size_of::<T>()) {
            ('i', 4) => Self::I32,
            ('u', 4) => Self::U32,
            ('i', 8) => Self::I64,
            ('u', 8) => Self::U64,
            ('f', 4) | ('c', 8) => Self::F32,
            ('f', 8) | ('c', 16) => Self::F64,
            _ => panic!(
                "an expression's values are real, complex or integer, with parts of 32 or 64 bits"
            ),
        }
    }

    #[inline]
    pub(crate) fn words(self) -> usize {
        if matches!(self, Self::I32 | Self::U32 | Self::F32) { 1 } else { 2 }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// Evaluates an expression with `$name` as the Rust type of a [`Type`].
macro_rules! with_type {
    ($type:expr, $name:ident => $body:expr) => {
        $crate::graph::with_type!($type, $name => $body; I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($type:expr, $name:ident => $body:expr; $($variant:ident $rust:ty),*) => {
        match $type {
            $($crate::graph::Type::$variant => {
                type $name = $rust;
                $body
            })*
            #[allow(unreachable_patterns, reason = "some uses name every type")]
            other => unreachable!("the operation is not offered for {other:?}"),
        }
    };
}
pub(crate) use with_type;

/// Integers wrap, and dividing one by zero gives zero. A cast is Rust's `as`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// Its arguments are a slot and a part.
    Input,
    /// Its argument is a place among the numbers.
    Number,
    /// The same among the literals.
    Literal,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Less,
    LessOrEqual,
    Equal,
    Select,
    MulAdd,
    /// A rounded product plus a third value, or less it, or taken from it. Only the interpreter makes these.
    ProductPlus,
    ProductLess,
    LessProduct,
    Cast,
    Call(Builtin),
}

impl Op {
    /// How many of its arguments are nodes.
    pub fn arity(self) -> usize {
        match self {
            Self::Input | Self::Number | Self::Literal => 0,
            Self::Neg | Self::Cast => 1,
            Self::Select | Self::MulAdd => 3,
            Self::ProductPlus | Self::ProductLess | Self::LessProduct => 3,
            Self::Call(builtin) => builtin.arity(),
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub op: Op,
    pub result: Type,
    pub arguments: [Id; 3],
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        &self.arguments[..self.op.arity()]
    }
}

/// Every call hashes its nodes, so each is one word.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let op =
            if let Op::Call(builtin) = self.op { builtin as u64 } else { self.op.arity() as u64 };
        state.write_u64(
            self.arguments
                .iter()
                .fold(op << 3 | self.result as u64, |word, &id| word << 16 | u64::from(id)),
        );
    }
}

/// Nodes come after their operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    /// The bits of the constants in our own functions.
    pub literals: Vec<u64>,
}

impl Graph {
    /// Makes one operation of each real product and the sum or difference that takes it.
    pub fn join_products(&mut self) {
        for id in 0..self.nodes.len() {
            let Node { op, result, arguments: [left, right, _] } = self.nodes[id];
            let is_product = |id: Id| self.nodes[usize::from(id)].op == Op::Mul;
            let (op, product, other) = match op {
                _ if !result.is_float() => continue,
                Op::Add if is_product(left) => (Op::ProductPlus, left, right),
                Op::Add if is_product(right) => (Op::ProductPlus, right, left),
                Op::Sub if is_product(left) => (Op::ProductLess, left, right),
                Op::Sub if is_product(right) => (Op::LessProduct, right, left),
                _ => continue,
            };
            let [a, b, _] = self.nodes[usize::from(product)].arguments;
            self.nodes[id] = Node { op, result, arguments: [a, b, other] };
        }
    }

    /// Whether each node is needed for `results`.
    pub fn live(&self, results: &[Id]) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        results.iter().for_each(|&id| live[usize::from(id)] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if live[id] {
                node.operands().iter().for_each(|&operand| live[usize::from(operand)] = true);
            }
        }
        live
    }
}

/// A node, and the recording that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    id: Id,
    recording: u32,
}

/// What this thread's closure has done so far.
#[derive(Default)]
pub(crate) struct Recording {
    pub graph: Graph,
    /// The bits of the numbers that it has captured.
    pub numbers: Vec<u64>,
    /// Zero outside any.
    number: u32,
    pub fault: Option<&'static str>,
}

thread_local! {
    /// The current recording, and how many there have been. Between recordings it owns no memory, and
    /// with no destructor of its own it still serves those of other thread-locals.
    static RECORDER: ManuallyDrop<RefCell<(Recording, u32)>> = ManuallyDrop::default();
}

fn with_recorder<R>(work: impl FnOnce(&mut (Recording, u32)) -> R) -> R {
    RECORDER.with(|recorder| work(&mut recorder.borrow_mut()))
}

impl Recording {
    /// Records `work`, which may itself make other calls, or panic.
    pub fn of<R>(work: impl FnOnce() -> R) -> (R, Self) {
        struct Outer(Recording);
        impl Drop for Outer {
            fn drop(&mut self) {
                with_recorder(|(current, _)| std::mem::swap(current, &mut self.0));
            }
        }
        let _outer = with_recorder(|(current, count)| {
            *count = count.checked_add(1).unwrap_or(1);
            let graph = Graph { nodes: Vec::with_capacity(32), literals: Vec::new() };
            Outer(std::mem::replace(current, Self { graph, number: *count, ..Self::default() }))
        });
        (work(), with_recorder(|(current, _)| std::mem::take(current)))
    }

    pub fn id_of(&mut self, value: Value) -> Id {
        if value.recording != self.number {
            self.fault = Some("it uses a value that was made outside it");
        }
        value.id
    }

    fn push(&mut self, node: Node) -> Value {
        let id = self.graph.nodes.len() as Id;
        if self.graph.nodes.len() == MOST_NODES {
            self.fault = Some("it has more than 16384 operations");
        } else if self.number != 0 {
            self.graph.nodes.push(node);
        }
        Value { id, recording: self.number }
    }
}

impl Value {
    pub fn of(op: Op, result: Type, operands: &[Self]) -> Self {
        with_recorder(|(recording, _)| {
            let mut arguments = [0; 3];
            arguments
                .iter_mut()
                .zip(operands)
                .for_each(|(id, &operand)| *id = recording.id_of(operand));
            recording.push(Node { op, result, arguments })
        })
    }

    pub fn input(result: Type, slot: usize, part: usize) -> Self {
        let node = Node { op: Op::Input, result, arguments: [slot as Id, part as Id, 0] };
        with_recorder(|(recording, _)| recording.push(node))
    }

    /// A `Number` or a `Literal`, from the bytes of a value.
    pub fn constant(op: Op, result: Type, bytes: &[u8]) -> Self {
        let mut bits = [0; 8];
        bits[..bytes.len()].copy_from_slice(bytes);
        with_recorder(|(recording, _)| {
            let list = if op == Op::Number {
                &mut recording.numbers
            } else {
                &mut recording.graph.literals
            };
            let place = list.len() as Id;
            if recording.number != 0 && list.len() < MOST_NODES {
                list.push(u64::from_le_bytes(bits));
            }
            recording.push(Node { op, result, arguments: [place, 0, 0] })
        })
    }
}
