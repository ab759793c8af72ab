//! What each BLAS routine computes, and the arguments that its Fortran form takes.

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// C = αA + βC.
    Scale,
    /// A number from A, or from A and B.
    Reduce,
    /// C = αAB + βC.
    Product,
    /// C = αAC.
    Multiply,
    /// C = αA⁻¹C.
    Solve,
    /// C = αABᵀ + βC, with A again if there is no B, and with its mirror image if C has a structure.
    Update,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    General,
    Symmetric,
    Hermitian,
    Triangular,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Dense,
    Band,
    Packed,
}

#[derive(Clone, Copy)]
pub struct Routine {
    pub name: &'static str,
    pub work: Work,
    /// These two are of C in an update, and otherwise of A.
    pub structure: Structure,
    pub storage: Storage,
    /// A and B are the inputs and C is the output, whatever BLAS calls them.
    pub signature: &'static str,
}

impl Routine {
    pub fn named(name: &str) -> Option<Self> {
        use {Storage::*, Structure::*, Work::*};
        #[rustfmt::skip]
        const TABLE: &[(&[&str], Work, Structure, Storage, &str)] = &[
            (&["axpy"], Scale, General, Dense, "n alpha A 1 C 1"),
            (&["dot", "dotu"], Reduce, General, Dense, "n A 1 B 1 result"),
            (&["asum", "nrm2", "iamax"], Reduce, General, Dense, "n A 1 result"),
            (&["gemv"], Product, General, Dense, "transa m n alpha A lda B 1 beta C 1"),
            (&["gbmv"], Product, General, Band, "transa m n k k alpha A lda B 1 beta C 1"),
            (&["symv", "hemv"], Product, Symmetric, Dense, "uplo n alpha A lda B 1 beta C 1"),
            (&["sbmv", "hbmv"], Product, Symmetric, Band, "uplo n k alpha A lda B 1 beta C 1"),
            (&["spmv", "hpmv"], Product, Symmetric, Packed, "uplo n alpha A B 1 beta C 1"),
            (&["trmv"], Multiply, Triangular, Dense, "uplo transa diag n A lda C 1"),
            (&["tbmv"], Multiply, Triangular, Band, "uplo transa diag n k A lda C 1"),
            (&["tpmv"], Multiply, Triangular, Packed, "uplo transa diag n A C 1"),
            (&["trsv"], Solve, Triangular, Dense, "uplo transa diag n A lda C 1"),
            (&["tbsv"], Solve, Triangular, Band, "uplo transa diag n k A lda C 1"),
            (&["tpsv"], Solve, Triangular, Packed, "uplo transa diag n A C 1"),
            (&["ger", "geru"], Update, General, Dense, "m n alpha A 1 B 1 C ldc"),
            (&["syr", "her"], Update, Symmetric, Dense, "uplo n alpha A 1 C ldc"),
            (&["spr", "hpr"], Update, Symmetric, Packed, "uplo n alpha A 1 C"),
            (&["syr2", "her2"], Update, Symmetric, Dense, "uplo n alpha A 1 B 1 C ldc"),
            (&["spr2", "hpr2"], Update, Symmetric, Packed, "uplo n alpha A 1 B 1 C"),
            (&["gemm"], Product, General, Dense, "transa transb m n k alpha A lda B ldb beta C ldc"),
            (&["symm", "hemm"], Product, Symmetric, Dense, "side uplo m n alpha A lda B ldb beta C ldc"),
            (&["syrk", "herk"], Update, Symmetric, Dense, "uplo transa n k alpha A lda beta C ldc"),
            (&["syr2k", "her2k"], Update, Symmetric, Dense, "uplo transa n k alpha A lda B ldb beta C ldc"),
            (&["trmm"], Multiply, Triangular, Dense, "side uplo transa diag m n alpha A lda C ldc"),
            (&["trsm"], Solve, Triangular, Dense, "side uplo transa diag m n alpha A lda C ldc"),
            (&["omatcopy"], Scale, General, Dense, "transa m n alpha A lda C ldc"),
        ];
        TABLE.iter().find_map(|&(names, work, structure, storage, signature)| {
            let name = *names.iter().find(|own| **own == name)?;
            Some(Self {
                name,
                work,
                structure: if name.starts_with('h') { Hermitian } else { structure },
                storage,
                signature,
            })
        })
    }

    pub fn takes(&self, argument: &str) -> bool {
        self.signature.split(' ').any(|own| own == argument)
    }
}
