// Contexts, registries, dialect handles, IRDL and diagnostic handlers.
#include "../support.h"

static void dialectsLoadWhenAskedFor(void) {
  MlirContext context = mlirContextCreate(), other = mlirContextCreateWithThreading(false);
  SHOW(mlirContextEqual(context, other));
  SHOW(mlirContextGetNumRegisteredDialects(context));
  SHOW(mlirContextGetNumLoadedDialects(context));
  SHOW(mlirContextGetOrLoadDialect(context, S("func")));
  SHOW(mlirContextIsRegisteredOperation(context, S("func.return")));

  MlirDialectHandle func = mlirGetDialectHandle__func__();
  SHOW(mlirDialectHandleGetNamespace(func));
  mlirDialectHandleRegisterDialect(func, context);
  SHOW(mlirContextGetNumRegisteredDialects(context));
  SHOW(mlirContextGetNumLoadedDialects(context));
  MlirDialect loaded = mlirContextGetOrLoadDialect(context, S("func"));
  SHOW(mlirContextGetNumLoadedDialects(context));
  SHOW(mlirContextEqual(mlirDialectGetContext(loaded), context));
  SHOW(mlirDialectEqual(loaded, mlirDialectHandleLoadDialect(func, context)));
  SHOW(mlirDialectEqual(loaded, mlirDialectHandleLoadDialect(func, other)));
  SHOW(mlirContextGetNumRegisteredDialects(other));
  SHOW(mlirContextIsRegisteredOperation(context, S("func.return")));
  SHOW(mlirContextIsRegisteredOperation(context, S("func.nothing")));

  MlirDialectRegistry registry = standardRegistry();
  mlirContextAppendDialectRegistry(context, registry);
  mlirContextAppendDialectRegistry(context, registry);
  mlirDialectRegistryDestroy(registry);
  SHOW(mlirContextGetNumRegisteredDialects(context));
  SHOW(mlirContextGetNumLoadedDialects(context));
  SHOW(mlirContextGetOrLoadDialect(context, S("cf")));
  SHOW(mlirContextGetNumLoadedDialects(context));

  SHOW(mlirContextGetAllowUnregisteredDialects(context));
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirContextEnableMultithreading(context, false);
  SHOW(mlirContextGetAllowUnregisteredDialects(context));
  mlirContextDestroy(other);
  mlirContextDestroy(context);
}

static void everythingCanBeRegistered(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  SHOW(mlirContextGetNumLoadedDialects(context));
  mlirRegisterAllLLVMTranslations(context);
  SHOW(mlirContextGetOrLoadDialect(context, S("memref")));
  SHOW(mlirContextGetOrLoadDialect(context, S("irdl")));
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

static MlirLogicalResult decline(MlirDiagnostic diagnostic, void *label) {
  showDiagnostic(diagnostic, label);
  return mlirLogicalResultFailure();
}

static MlirLogicalResult showWithNotes(MlirDiagnostic diagnostic, void *label) {
  showDiagnostic(diagnostic, label);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    showDiagnostic(mlirDiagnosticGetNote(diagnostic, i), "note");
  return mlirLogicalResultSuccess();
}

static void release(void *label) { printf("released %s\n", (const char *)label); }

static void handlersRunNewestFirst(void) {
  MlirContext context = lazyContext(false);
  mlirEmitError(mlirLocationUnknownGet(context), "with no handler, this goes to standard error");
  SHOW(mlirModuleCreateParse(context, S("func.func @f() -> i32 { return }")));
  mlirContextAttachDiagnosticHandler(context, showWithNotes, "old", release);
  MlirDiagnosticHandlerID taker = mlirContextAttachDiagnosticHandler(context, showDiagnostic, "taker", release);
  MlirDiagnosticHandlerID passer = mlirContextAttachDiagnosticHandler(context, decline, "passer", NULL);
  MlirLocation point = mlirLocationFileLineColGet(context, S("a.c"), 1, 2);
  mlirEmitError(point, "first");
  mlirContextDetachDiagnosticHandler(context, taker);
  mlirEmitError(mlirLocationUnknownGet(context), "second");
  mlirContextDetachDiagnosticHandler(context, passer);

  MlirLocation name = mlirLocationNameGet(context, S("x"), point), both[] = {point, name};
  mlirEmitError(name, "named");
  mlirEmitError(mlirLocationCallSiteGet(point, name), "called");
  mlirEmitError(mlirLocationFusedGet(context, 2, both, mlirAttributeGetNull()), "fused");

  SHOW(mlirModuleCreateParse(context, S("func.func @f(%a: i32) {\n  %a = arith.constant 1 : i32\n}")));
  SHOW(mlirModuleCreateParse(context, S("func.func private @f()\nfunc.func private @f()")));
  SHOW(mlirOperationCreateParse(context, S("func.func @f() -> i32 { return loc(\"here\") }"), S("b.mlir")));
  SHOW(mlirVectorTypeGetChecked(point, 1, (int64_t[]){2}, mlirIntegerTypeGet(context, 8)));
  mlirContextDestroy(context);
}

static void irdlDefinesDialects(void) {
  MlirContext context = mlirContextCreateWithThreading(false);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__irdl__(), context);
  MlirModule irdl = mlirModuleCreateParse(context, S("irdl.dialect @box {\n"
                                                     "  irdl.type @of { %0 = irdl.any\n irdl.parameters(t: %0) }\n"
                                                     "  irdl.operation @wrap {\n"
                                                     "    %0 = irdl.any\n"
                                                     "    %1 = irdl.parametric @box::@of<%0>\n"
                                                     "    irdl.operands(in: %0)\n"
                                                     "    irdl.results(out: %1)\n"
                                                     "  }\n"
                                                     "}"));
  SHOW(mlirLoadIRDLDialects(irdl));
  mlirModuleDestroy(irdl);
  SHOW(mlirContextGetNumLoadedDialects(context));
  SHOW(mlirContextIsRegisteredOperation(context, S("box.wrap")));
  SHOW(mlirTypeGetDialect(mlirTypeParseGet(context, S("!box.of<i8>"))));
  mlirContextAttachDiagnosticHandler(context, showDiagnostic, "irdl", NULL);
#define WRAP(type) S("%0 = unrealized_conversion_cast to i8\n\"box.wrap\"(%0) : (i8) -> !box.of<" type ">")
  MlirModule good = mlirModuleCreateParse(context, WRAP("i8"));
  SHOW(good);
  SHOW(mlirModuleCreateParse(context, WRAP("f32")));
  mlirModuleDestroy(good);
  mlirContextDestroy(context);
}

int main(void) {
  dialectsLoadWhenAskedFor();
  everythingCanBeRegistered();
  handlersRunNewestFirst();
  irdlDefinesDialects();
}
