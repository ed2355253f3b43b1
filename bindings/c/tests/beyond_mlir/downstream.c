// Links to examples/downstream.rs in place of the library.
#include "expect.h"

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tile, tile);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Cracked, cracked);

int main(void) {
  MlirContext context = listenTo(lazyContext(false));
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__tile__(), context);
  MlirModule module = mlirModuleCreateParse(context, S("func.func @f() { \"tile.load\"() : () -> ()\n return }"));
  expectInModule(module, "tile.load");
  mlirModuleDestroy(module);
  CHECK(mlirDialectIsNull(mlirDialectHandleLoadDialect(mlirGetDialectHandle__cracked__(), context)));
  expectReport("panicked: this dialect never loads");
  mlirContextDestroy(context);
}
