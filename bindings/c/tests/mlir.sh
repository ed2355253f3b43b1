# Sourced by the tests and the benchmark: how to build a C program against MLIR 22.

mlir=$(llvm-config-22 --prefix)
mlir_libraries=(
  -L"$mlir/lib" -Wl,-rpath,"$mlir/lib"
  -lMLIRCAPI{RegisterEverything,Conversion,Transforms,Arith,ControlFlow,Func,IRDL,MemRef,SCF,IR}
  -lMLIR -lLLVM -lstdc++ -lm
)
