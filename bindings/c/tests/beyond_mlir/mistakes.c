// What is undefined or fatal in MLIR is a diagnostic here, and changes nothing.
#include <unistd.h>

#include "expect.h"

static MlirOperation cast(MlirContext context, int regions, const MlirRegion *first) {
  MlirOperationState state = mlirOperationStateGet(S("builtin.unrealized_conversion_cast"), mlirLocationUnknownGet(context));
  mlirOperationStateAddResults(&state, 1, (MlirType[]){mlirIndexTypeGet(context)});
  mlirOperationStateAddOwnedRegions(&state, regions, first);
  return mlirOperationCreate(&state);
}

// More rounds than a position has generations. The live handle comes first, to take the reports.
static void staleHandlesStayStale(MlirContext context) {
  MlirOperation stale = cast(context, 0, NULL);
  MlirValue staleValue = mlirOperationGetResult(stale, 0);
  MlirBlock staleBlock = mlirBlockCreate(0, NULL, NULL);
  mlirOperationDestroy(stale), mlirBlockDestroy(staleBlock);
  for (int round = 0; round < 100; round++) {
    MlirOperation fresh = cast(context, 0, NULL);
    MlirBlock block = mlirBlockCreate(0, NULL, NULL);
    mlirOperationIsBeforeInBlock(fresh, stale);
    expectReport("the operation is null or no longer exists");
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(fresh, 0), staleValue);
    expectReport("the value is null or no longer exists");
    mlirBlockAppendOwnedOperation(staleBlock, fresh);
    expectReport("the block is null or no longer exists");
    mlirOperationDestroy(fresh), mlirBlockDestroy(block);
  }
}

static void whatAnOperationOwnsStaysWithIt(MlirContext context) {
  MlirModule module = parseSample(context, 2);
  MlirOperation first = firstIn(mlirModuleGetOperation(module)), second = mlirOperationGetNextInBlock(first);
  MlirRegion body = mlirOperationGetRegion(first, 0), otherBody = mlirOperationGetRegion(second, 0);
  mlirRegionDestroy(body);
  expectReport("the region belongs to an operation");
  CHECK(mlirOperationIsNull(cast(context, 1, &body)));
  expectReport("already belongs to an operation");

  MlirOperation op = cast(context, 0, NULL);
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  mlirBlockInsertOwnedOperationAfter(bodyOf(first), firstIn(second), op);
  expectReport("the reference is not in this block");
  mlirRegionInsertOwnedBlockBefore(body, bodyOf(second), block);
  expectReport("the reference is not in this region");
  mlirBlockDestroy(block);

  mlirOperationSetOperands(op, 1, (MlirValue[]){mlirBlockGetArgument(bodyOf(first), 0)});
  mlirRegionTakeBody(body, otherBody);
  expectReport("still uses it");
  mlirOperationDestroy(op);
  CHECK(mlirOperationVerify(mlirModuleGetOperation(module)));

  // As in MLIR, null takes an inherent attribute away.
  mlirOperationSetInherentAttributeByName(first, S("sym_name"), mlirAttributeGetNull());
  CHECK(mlirAttributeIsNull(mlirOperationGetAttributeByName(first, S("sym_name"))));
  mlirModuleDestroy(module);
}

static void countRun(MlirOperation op, MlirExternalPass pass, void *runs) {
  (void)pass;
  *(int *)runs += isCalled(op, "func.func");
}

