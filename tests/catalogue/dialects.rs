//! The catalogue in the shape that MLIR has it: a type for each dialect and a function for each
//! extension. The numbers are positions in `mlir-22.json`, which says what each one declares.

use dialect_registry::{
    Builtin, Dependency, Dialect, DialectBuilder, DialectDefinition, DialectRegistry, Extension,
    Result, Stage,
};

use super::CATALOGUE;

macro_rules! dialects {
    ($($number:literal $name:ident $namespace:literal [$($dependency:ident)*])*) => {
        $(
            pub struct $name;

            impl Dialect for $name {
                const NAMESPACE: &'static str = $namespace;
                const DEPENDENCIES: &'static [Dependency] = &[$(Dependency::on::<$dependency>()),*];

                fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
                    CATALOGUE.dialects[$number].initialize(dialect);
                    Ok(Self)
                }
            }
        )*

        pub fn register_dialects(registry: &DialectRegistry) -> Result<()> {
            registry.insert_all([$(DialectDefinition::of::<$name>()),*])
        }
    };
}

macro_rules! extensions {
    ($($number:literal: $required:ident)*) => {
        pub fn register_extensions(registry: &DialectRegistry) {
            registry.add_extension(Extension::new(|stage: &mut Stage, _: &Builtin| CATALOGUE.dialects[10].extend_builtin(stage)));
            $(registry.add_extension(Extension::new(|stage: &mut Stage, _: &$required| CATALOGUE.extensions[$number].apply(stage)));)*
        }
    };
}

dialects! {
    0 Acc "acc" [Arith Gpu Llvm Memref Ub]
    1 Affine "affine" [Arith Ub]
    2 Amdgpu "amdgpu" [Arith Gpu Llvm Rocdl]
    3 Amx "amx" []
    4 Arith "arith" []
    5 ArmNeon "arm_neon" []
    6 ArmSme "arm_sme" [Arith Memref Scf Ub Vector]
    7 ArmSve "arm_sve" [Arith Ub Vector]
    8 Async "async" []
    9 Bufferization "bufferization" [Affine Arith Complex Memref Tensor Ub]
    11 Cf "cf" [Arith]
    12 Complex "complex" [Arith]
    13 Dlti "dlti" []
    14 Emitc "emitc" []
    15 Func "func" []
    16 Gpu "gpu" [Arith]
    17 Index "index" []
    18 Irdl "irdl" []
    19 Linalg "linalg" [Affine Arith Complex Math Memref Tensor Ub]
    20 Llvm "llvm" []
    21 Math "math" [Arith]
    22 Memref "memref" [Arith Ub]
    23 MlProgram "ml_program" []
    24 Mpi "mpi" []
    25 Nvgpu "nvgpu" []
    26 Nvvm "nvvm" [Llvm]
    27 Omp "omp" [Func Llvm]
    28 Pdl "pdl" []
    29 PdlInterp "pdl_interp" [Pdl]
    30 Ptr "ptr" []
    31 Quant "quant" []
    32 Rocdl "rocdl" [Llvm]
    33 Scf "scf" [Arith]
    34 Shape "shape" [Affine Arith Complex Tensor Ub]
    35 Shard "shard" [Arith]
    36 Smt "smt" []
    37 SparseTensor "sparse_tensor" []
    38 Spirv "spirv" []
    39 Tensor "tensor" [Affine Arith Complex Ub]
    40 Tosa "tosa" [Affine Arith Complex Quant Tensor Ub]
    41 Transform "transform" []
    42 Ub "ub" []
    43 Vector "vector" [Arith Ub]
    44 Wasmssa "wasmssa" []
    45 X86vector "x86vector" []
    46 Xegpu "xegpu" [Arith]
    47 Xevm "xevm" [Llvm]
}

extensions! {
    0:Affine 1:Arith 2:Arith 3:Arith 4:Arith 5:Arith 6:Func 7:Builtin 8:Cf 9:Cf 10:Gpu 11:Gpu 12:Llvm 13:Nvvm
    14:Linalg 15:Linalg 16:Linalg 17:Linalg 18:Linalg 19:Linalg 20:Memref 21:Memref 22:Memref 23:Memref 24:Builtin
    25:MlProgram 26:Scf 27:Scf 28:Scf 29:Shape 30:SparseTensor 31:Tensor 32:Tensor 33:Tensor 34:Tensor 35:Tensor
    36:Tensor 37:Tensor 38:Tosa 39:Vector 40:Vector 41:Vector 42:Nvvm 43:Rocdl 44:Spirv 45:Xevm 46:Arith 47:Arith
    48:Complex 49:Cf 50:Func 51:Func 52:Tensor 53:Func 54:Func 55:Index 56:Math 57:Mpi 58:Memref 59:Memref 60:Nvvm
    61:Ptr 62:Omp 63:Scf 64:Ub 65:Amx 66:Gpu 67:Nvvm 68:Vector 69:Xevm 70:Transform 71:Transform 72:Transform
    73:Transform 74:Transform 75:Transform 76:Transform 77:Transform 78:Transform 79:Transform 80:Transform
    81:Transform 82:Transform 83:Transform 84:Transform 85:Transform 86:Transform 87:Transform 88:Transform
    89:Transform 90:Transform 91:Transform
}
