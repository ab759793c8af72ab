//! The generated part of an expression's kernel: what arrays.h needs, and one statement for each node.
//! Only numbers and our own names go into it.

use super::{Key, MOST_SETTINGS};
use crate::functions::Builtin;
use crate::graph::{Node, Op, Type};
use crate::trace::Role;
use std::fmt::Write;

impl Type {
    fn c_name(self) -> &'static str {
        ["i32", "u32", "i64", "u64", "float", "double"][self as usize]
    }

    fn bits(self) -> usize {
        32 * self.words()
    }

    /// The type in which its arithmetic wraps.
    fn wrapping(self) -> Self {
        match self {
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            _ => self,
        }
    }

    fn value_of(self, bits: &str) -> String {
        match self.is_float() {
            true => format!("f{0}_from_bits((u{0})({bits}))", self.bits()),
            false => format!("({})({bits})", self.c_name()),
        }
    }

    fn bits_of(self, value: &str) -> String {
        if self.is_float() { format!("f{}_bits({value})", self.bits()) } else { value.to_owned() }
    }

    fn call(self, name: &str, arguments: &[String]) -> String {
        let name = if self == Self::F32 { format!("IN_F32({name})") } else { name.to_owned() };
        format!("{name}({})", arguments.join(", "))
    }
}

/// Rust's `as`, where C leaves a float that is out of range undefined.
fn cast(from: Type, to: Type, x: &str) -> String {
    let name = to.c_name();
    if !from.is_float() || to.is_float() {
        return format!("({name}){x}");
    }
    let (is_signed, suffix) = (to != to.wrapping(), if from == Type::F32 { "f" } else { "" });
    let digits = to.bits() - usize::from(is_signed);
    let (above, largest) =
        (format!("0x1p{digits}{suffix}"), format!("({name}){:#x}", u64::MAX >> (64 - digits)));
    let (lowest, smallest) = if is_signed {
        (format!("-{above}"), format!("~{largest}"))
    } else {
        ("0".to_owned(), "0".to_owned())
    };
    format!(
        "{x} >= {above} ? {largest} : {x} > {lowest} ? ({name}){x} : {x} <= {lowest} ? {smallest} : 0"
    )
}