// MLIR's header promises this, and its library aborts.
static void aPassForOtherOperationsIsNested(MlirContext context, const char *anchor) {
  int runs = 0;
  MlirModule module = parseSample(context, 3);
  MlirPassManager manager = mlirPassManagerCreateOnOperation(context, S(anchor));
  mlirPassManagerAddOwnedPass(manager, mlirCreateExternalPass((MlirTypeID){0}, S("Count"), S(""), S(""), S("func.func"), 0,
                                                              NULL, (MlirExternalPassCallbacks){.run = countRun}, &runs));
  SUCCEEDS(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  CHECK(runs == 3);
  if (!strcmp(anchor, "any")) {
    SUCCEEDS(mlirPassManagerRunOnOp(manager, firstIn(mlirModuleGetOperation(module))));
    CHECK(runs == 4);
  }
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
}

static void aSetterForTheOtherKindOfAttributeIsReported(MlirContext context) {
  MlirOperation function = mlirOperationCreateParse(context, S("func.func private @f()"), S(""));
  MlirAttribute name = mlirStringAttrGet(context, S("g"));
  mlirOperationSetDiscardableAttributeByName(function, S("sym_name"), name);
  expectReport("'sym_name' is inherent in 'func.func'");
  mlirOperationSetInherentAttributeByName(function, S("my.name"), name);
  expectReport("'func.func' has no inherent attribute 'my.name'");
  CHECK(mlirOperationGetNumDiscardableAttributes(function) == 0);
  mlirOperationDestroy(function);
}

static void aNumberIsNeverTakenForAnother(MlirContext context) {
  CHECK(mlirAttributeIsNull(mlirIntegerAttrGet(mlirIntegerTypeSignedGet(context, 8), 200)));
  expectReport("200 does not fit in 'si8'");
  CHECK(mlirIntegerAttrGetValueUInt(mlirIntegerAttrGet(mlirIntegerTypeUnsignedGet(context, 64), -1)) == UINT64_MAX);
  CHECK(mlirIntegerAttrGetValueInt(mlirAttributeParseGet(context, S("18446744073709551617 : i128"))) == 0);
  expectReport("needs more than 64 bits");
  CHECK(mlirAttributeIsNull(mlirFloatAttrDoubleGet(context, mlirFloat4E2M1FNTypeGet(context), 100)));
  expectReport("does not fit in 'f4E2M1FN'");

  MlirType nibbles = mlirTypeParseGet(context, S("tensor<2xi4>"));
  CHECK(mlirDenseElementsAttrGetInt8Value(mlirDenseElementsAttrInt8Get(nibbles, 2, (int8_t[]){7, -8}), 1) == -8);
  CHECK(mlirAttributeIsNull(mlirDenseElementsAttrInt8Get(nibbles, 2, (int8_t[]){7, 16})));
  expectReport("16 does not fit in 'i4'");
  MlirType floats = mlirTypeParseGet(context, S("tensor<2xf32>"));
  CHECK(mlirAttributeIsNull(mlirDenseElementsAttrInt32SplatGet(floats, 1)));
  expectReport("elements of 'f32' are not i32");
  CHECK(mlirDenseElementsAttrGetInt32SplatValue(mlirDenseElementsAttrFloatSplatGet(floats, 1)) == 0);
  expectReport("elements of 'f32' are not i32");
}

int main(void) {
  MlirContext context = listenTo(lazyContext(false)), other = mlirContextCreate();
  MlirModule module = parseSample(context, 1);
  MlirOperation function = firstIn(mlirModuleGetOperation(module)), constant = firstIn(function);
  MlirType index = mlirIndexTypeGet(context);

  CHECK(mlirValueIsNull(mlirOperationGetOperand(constant, 0)));
  expectReport("mlirOperationGetOperand: position 0 is out of range: there are 0");
  CHECK(mlirValueIsNull(mlirOperationGetResult(constant, -1)));
  expectReport("position -1");
  CHECK(mlirIntegerTypeGetWidth(index) == 0);
  expectReport("mlirIntegerTypeGetWidth: expected an integer type, got index");
  CHECK(mlirTypeIsNull(mlirIntegerTypeGet(context, 1u << 30)));
  expectReport("limited to");
  CHECK(mlirTypeIsNull(mlirTupleTypeGet(context, 1, (MlirType[]){mlirIndexTypeGet(other)})));
  expectReport("another context");
  CHECK(mlirTypeIsNull(mlirTupleTypeGet(context, 2, NULL)));
  expectReport("is null");
  CHECK(mlirDialectIsNull(mlirContextGetOrLoadDialect(context, S("ari\xffh"))));
  expectReport("is not UTF-8");
  CHECK(mlirModuleIsNull(mlirModuleCreateParseFromFile(context, S("no such file"))));
  expectReport("cannot read 'no such file'");
  FILE *huge = fopen("huge.mlir", "w");
  CHECK(ftruncate(fileno(huge), (off_t)1 << 40) == 0 && fclose(huge) == 0);
  CHECK(mlirModuleIsNull(mlirModuleCreateParseFromFile(context, S("huge.mlir"))) && remove("huge.mlir") == 0);
  expectReport("larger than 4 GiB");
  mlirOperationPrint(constant, NULL, NULL);
  expectReport("the callback is null");

  mlirOperationDestroy(constant);
  expectReport("still uses it");
  mlirBlockAppendOwnedOperation(bodyOf(function), function);
  expectReport("into itself");
  mlirBlockAppendOwnedOperation(bodyOf(function), (MlirOperation){0});
  expectReport("the operation is null");
  CHECK(mlirOperationVerify(mlirModuleGetOperation(module)));

  // A failed creation uses up its state and its regions, as a successful one does.
  MlirOperationState state = mlirOperationStateGet(S("arith.constant"), mlirLocationUnknownGet(context));
  mlirOperationStateAddResults(&state, 1, (MlirType[]){{0}});
  mlirOperationStateAddOwnedRegions(&state, 1, (MlirRegion[]){mlirRegionCreate()});
  CHECK(mlirOperationIsNull(mlirOperationCreate(&state)));
  expectReport("mlirOperationCreate: the type is null");

  state = mlirOperationStateGet(S("arith.adi"), mlirLocationUnknownGet(context));
  MlirOperation unknown = mlirOperationCreate(&state);
  CHECK(!mlirOperationVerify(unknown));
  expectReport("did you mean 'arith.addi'");
  mlirOperationDestroy(unknown);

  // A pipeline that lost a part does not run as if it were whole.
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(manager, (MlirPass){0});
  expectReport("the pass is null");
  FAILS(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  expectReport("the pipeline is incomplete");
  mlirPassManagerDestroy(manager);

  // Functions that share a value are not handed to two threads.
  MlirModule two = parseSample(context, 2);
  MlirOperation first = firstIn(mlirModuleGetOperation(two));
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(firstIn(mlirOperationGetNextInBlock(first)), 0),
                                mlirOperationGetResult(firstIn(first), 0));
  mlirRegisterTransformsCSE();
  FAILS(runPipeline(two, "builtin.module(func.func(cse))"));
  expectReport("is not isolated");
  mlirModuleDestroy(two);

  MlirOperation nest = mlirModuleGetOperation(mlirModuleCreateEmpty(mlirLocationUnknownGet(context)));
  for (int depth = 0; depth < 300; depth++) {
    MlirModule outer = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(outer), nest);
    nest = mlirModuleGetOperation(outer);
  }
  CHECK(!mlirOperationVerify(nest));
  expectReport("nests regions deeper than the limit");
  mlirOperationPrint(nest, toText, &reported);
  expectReport("nests regions deeper than the limit");
  mlirOperationDestroy(nest);

  staleHandlesStayStale(context);
  whatAnOperationOwnsStaysWithIt(context);
  aPassForOtherOperationsIsNested(context, "builtin.module");
  aPassForOtherOperationsIsNested(context, "any");
  aSetterForTheOtherKindOfAttributeIsReported(context);
  aNumberIsNeverTakenForAnother(context);

  // With no context to take it, a diagnostic goes to standard error.
  mlirModuleDestroy(module);
  CHECK(mlirOperationGetNumResults(constant) == 0);
  CHECK(!reported.data);
  mlirContextDestroy(other);
  mlirContextDestroy(context);
}
