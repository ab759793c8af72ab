//! The types that a kernel computes in and that its memory holds.

/// What `real` means in a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Precision {
    /// The size of one real.
    pub const fn bytes(self) -> usize {
        self.real().bytes()
    }

    /// How many reals one widest load or store moves.
    pub const fn pack(self) -> usize {
        16 / self.bytes()
    }

    /// Its real format.
    pub const fn real(self) -> Format {
        [Format::F32, Format::F64][self as usize]
    }

    /// Its complex format.
    pub const fn complex(self) -> Format {
        [Format::C32, Format::C64][self as usize]
    }
}

/// A type in memory. A byte is signed or not as its matrix's encoding says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// 8 bits.
    Byte,
    /// An integer of 32 bits.
    I32,
    /// An integer of 64 bits.
    I64,
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    Bf16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// A pair of `f32`.
    C32,
    /// A pair of `f64`.
    C64,
}

impl Format {
    /// The size of one element.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// Whether it has an imaginary part.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    /// Whether it is an integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Byte | Self::I32 | Self::I64)
    }

    /// The reals that computing with it takes.
    #[inline]
    pub const fn precision(self) -> Precision {
        if matches!(self, Self::F64 | Self::C64) { Precision::Double } else { Precision::Single }
    }

    /// The dialect's definitions for memory of this format in the given role.
    fn macros(self, role: &str) -> String {
        let (name, widen, narrow) = match self {
            Self::Byte => ("u8", "", ""),
            Self::I32 => ("i32", "", ""),
            Self::I64 => ("i64", "", ""),
            Self::F16 => ("u16", "f16_to_f32", "f32_to_f16"),
            Self::Bf16 => ("u16", "bf16_to_f32", "f32_to_bf16"),
            Self::F32 => ("float", "", ""),
            Self::F64 => ("double", "", ""),
            Self::C32 | Self::C64 => ("cplx", "", ""),
        };
        format!(
            "#define {role}_element {name}\n#define widen_{role} {widen}\n\
             #define narrow_{role} {narrow}\n#define {}_IS_INTEGER {}\n",
            role.to_uppercase(),
            u8::from(self.is_integer()),
        )
    }
}

/// The formats of one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types {
    /// The dialect's `input_element`.
    pub input: Format,
    /// Its `scalar`: real or complex, of 32-bit or 64-bit parts.
    pub scalar: Format,
    /// Its `output_element`.
    pub output: Format,
}

impl Types {
    /// One format for all three.
    #[inline]
    pub const fn uniform(format: Format) -> Self {
        Self { input: format, scalar: format, output: format }
    }

    pub(crate) fn macros(self) -> String {
        let (bytes, complex) =
            (self.scalar.precision().bytes(), u8::from(self.scalar.is_complex()));
        let (input, output) = (self.input.macros("input"), self.output.macros("output"));
        format!("#define REAL_BYTES {bytes}\n#define COMPLEX {complex}\n{input}{output}")
    }
}

impl From<Precision> for Types {
    #[inline]
    fn from(precision: Precision) -> Self {
        Self::uniform(precision.real())
    }
}
