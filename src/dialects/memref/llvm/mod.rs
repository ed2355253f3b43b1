//! Translating `memref` to LLVM IR.
