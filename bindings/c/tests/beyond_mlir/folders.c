// Folders of imported dialects. `dialects` has the dialect `old`.
#include "expect.h"

static void expectTheDialect(MlirContext context) {
  CHECK(mlirContextGetNumLoadedDialects(context) == 1);
  MlirModule module = mlirModuleCreateParse(context, S("%x = unrealized_conversion_cast to f32\n"
                                                       "%y = old.round <down> %x digits 2 : f32"));
  CHECK(!mlirModuleIsNull(module));
  expectInModule(module, "%1 = old.round <down> %0 digits 2 : f32");
  CHECK(mlirContextIsRegisteredOperation(context, S("old.round")));
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  SUCCEEDS(drRegistryAddDialectFolder(registry, S("dialects")));
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  // It has them already.
  SUCCEEDS(drContextAddDialectFolder(context, S("dialects")));
  expectTheDialect(context);

  context = listenTo(mlirContextCreate());
  FAILS(drContextAddDialectFolder(context, S("no-such-folder")));
  expectReport("cannot register the dialects in 'no-such-folder'");
  SUCCEEDS(drContextAddDialectFolder(context, S("dialects")));
  expectTheDialect(context);
}
