// Pass managers, pipelines and external passes.
#include <mlir-c/Conversion.h>
#include <stdatomic.h>

#include "../support.h"

static void discard(MlirStringRef text, void *length) { *(size_t *)length += text.length; }

static void theBundledPassesHaveMlirsNames(MlirContext context) {
  MlirModule module = mlirModuleCreateParse(context, S("module @unused attributes {sym_visibility = \"private\"} {}"
                                                       "%cast = unrealized_conversion_cast to i1"));
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirPass passes[] = {mlirCreateTransformsSCCP(), mlirCreateTransformsLoopInvariantCodeMotion(),
                       mlirCreateTransformsSymbolDCE(), mlirCreateTransformsStripDebugInfo(),
                       mlirCreateConversionReconcileUnrealizedCastsPass()};
  for (size_t i = 0; i < sizeof passes / sizeof *passes; i++) mlirPassManagerAddOwnedPass(manager, passes[i]);
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(manager), toStdout, NULL), puts("");
  mlirPassManagerAddOwnedPass(manager, mlirCreateTransformsInliner());
  SHOW(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  SHOW(module);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

static void pipelinesParsePrintAndRun(MlirContext context) {
  MlirModule module = parseSample(context, 2);
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirOpPassManager outer = mlirPassManagerGetAsOpPassManager(manager);
  size_t complaint = 0;
  SHOW(mlirParsePassPipeline(outer, S("builtin.module(func.func(cse))"), discard, &complaint));
  CHECK(complaint > 0);
  mlirRegisterAllPasses();
  SHOW(mlirParsePassPipeline(outer, S("builtin.module(func.func(cse))"), toStdout, NULL));
  SHOW(mlirOpPassManagerAddPipeline(outer, S("cse,nothing"), discard, &complaint));
  SHOW(mlirParsePassPipeline(outer, S("builtin.module(func.func(cse))"), toStdout, NULL));
  MlirOpPassManager nested = mlirPassManagerGetNestedUnder(manager, S("func.func"));
  mlirOpPassManagerAddOwnedPass(nested, mlirCreateTransformsCSE());
  mlirPassManagerAddOwnedPass(manager, mlirCreateTransformsCSE());
  SHOW(mlirOpPassManagerAddPipeline(nested, S("cse"), toStdout, NULL));
  mlirOpPassManagerGetNestedUnder(nested, S("builtin.module"));
  mlirPrintPassPipeline(outer, toStdout, NULL), puts("");

  MlirOperation function = firstIn(mlirModuleGetOperation(module)), constant = firstIn(function);
  SHOW(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  SHOW(module), SHOW(constant);
  mlirPassManagerDestroy(manager);

  manager = mlirPassManagerCreateOnOperation(context, S("func.func"));
  mlirPassManagerEnableVerifier(manager, false);
  mlirPassManagerAddOwnedPass(manager, mlirCreateConversionSCFToControlFlowPass());
  SHOW(mlirPassManagerRunOnOp(manager, function));
  SHOW(module);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

// Each thread has one of its own, so `runs` needs no lock.
typedef struct {
  bool isClone, isInitialized;
  int runs;
} Instance;

static atomic_int alive, initialized, runs;

static void construct(void *data) { alive += data != NULL; }

static void destruct(void *data) {
  Instance *instance = data;
  alive--;
  runs += instance->runs;
  if (instance->isClone)
    free(instance);
}

static MlirLogicalResult initialize(MlirContext context, void *data) {
  CHECK(!mlirContextIsNull(context));
  initialized++;
  ((Instance *)data)->isInitialized = true;
  return mlirLogicalResultSuccess();
}

static MlirLogicalResult refuseToStart(MlirContext context, void *data) {
  (void)context, (void)data;
  return mlirLogicalResultFailure();
}

static void *cloneInstance(void *data) {
  Instance *copy = malloc(sizeof *copy);
  *copy = (Instance){.isClone = true, .isInitialized = ((Instance *)data)->isInitialized};
  return copy;
}

// Replaces the first constant of a function, and copies an attribute down from the module.
static void rewrite(MlirOperation function, MlirExternalPass pass, void *data) {
  Instance *instance = data;
  (void)pass;
  CHECK(instance->isInitialized);
  instance->runs++;
  MlirOperation old = firstIn(function), copy = mlirOperationClone(old);
  MlirAttribute tag = mlirOperationGetAttributeByName(mlirOperationGetParentOperation(function), S("my.tag"));
  mlirOperationSetAttributeByName(copy, S("my.tag"), tag);
  mlirBlockInsertOwnedOperationAfter(bodyOf(function), old, copy);
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(old, 0), mlirOperationGetResult(copy, 0));
  mlirOperationDestroy(old);
  CHECK(mlirOperationVerify(function));
}

static void fail(MlirOperation op, MlirExternalPass pass, void *data) {
  ((Instance *)data)->runs++;
  mlirEmitError(mlirOperationGetLocation(op), "this pass always fails");
  mlirExternalPassSignalFailure(pass);
}

static MlirPass external(const char *anchor, MlirExternalPassCallbacks callbacks, Instance *instance) {
  static _Alignas(8) char identity;
  MlirDialectHandle needed = mlirGetDialectHandle__irdl__();
  return mlirCreateExternalPass(mlirTypeIDCreate(&identity), S("Mine"), S("mine"), S(""), S(anchor), 1, &needed,
                                callbacks, instance);
}

static void externalPassesRunOnEveryFunction(MlirContext context) {
  MlirModule module = parseSample(context, 100);
  MlirOperation root = mlirModuleGetOperation(module);
  mlirOperationSetAttributeByName(root, S("my.tag"), mlirStringAttrGet(context, S("tag")));
  Instance original = {0};
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirOpPassManager nested = mlirPassManagerGetNestedUnder(manager, S("func.func"));
  MlirExternalPassCallbacks callbacks = {construct, destruct, initialize, cloneInstance, rewrite};
  mlirOpPassManagerAddOwnedPass(nested, external("func.func", callbacks, &original));
  mlirOpPassManagerAddOwnedPass(nested, mlirCreateTransformsCSE());
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(manager), toStdout, NULL), puts("");
  SHOW(mlirPassManagerRunOnOp(manager, root));
  SHOW(mlirPassManagerRunOnOp(manager, root));
  SHOW(mlirContextIsRegisteredOperation(context, S("irdl.dialect")));
  mlirPassManagerDestroy(manager);
  printf("alive %d, initialized %d, runs %d, of the original %d\n", alive, initialized, runs, original.runs);
  SHOW(module);

  manager = mlirPassManagerCreate(context);
  callbacks.run = fail, original = (Instance){0};
  mlirPassManagerAddOwnedPass(manager, external("", callbacks, &original));
  MlirDiagnosticHandlerID handler = mlirContextAttachDiagnosticHandler(context, showDiagnostic, "pass", NULL);
  SHOW(mlirPassManagerRunOnOp(manager, root)), SHOW(original.runs);
  mlirContextDetachDiagnosticHandler(context, handler);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

static void dumpsShowTheWholeModule(MlirContext context) {
  MlirModule module = parseSample(context, 2);
  MlirOperation root = mlirModuleGetOperation(module);
  mlirOperationSetAttributeByName(root, S("my.tag"), mlirUnitAttrGet(context));
  Instance original = {0};
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirOpPassManager nested = mlirPassManagerGetNestedUnder(manager, S("func.func"));
  MlirExternalPassCallbacks callbacks = {construct, destruct, initialize, cloneInstance, rewrite};
  mlirOpPassManagerAddOwnedPass(nested, external("func.func", callbacks, &original));
  mlirOpPassManagerAddOwnedPass(nested, mlirCreateTransformsCSE());
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirPassManagerEnableIRPrinting(manager, false, true, true, false, false, flags, S(""));
  SHOW(mlirPassManagerRunOnOp(manager, root));
  mlirOpPrintingFlagsDestroy(flags);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

static MlirLogicalResult swallow(MlirDiagnostic diagnostic, void *unused) {
  (void)diagnostic, (void)unused;
  return mlirLogicalResultSuccess();
}

static void aPassThatCannotStartDoesNotRun(MlirContext context) {
  MlirModule module = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
  Instance original = {0};
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirExternalPassCallbacks callbacks = {construct, destruct, refuseToStart, cloneInstance, fail};
  mlirPassManagerAddOwnedPass(manager, external("", callbacks, &original));
  mlirContextAttachDiagnosticHandler(context, swallow, NULL, NULL);
  SHOW(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))), SHOW(original.runs);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

static void aPassBringsTheDialectsThatItBuilds(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__func__(), context);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__scf__(), context);
  MlirModule module = mlirModuleCreateParse(context, S("func.func @f(%n: index) { scf.for %i = %n to %n step %n {} return }"));
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(manager, mlirCreateConversionSCFToControlFlowPass());
  SHOW(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))), SHOW(module);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

int main(void) {
  aPassBringsTheDialectsThatItBuilds();
  MlirContext serial = loadedContext(false), parallel = loadedContext(true);
  pipelinesParsePrintAndRun(parallel);
  theBundledPassesHaveMlirsNames(parallel);
  externalPassesRunOnEveryFunction(serial);
  externalPassesRunOnEveryFunction(parallel);
  aPassThatCannotStartDoesNotRun(serial);
  dumpsShowTheWholeModule(serial);
  mlirContextDestroy(serial);
  mlirContextDestroy(parallel);

  MlirTypeIDAllocator allocator = mlirTypeIDAllocatorCreate();
  MlirTypeID first = mlirTypeIDAllocatorAllocateTypeID(allocator), second = mlirTypeIDAllocatorAllocateTypeID(allocator);
  SHOW(mlirTypeIDEqual(first, second)), SHOW(mlirTypeIDEqual(first, mlirTypeIDCreate(first.ptr)));
  mlirTypeIDAllocatorDestroy(allocator);
}