impl Key {
    /// `places` holds each slot's first word in a run. Captured numbers come after so many others.
    fn expression(&self, node: &Node, places: &[[usize; 2]], first_number: usize) -> String {
        let (own, [first, second, _]) = (node.result, node.arguments.map(usize::from));
        let (name, wrapping) = (own.c_name(), own.wrapping().c_name());
        let operands: Vec<String> = node.operands().iter().map(|id| format!("v{id}")).collect();
        let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or("", String::as_str));
        let arithmetic = |sign: &str| format!("({name})(({wrapping}){a} {sign} ({wrapping}){b})");
        // The quotient of the most negative number and −1 is the one that overflows.
        let guarded = |sign: &str, by_minus_one: &str| {
            let divisor = match own.bits() {
                64 => format!("({name})wide_divisor({b})"),
                _ => b.to_owned(),
            };
            match own == own.wrapping() {
                true => format!("{b} == 0 ? 0 : {a} {sign} {divisor}"),
                false => {
                    format!("{b} == 0 ? 0 : {b} == -1 ? {by_minus_one} : {a} {sign} {divisor}")
                }
            }
        };
        let negated = format!("({name})-({wrapping}){a}");
        match node.op {
            Op::Input => {
                let (word, pitch) =
                    (places[first][0] + second * own.words(), self.slots[first].0.words());
                own.value_of(&format!("GET_{}({word}, {pitch})", own.bits()))
            }
            Op::Number => own.value_of(&format!("number(c, {})", first_number + first)),
            Op::Literal => own.value_of(&format!("{:#x}", self.graph.literals[first])),
            Op::Add => arithmetic("+"),
            Op::Sub => arithmetic("-"),
            Op::Mul => arithmetic("*"),
            Op::Div if own.is_float() => arithmetic("/"),
            Op::Div => guarded("/", &negated),
            Op::Rem if own.is_float() => own.call("fmod", &operands),
            Op::Rem => guarded("%", "0"),
            Op::Neg => negated,
            Op::And => arithmetic("&"),
            Op::Or => arithmetic("|"),
            Op::Xor => arithmetic("^"),
            Op::Shl => format!("({name})(({wrapping}){a} << ({b} & {}))", own.bits() - 1),
            Op::Shr => format!("{a} >> ({b} & {})", own.bits() - 1),
            Op::Less => format!("{a} < {b}"),
            Op::LessOrEqual => format!("{a} <= {b}"),
            Op::Equal => format!("{a} == {b}"),
            Op::Select => format!("{a} ? {b} : {c}"),
            Op::MulAdd => own.call("fma", &operands),
            Op::ProductPlus | Op::ProductLess | Op::LessProduct => {
                unreachable!("only the interpreter joins products")
            }
            Op::Cast => cast(self.graph.nodes[first].result, own, a),
            Op::Call(Builtin::Tgamma) if own == Type::F32 => format!("gamma_of_f32({a})"),
            Op::Call(builtin) => own.call(builtin.c_name(), &operands),
        }
    }

    fn evaluation(&self, places: &[[usize; 2]], first_number: usize) -> String {
        let (mut text, live) = (String::new(), self.graph.live(&self.results));
        for (id, node) in self.graph.nodes.iter().enumerate().filter(|&(id, _)| live[id]) {
            _ = write!(
                text,
                "\\\n{} v{id} = {}; ",
                node.result.c_name(),
                self.expression(node, places, first_number)
            );
        }
        let mut results = self.results.iter();
        for (&(slot, _), [_, first]) in self.slots.iter().zip(places) {
            let (parts, words) = (self.result_parts(slot.role, slot.parts), slot.part.words());
            for (part, id) in results.by_ref().take(parts).enumerate() {
                let bits = slot.part.bits_of(&format!("v{id}"));
                _ = write!(
                    text,
                    "\\\nPUT_{}({}, {}, {bits}); ",
                    slot.part.bits(),
                    first + part * words,
                    parts * words
                );
            }
        }
        text
    }

    /// The values that an element of such a slot gets.
    fn result_parts(&self, role: Role, parts: usize) -> usize {
        match role {
            Role::Written | Role::Updated => parts,
            Role::Results => self.results.len(),
            _ => 0,
        }
    }

    pub(super) fn source(&self, first_number: usize) -> String {
        let (mut words, mut places) = (0, Vec::new());
        let [mut table, mut parameters, mut binds] = [const { String::new() }; 3];
        for (at, &(slot, access)) in self.slots.iter().enumerate() {
            let is_input = !matches!(slot.role, Role::Written | Role::Selection | Role::Results);
            let (input, result) = (words, words + usize::from(is_input) * self.run * slot.words());
            words =
                result + self.result_parts(slot.role, slot.parts) * self.run * slot.part.words();
            places.push([input, result]);
            _ = write!(
                table,
                "{{{}, {}, {}, {input}, {result}}}, ",
                slot.role as usize,
                access as usize,
                slot.words()
            );
            if slot.has_memory() {
                _ = write!(parameters, "MEMORY(u32, array_{at}), ");
                _ = write!(binds, "BIND(array_{at}); arrays[{at}] = array_{at}; ");
            }
        }
        let samples = self
            .slots
            .iter()
            .find(|(slot, _)| slot.role == Role::Random)
            .map_or(0, |(slot, _)| slot.parts);
        let numbers = [
            ("SLOT_COUNT", self.slots.len()),
            ("AXES", self.axes[0] + self.axes[1]),
            ("LINE_AXES", self.axes[1]),
            ("RUN", self.run),
            ("RUN_WORDS", words),
            ("SETTING_COUNT", self.settings),
            ("SETTINGS_IN_MEMORY", (self.settings > MOST_SETTINGS).into()),
            ("HAS_RANDOM", (samples > 0).into()),
            ("RANDOM_PARTS", samples),
            ("MOST_SAMPLES", self.run * samples),
        ];
        let mut text: String =
            numbers.map(|(name, value)| format!("#define {name} {value}\n")).concat();
        _ = writeln!(
            text,
            "#define SLOT_TABLE {{{table}}}\n#define ARRAY_PARAMETERS {parameters}\n#define BIND_ARRAYS(arrays) {binds}"
        );
        _ = writeln!(text, "#define EVALUATE {}", self.evaluation(&places, first_number));
        text.extend(self.random.map(|random| random.own_source("")));
        if let Some(reducer) = self.reducer {
            let value = self.slots[self.slots.len() - 1].0.part;
            let get = value.value_of(&format!("GET_{}((first), (pitch))", value.bits()));
            _ = writeln!(
                text,
                "typedef {} value;\ntypedef {} wrapping_value;",
                value.c_name(),
                value.wrapping().c_name()
            );
            _ = writeln!(
                text,
                "#define VALUE_BYTES {}\n#define CHANNELS {}",
                value.bits() / 8,
                self.results.len()
            );
            _ = writeln!(text, "#define GET_VALUE(first, pitch) {get}\n{}", reducer.own_source(""));
        }
        text
    }
}
