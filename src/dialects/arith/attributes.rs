//! Predicates, rounding modes and flags.

crate::enumeration! {
    /// How `arith.cmpi` compares. `s` reads the operands as signed, `u` as unsigned.
    pub enum CmpIPredicate: i64 {
        Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
        Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    }

    /// How `arith.cmpf` compares. If an operand is NaN, those in `o` are false and those in `u`
    /// true.
    pub enum CmpFPredicate: i64 {
        AlwaysFalse = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", Uno = "uno", AlwaysTrue = "true",
    }

    /// How two values are combined into one, in an atomic update or a reduction.
    pub enum AtomicRmwKind: i64 {
        AddF = "addf", AddI = "addi", AndI = "andi", Assign = "assign", MaximumF = "maximumf", MaxNumF = "maxnumf",
        MaxS = "maxs", MaxU = "maxu", MinimumF = "minimumf", MinNumF = "minnumf", MinS = "mins", MinU = "minu",
        MulF = "mulf", MulI = "muli", OrI = "ori", XorI = "xori",
    }

    /// How a float that does not fit is rounded.
    pub enum RoundingMode: i32 {
        ToNearestEven = "to_nearest_even", Downward = "downward", Upward = "upward", TowardZero = "toward_zero",
        ToNearestAway = "to_nearest_away",
    }
}

crate::flags! {
    /// The liberties that may be taken with a floating-point operation, as in LLVM.
    pub struct FastMath("arith.fastmath", separator = ",") {
        REASSOC("reassoc") = 1, NNAN("nnan") = 2, NINF("ninf") = 4, NSZ("nsz") = 8, ARCP("arcp") = 16,
        CONTRACT("contract") = 32, AFN("afn") = 64, FAST("fast") = 127,
    }

    /// The kinds of wrapping, signed and unsigned, that make a result poison.
    pub struct Overflow("arith.overflow", separator = ", ") { NSW("nsw") = 1, NUW("nuw") = 2 }
}
