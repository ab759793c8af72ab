//! The Fortran BLAS interface over omnimath's public API, on the device that `OMNIMATH_DEVICE` names.
//! `tests/netlib/run` gives it to Netlib's testers. Netlib's own rules for bad arguments, empty
//! matrices and increments that are not positive live here.

#![cfg(unix)]

mod arguments;
mod level1;
mod level2;
mod level3;

use arguments::{Arguments, Outcome};
use omnimath::num_complex::{Complex32, Complex64};
use std::ffi::c_void;

/// Exports `routine` for each type under each `"name"`, with these arguments.
macro_rules! export {
    ($($routine:ident $arguments:tt: $($name:literal $type:ty $(=> $result:ty)?),*;)*) => {
        $($(export!(@one $routine $arguments $name $type, $($result)?);)*)*
    };
    (@one $routine:ident ($($argument:ident)*) $name:literal $type:ty, $($result:ty)?) => {
        const _: () = {
            /// # Safety
            ///
            /// The arguments must be as BLAS's interface asks.
            #[unsafe(export_name = concat!($name, "_"))]
            unsafe extern "C" fn exported($($argument: *mut c_void),*) $(-> $result)? {
                let list = [$((stringify!($argument), $argument)),*];
                // SAFETY: the tester passes what BLAS's interface asks for.
                unsafe { Arguments::<$type>::new($name, &list) }.run($routine)
            }
        };
    };
}

use {level1::*, level2::*, level3::*};

export! {
    asum(n x incx): "sasum" f32 => f32, "dasum" f64 => f64, "scasum" Complex32 => f32, "dzasum" Complex64 => f64;
    nrm2(n x incx): "snrm2" f32 => f32, "dnrm2" f64 => f64, "scnrm2" Complex32 => f32, "dznrm2" Complex64 => f64;
    iamax(n x incx): "isamax" f32 => i32, "idamax" f64 => i32, "icamax" Complex32 => i32, "izamax" Complex64 => i32;
    dotu(n x incx y incy): "sdot" f32 => f32, "ddot" f64 => f64, "cdotu" Complex32 => Complex32, "zdotu" Complex64 => Complex64;
    dotc(n x incx y incy): "cdotc" Complex32 => Complex32, "zdotc" Complex64 => Complex64;
    dsdot(n x incx y incy): "dsdot" f32 => f64;
    sdsdot(n sb x incx y incy): "sdsdot" f32 => f32;
    axpy(n alpha x incx y incy): "saxpy" f32, "daxpy" f64, "caxpy" Complex32, "zaxpy" Complex64;
    copy(n x incx y incy): "scopy" f32, "dcopy" f64, "ccopy" Complex32, "zcopy" Complex64;
    swap(n x incx y incy): "sswap" f32, "dswap" f64, "cswap" Complex32, "zswap" Complex64;
    scal(n alpha x incx): "sscal" f32, "dscal" f64, "cscal" Complex32, "zscal" Complex64;
    scal(n real_alpha x incx): "csscal" Complex32, "zdscal" Complex64;
    rot(n x incx y incy c s): "srot" f32, "drot" f64;
    rotg(a b c s): "srotg" f32, "drotg" f64;
    rotm(n x incx y incy param): "srotm" f32, "drotm" f64;
    rotmg(d1 d2 x1 y1 param): "srotmg" f32, "drotmg" f64;

    gemv(trans m n alpha a lda x incx beta y incy): "sgemv" f32, "dgemv" f64, "cgemv" Complex32, "zgemv" Complex64;
    gbmv(trans m n kl ku alpha a lda x incx beta y incy): "sgbmv" f32, "dgbmv" f64, "cgbmv" Complex32, "zgbmv" Complex64;
    symv(uplo n alpha a lda x incx beta y incy): "ssymv" f32, "dsymv" f64, "chemv" Complex32, "zhemv" Complex64;
    sbmv(uplo n k alpha a lda x incx beta y incy): "ssbmv" f32, "dsbmv" f64, "chbmv" Complex32, "zhbmv" Complex64;
    spmv(uplo n alpha ap x incx beta y incy): "sspmv" f32, "dspmv" f64, "chpmv" Complex32, "zhpmv" Complex64;
    trmv(uplo trans diag n a lda x incx): "strmv" f32, "dtrmv" f64, "ctrmv" Complex32, "ztrmv" Complex64;
    trmv(uplo trans diag n a lda x incx): "strsv" f32, "dtrsv" f64, "ctrsv" Complex32, "ztrsv" Complex64;
    tbmv(uplo trans diag n k a lda x incx): "stbmv" f32, "dtbmv" f64, "ctbmv" Complex32, "ztbmv" Complex64;
    tbmv(uplo trans diag n k a lda x incx): "stbsv" f32, "dtbsv" f64, "ctbsv" Complex32, "ztbsv" Complex64;
    tpmv(uplo trans diag n ap x incx): "stpmv" f32, "dtpmv" f64, "ctpmv" Complex32, "ztpmv" Complex64;
    tpmv(uplo trans diag n ap x incx): "stpsv" f32, "dtpsv" f64, "ctpsv" Complex32, "ztpsv" Complex64;
    ger(m n alpha x incx y incy a lda): "sger" f32, "dger" f64, "cgeru" Complex32, "zgeru" Complex64, "cgerc" Complex32, "zgerc" Complex64;
    syr(uplo n real_alpha x incx a lda): "ssyr" f32, "dsyr" f64, "cher" Complex32, "zher" Complex64;
    spr(uplo n real_alpha x incx ap): "sspr" f32, "dspr" f64, "chpr" Complex32, "zhpr" Complex64;
    syr2(uplo n alpha x incx y incy a lda): "ssyr2" f32, "dsyr2" f64, "cher2" Complex32, "zher2" Complex64;
    spr2(uplo n alpha x incx y incy ap): "sspr2" f32, "dspr2" f64, "chpr2" Complex32, "zhpr2" Complex64;

    gemm(transa transb m n k alpha a lda b ldb beta c ldc): "sgemm" f32, "dgemm" f64, "cgemm" Complex32, "zgemm" Complex64;
    symm(side uplo m n alpha a lda b ldb beta c ldc): "ssymm" f32, "dsymm" f64, "csymm" Complex32, "zsymm" Complex64, "chemm" Complex32, "zhemm" Complex64;
    syrk(uplo trans n k alpha a lda beta c ldc): "ssyrk" f32, "dsyrk" f64, "csyrk" Complex32, "zsyrk" Complex64;
    syrk(uplo trans n k real_alpha a lda real_beta c ldc): "cherk" Complex32, "zherk" Complex64;
    syr2k(uplo trans n k alpha a lda b ldb beta c ldc): "ssyr2k" f32, "dsyr2k" f64, "csyr2k" Complex32, "zsyr2k" Complex64;
    syr2k(uplo trans n k alpha a lda b ldb real_beta c ldc): "cher2k" Complex32, "zher2k" Complex64;
    trmm(side uplo transa diag m n alpha a lda b ldb): "strmm" f32, "dtrmm" f64, "ctrmm" Complex32, "ztrmm" Complex64;
    trmm(side uplo transa diag m n alpha a lda b ldb): "strsm" f32, "dtrsm" f64, "ctrsm" Complex32, "ztrsm" Complex64;
}
