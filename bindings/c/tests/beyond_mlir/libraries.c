// Dialect handles and plugins from other libraries, which lie in the working directory.
#include <dlfcn.h>

#include "expect.h"

static MlirDialectHandle handleFrom(const char *path, const char *symbol) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  CHECK(library);
  MlirDialectHandle (*get)(void);
  CHECK((*(void **)&get = dlsym(library, symbol)));
  return get();
}

static void aForeignHandleLoadsByName(void) {
  MlirDialectHandle far = handleFrom("./libfar.so", "mlirGetDialectHandle__far__");
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirDialectHandleInsertDialect(far, registry);
  mlirDialectHandleInsertDialect(far, registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false), bare = mlirContextCreate();
  MlirDialect dialect = mlirContextGetOrLoadDialect(context, S("far"));
  CHECK(!mlirDialectIsNull(dialect) && mlirDialectEqual(dialect, mlirDialectHandleLoadDialect(far, context)));
  CHECK(!mlirDialectIsNull(mlirDialectHandleLoadDialect(far, bare)));
  CHECK(mlirContextIsRegisteredOperation(bare, S("far.away")));
  mlirContextDestroy(bare);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

static void refuses(MlirDialectHandle handle, const char *why) {
  MlirContext context = listenTo(mlirContextCreate());
  mlirDialectHandleRegisterDialect(handle, context);
  expectReport(why);
  CHECK(mlirDialectIsNull(mlirDialectHandleLoadDialect(handle, context)));
  expectReport(why);
  CHECK(mlirContextGetNumRegisteredDialects(context) == 1);
  mlirContextDestroy(context);
}

// Loads the plugin from inside a pass, which may be running on several threads.
static void loadToy(MlirOperation op, MlirExternalPass pass, void *unused) {
  (void)pass, (void)unused;
  SUCCEEDS(drContextLoadPlugin(mlirOperationGetContext(op), S("libtoy.so")));
  CHECK(mlirContextIsRegisteredOperation(mlirOperationGetContext(op), S("toy.add")));
}

static void aPluginLoadsDuringAPipeline(void) {
  MlirContext context = listenTo(lazyContext(true)), other = lazyContext(false);
  MlirModule module = parseSample(context, 8);
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirPass pass = mlirCreateExternalPass(mlirTypeIDCreate(NULL), S("load"), S(""), S(""), S(""), 0, NULL,
                                         (MlirExternalPassCallbacks){.run = loadToy}, NULL);
  mlirOpPassManagerAddOwnedPass(mlirPassManagerGetNestedUnder(manager, S("func.func")), pass);
  SUCCEEDS(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  CHECK(!mlirContextIsRegisteredOperation(other, S("toy.add")));

  module = mlirModuleCreateParse(context, S("func.func @f(%x: i8) -> i8 {\n"
                                            "  %a = \"toy.constant\"() {value = 20 : i8} : () -> i8\n"
                                            "  %b = \"toy.add\"(%a, %a) : (i8, i8) -> i8\n"
                                            "  %c = \"toy.add\"(%b, %x) : (i8, i8) -> i8\n"
                                            "  %d = arith.divsi %x, %c : i8\n"
                                            "  return %d : i8\n"
                                            "}"));
  mlirRegisterTransformsPasses();
  SUCCEEDS(runPipeline(module, "builtin.module(func.func(canonicalize,toy-cost))"));
  expectInModule(module, "value = 40 : i8");
  expectInModule(module, "toy.cost = 21");
  mlirModuleDestroy(module);
  FAILS(drContextLoadPlugin(context, S("libfar.so")));
  expectReport("no entry point");

  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  SUCCEEDS(drRegistryLoadPlugin(registry, S("libtoy.so")));
  mlirContextAppendDialectRegistry(other, registry);
  CHECK(mlirContextIsRegisteredOperation(other, S("toy.add")));
  mlirDialectRegistryDestroy(registry);
  mlirContextDestroy(other);
  mlirContextDestroy(context);
}

// With an argument, it is a library that has the handles of MLIR itself.
int main(int argc, char **argv) {
  if (argc > 1)
    return refuses(handleFrom(argv[1], "mlirGetDialectHandle__func__"), "'func' was built for another library"), 0;
  aForeignHandleLoadsByName();
  refuses(handleFrom("./libfar999.so", "mlirGetDialectHandle__far__"), "'far' was built for ABI version 999");
  refuses(handleFrom("./libdownstream.so", "mlirGetDialectHandle__tile__"), "'tile' was built against another copy");
  aPluginLoadsDuringAPipeline();
}
