//! What the host and the kernels share, declared once: constants, structs, and each kernel's parameters.
//!
//! Each module here is also a C header, which its `header` function generates. A Rust struct
//! `MatvecParameters` becomes the macro `MATVEC_PARAMETERS`, which the kernel takes as its parameter list.
//! A launch takes the struct, so the two cannot disagree.

pub mod blas;
pub mod draws;
pub mod fft;
pub mod gemm;
pub mod memory;
pub mod primitives;
pub mod rng;
pub mod stats;
pub mod vm;

use crate::parameter::CType;

/// A module's declarations. Text after `as` is for C: a struct's name, separate names for the elements
/// of an array, or the type that a parameter points to.
macro_rules! declarations {
    (
        $($(#[$const_doc:meta])* const $constant:ident: $const_type:ty = $value:expr;)*
        $(enums {$(
            $(#[$enum_doc:meta])* $enum:ident { $($(#[$case_doc:meta])* $case:ident as $c_case:ident,)* }
        )*})?
        $(structs {$(
            $(#[$struct_doc:meta])* $struct:ident $(<$real:ident>)? as $c_struct:ident {
                $($(#[$field_doc:meta])* $field:ident: $field_type:ty $(as $c_fields:literal)?,)*
            }
        )*})?
        $(parameters {$(
            $(#[$doc:meta])* $name:ident<$($life:lifetime,)? P> {
                $($(#[$parameter_doc:meta])* $parameter:ident: $type:ty $(as $c_type:literal)?,)*
            }
        )*})?
    ) => {
        $($(#[$const_doc])* pub const $constant: $const_type = $value;)*

        $($(
            $(#[$enum_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[allow(missing_docs)]
            pub enum $enum { $($(#[$case_doc])* $case,)* }
        )*)?

        $($(
            $(#[$struct_doc])*
            #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            #[allow(missing_docs)]
            pub struct $struct $(<$real>)? { $($(#[$field_doc])* pub $field: $field_type,)* }

            impl$(<$real: bytemuck::Pod>)? $crate::parameter::CType for $struct$(<$real>)? {
                const NAME: &'static str = stringify!($c_struct);
            }
        )*)?

        $($(
            $(#[$doc])*
            #[derive(Clone, Copy)]
            #[allow(missing_docs)]
            pub struct $name<$($life,)? P> { $($(#[$parameter_doc])* pub $parameter: $type,)* }

            impl<$($life,)? P: Copy> $crate::parameter::Parameter<P> for $name<$($life,)? P> {
                fn declare(_: &str, _: &str) -> String {
                    [$(<$type as $crate::parameter::Parameter<P>>::declare(
                        stringify!($parameter),
                        concat!($($c_type)?),
                    )),*]
                    .join(", ")
                }

                #[inline(always)]
                fn pass<'s>(&'s self, sink: &mut impl FnMut($crate::parameter::Argument<'s, P>)) {
                    $($crate::parameter::Parameter::pass(&self.$parameter, sink);)*
                }
            }

            impl<$($life,)? P: Copy> $crate::parameter::Parameters<P> for $name<$($life,)? P> {
                type Signature = $crate::signatures::declarations!(@signature $name $($life)?);
            }
        )*)?

        /// This module in C.
        pub(crate) fn header() -> String {
            let mut lines: Vec<String> = vec![$(format!("#define {} {}", stringify!($constant), $constant)),*];
            $($(lines.extend([$(format!("#define {} {}", stringify!($c_case), $enum::$case as u32)),*]);)*)?
            $($({
                $(type $real = f32;)?
                let fields = [$($crate::signatures::field::<$field_type>(stringify!($field), concat!($($c_fields)?))),*];
                lines.push(format!("typedef struct {{ {} }} {};", fields.join(" "), stringify!($c_struct)));
            })*)?
            $($({
                let list = <$name<()> as $crate::parameter::Parameter<()>>::declare("", "");
                lines.push(format!("#define {} {list}", $crate::signatures::macro_name(stringify!($name))));
            })*)?
            lines.join("\n")
        }
    };
    (@signature $name:ident $life:lifetime) => { $name<'static, ()> };
    (@signature $name:ident) => { $name<()> };
}
use declarations;

/// A struct's field in C. An array may have `separate_names` for its elements.
fn field<T: CType>(name: &str, separate_names: &str) -> String {
    match (separate_names, T::LENGTH) {
        ("", 0) => format!("{} {name};", T::NAME),
        ("", length) => format!("{} {name}[{length}];", T::NAME),
        (names, length) => {
            assert_eq!(names.split(',').count(), length, "{name} needs a name for each element");
            format!("{} {names};", T::NAME)
        }
    }
}

/// `MatvecParameters` gives `MATVEC_PARAMETERS`.
fn macro_name(camel_case: &str) -> String {
    let letters = camel_case.char_indices().flat_map(|(at, letter)| {
        let starts_a_word = at > 0 && letter.is_uppercase();
        starts_a_word.then_some('_').into_iter().chain([letter.to_ascii_uppercase()])
    });
    letters.collect()
}

#[test]
fn a_module_reads_as_c() {
    let header = blas::header();
    for line in [
        "#define UNIT_DIAGONAL 1",
        "typedef struct { i64 length; i64 x_stride; i64 y_stride; i64 conjugate_x; } reduction;",
        "#define RESHUFFLE_PARAMETERS transposition t, matrix copy_shape, MEMORY(const scalar, copy), MEMORY(scalar, memory)",
    ] {
        assert!(header.lines().any(|own| own == line), "{line} is not in:\n{header}");
    }
}
