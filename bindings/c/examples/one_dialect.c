// Parses a function and prints it, with the one dialect that this needs.
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/IR.h>

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__func__(), context);
  MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString("func.func @f() { return }"));
  if (mlirModuleIsNull(module))
    return 1;
  mlirOperationDump(mlirModuleGetOperation(module));
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}
