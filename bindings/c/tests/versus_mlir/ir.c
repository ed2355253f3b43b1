// Building, reading, editing, walking and printing IR.
#include "../support.h"

static MlirContext context;
static MlirLocation here;
static MlirType i32;

static MlirOperation create(const char *name, intptr_t operandCount, const MlirValue *operands, intptr_t resultCount) {
  MlirOperationState state = mlirOperationStateGet(S(name), here);
  for (intptr_t i = 0; i < operandCount; i++)
    mlirOperationStateAddOperands(&state, 1, operands + i);
  mlirOperationStateAddResults(&state, resultCount, (MlirType[]){i32, i32});
  return mlirOperationCreate(&state);
}

static MlirValue resultOf(MlirOperation op) { return mlirOperationGetResult(op, 0); }

// Each piece is made before its owner, and its handle is used after it has been given away.
static void handlesSurviveMovesIntoOwners(void) {
  MlirRegion region = mlirRegionCreate();
  MlirBlock entry = mlirBlockCreate(1, &i32, &here), tail = mlirBlockCreate(0, NULL, NULL);
  MlirValue argument = mlirBlockGetArgument(entry, 0), passed = mlirBlockAddArgument(tail, i32, here);
  SHOW(entry), SHOW(argument);

  MlirOperationState state = mlirOperationStateGet(S("arith.constant"), here);
  mlirOperationStateAddAttributes(&state, 2, (MlirNamedAttribute[]){named("value", mlirIntegerAttrGet(i32, 7)),
                                                                    named("my.mark", mlirUnitAttrGet(context))});
  mlirOperationStateAddResults(&state, 1, &i32);
  MlirOperation constant = mlirOperationCreate(&state);
  SHOW(constant), SHOW(mlirOperationGetBlock(constant)), SHOW(mlirOperationGetParentOperation(constant));
  MlirOperation add = create("arith.addi", 2, (MlirValue[]){argument, resultOf(constant)}, 1);
  state = mlirOperationStateGet(S("cf.br"), here);
  mlirOperationStateAddOperands(&state, 1, (MlirValue[]){resultOf(add)});
  mlirOperationStateAddSuccessors(&state, 1, &tail);
  MlirOperation branch = mlirOperationCreate(&state);

  mlirBlockAppendOwnedOperation(entry, branch);
  mlirBlockInsertOwnedOperation(entry, 0, constant);
  mlirBlockInsertOwnedOperation(entry, 1, add);
  mlirBlockInsertOwnedOperation(tail, 0, create("func.return", 1, &passed, 0));
  mlirRegionAppendOwnedBlock(region, tail);
  mlirRegionInsertOwnedBlockBefore(region, tail, entry);

  state = mlirOperationStateGet(S("func.func"), here);
  MlirAttribute type = mlirTypeAttrGet(mlirFunctionTypeGet(context, 1, &i32, 1, &i32));
  mlirOperationStateAddAttributes(&state, 2, (MlirNamedAttribute[]){named("sym_name", mlirStringAttrGet(context, S("f"))),
                                                                    named("function_type", type)});
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  MlirOperation function = mlirOperationCreate(&state);
  MlirModule module = mlirModuleCreateEmpty(here);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), function);

  SHOW(module), SHOW(function), SHOW(add), SHOW(tail), SHOW(resultOf(add)), SHOW(passed);
  SHOW(mlirOperationVerify(mlirModuleGetOperation(module)));
  region = mlirOperationGetRegion(function, 0); // Creating an operation uses up the handles of its regions.
  CHECK(mlirRegionEqual(region, mlirBlockGetParentRegion(tail)));
  CHECK(mlirBlockEqual(entry, bodyOf(function)) && mlirBlockEqual(tail, mlirBlockGetNextInRegion(entry)));
  CHECK(mlirBlockEqual(tail, mlirOperationGetSuccessor(branch, 0)) && mlirBlockEqual(tail, mlirBlockGetSuccessor(entry, 0)));
  CHECK(mlirBlockEqual(entry, mlirBlockGetPredecessor(tail, 0)) && mlirBlockEqual(entry, mlirBlockArgumentGetOwner(argument)));
  CHECK(mlirOperationEqual(add, mlirOperationGetNextInBlock(constant)) && mlirOperationEqual(branch, mlirBlockGetTerminator(entry)));
  CHECK(mlirOperationEqual(function, mlirOperationGetParentOperation(add)) && mlirOperationEqual(function, mlirBlockGetParentOperation(tail)));
  CHECK(mlirValueEqual(argument, mlirOperationGetOperand(add, 0)) && mlirOperationEqual(constant, mlirOpResultGetOwner(mlirOperationGetOperand(add, 1))));
  CHECK(mlirModuleEqual(module, mlirModuleFromOperation(mlirOperationGetParentOperation(function))));
  CHECK(mlirModuleIsNull(mlirModuleFromOperation(function)) && mlirRegionIsNull(mlirRegionGetNextInOperation(region)));
  CHECK(mlirContextEqual(context, mlirModuleGetContext(module)) && mlirContextEqual(context, mlirOperationGetContext(add)));
  CHECK(mlirIdentifierEqual(mlirOperationGetName(add), mlirIdentifierGet(context, S("arith.addi"))));

  // The function outlives its module, and joins a parsed one.
  mlirOperationRemoveFromParent(function);
  mlirModuleDestroy(module);
  module = mlirModuleCreateParse(context, S("func.func private @f()"));
  MlirSymbolTable table = mlirSymbolTableCreate(mlirModuleGetOperation(module));
  SHOW(mlirSymbolTableInsert(table, function));
  mlirSymbolTableErase(table, mlirSymbolTableLookup(table, S("f")));
  SHOW(mlirSymbolTableLookup(table, S("f")));
  mlirSymbolTableDestroy(table);
  mlirOperationSetOperand(add, 0, resultOf(constant));
  MlirOperation copy = mlirOperationClone(function);
  SHOW(module);
  mlirModuleDestroy(module);
  SHOW(copy);
  mlirOperationDestroy(copy);
}

static MlirWalkResult describe(MlirOperation op, void *unused) {
  (void)unused;
  showIdentifier(mlirOperationGetName(op));
  printf(" %d %d %d %d ", (int)mlirOperationGetNumOperands(op), (int)mlirOperationGetNumResults(op),
         (int)mlirOperationGetNumRegions(op), (int)mlirOperationGetNumSuccessors(op));
  showLocation(mlirOperationGetLocation(op));
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++)
    printf(", "), showNamed(mlirOperationGetAttribute(op, i));
  puts("");
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    for (MlirOpOperand use = mlirValueGetFirstUse(result); !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use)) {
      CHECK(mlirValueEqual(result, mlirOpOperandGetValue(use)));
      printf("  operand %u of ", mlirOpOperandGetOperandNumber(use));
      showIdentifier(mlirOperationGetName(mlirOpOperandGetOwner(use))), puts("");
    }
  }
  return MlirWalkResultAdvance;
}

static MlirWalkResult skipLoopsAndStopAtCalls(MlirOperation op, void *unused) {
  (void)unused;
  showIdentifier(mlirOperationGetName(op)), printf(" ");
  return isCalled(op, "scf.for") ? MlirWalkResultSkip : isCalled(op, "func.call") ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

static MlirWalkResult destroyCalled(MlirOperation op, void *name) {
  if (!isCalled(op, name))
    return MlirWalkResultAdvance;
  mlirOperationDestroy(op);
  return MlirWalkResultSkip;
}

static void walksMayDestroyWhatTheyVisit(void) {
  MlirModule module = parseSample(context, 2);
  MlirOperation root = mlirModuleGetOperation(module);
  mlirOperationWalk(firstIn(root), describe, NULL, MlirWalkPreOrder);
  mlirOperationWalk(root, skipLoopsAndStopAtCalls, NULL, MlirWalkPreOrder), puts("");
  mlirOperationWalk(root, skipLoopsAndStopAtCalls, NULL, MlirWalkPostOrder), puts("");
  mlirOperationWalk(root, destroyCalled, "memref.store", MlirWalkPostOrder);
  SHOW(module);
  mlirOperationWalk(firstIn(root), destroyCalled, "func.func", MlirWalkPostOrder);
  mlirOperationWalk(root, destroyCalled, "func.func", MlirWalkPreOrder);
  SHOW(module);
  mlirModuleDestroy(module);
}

static void aStateNamesValuesAndFlagsElide(void) {
  MlirModule module = mlirModuleCreateParse(context, S(
      "func.func @f(%x: i8 loc(\"x\")) attributes {a = dense<[1, 2]> : tensor<2xi8>, b = dense_resource<r> : tensor<1xi8>} {\n"
      "  %y = arith.addi %x, %x : i8 loc(callsite(\"y\" at \"f.c\":1:2))\n"
      "  %z = arith.addi %y, %x : i8 return }\n"
      "{-# dialect_resources: {builtin: {r: \"0x0100000007\"}}, external_resources: {} #-}"));
  MlirOperation root = mlirModuleGetOperation(module), function = firstIn(root), sum = firstIn(function);
  MlirValue value = mlirOperationGetResult(sum, 0);
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  for (int round = 0; round < 2; round++) {
    MlirAsmState states[] = {mlirAsmStateCreateForOperation(function, flags), mlirAsmStateCreateForValue(value, flags)};
    for (int i = 0; i < 2; i++) {
      mlirValuePrintAsOperand(value, states[i], toStdout, NULL), puts("");
      mlirOperationPrintWithState(mlirOperationGetNextInBlock(sum), states[i], toStdout, NULL), puts("");
      mlirAsmStateDestroy(states[i]);
    }
    mlirOperationPrintWithFlags(root, flags, toStdout, NULL), puts("<end>");
    mlirOpPrintingFlagsPrintNameLocAsPrefix(flags);
    mlirOpPrintingFlagsElideLargeElementsAttrs(flags, 1);
    mlirOpPrintingFlagsElideLargeResourceString(flags, 14);
  }
  mlirOpPrintingFlagsUseLocalScope(flags), mlirOpPrintingFlagsEnableDebugInfo(flags, true, true);
  mlirOperationPrintWithFlags(sum, flags, toStdout, NULL), puts("<end>");
  mlirOpPrintingFlagsDestroy(flags);
  mlirModuleDestroy(module);
}

static void flagsChooseTheForm(void) {
  MlirOperation op = mlirOperationCreateParse(
      context, S("func.func @f(%m: memref<4xf32, affine_map<(i) -> (i + 1)>>) {\n  return\n}"), S("f.mlir"));
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  void (*setters[])(MlirOpPrintingFlags) = {mlirOpPrintingFlagsAssumeVerified, mlirOpPrintingFlagsPrintGenericOpForm,
                                            mlirOpPrintingFlagsUseLocalScope, mlirOpPrintingFlagsSkipRegions};
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  for (int i = 0; i < 4; i++) {
    setters[i](flags);
    mlirOperationPrintWithFlags(op, flags, toStdout, NULL), puts("<end>");
  }
  mlirOpPrintingFlagsDestroy(flags);
  mlirOperationDump(op);
  mlirOperationDump(firstIn(op));
  mlirValueDump(mlirBlockGetArgument(bodyOf(op), 0));

  // What does not verify prints in the generic form.
  MlirDiagnosticHandlerID handler = mlirContextAttachDiagnosticHandler(context, showDiagnostic, "verify", NULL);
  mlirBlockEraseArgument(bodyOf(op), 0);
  SHOW(mlirOperationVerify(op)), SHOW(op);
  mlirContextDetachDiagnosticHandler(context, handler);
  mlirOperationDestroy(op);
}

static void editsShowInTheText(void) {
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirOperationState state = mlirOperationStateGet(S("my.two"), here);
  MlirRegion regions[] = {mlirRegionCreate(), mlirRegionCreate()};
  mlirOperationStateAddOwnedRegions(&state, 2, regions);
  MlirOperation holder = mlirOperationCreate(&state);
  regions[0] = mlirOperationGetFirstRegion(holder), regions[1] = mlirRegionGetNextInOperation(regions[0]);
  MlirBlock block = mlirBlockCreate(0, NULL, NULL), spare = mlirBlockCreate(0, NULL, NULL);
  mlirRegionInsertOwnedBlock(regions[0], 0, block);
  mlirRegionInsertOwnedBlockAfter(regions[0], block, spare);
  MlirValue late = mlirBlockAddArgument(block, i32, here), early = mlirBlockInsertArgument(block, 0, i32, here);
  MlirOperation a = create("my.a", 1, &late, 2), b = create("my.b", 2, (MlirValue[]){late, late}, 1);
  MlirOperation c = create("arith.addi", 2, (MlirValue[]){resultOf(a), resultOf(b)}, 1);
  mlirBlockInsertOwnedOperationAfter(block, (MlirOperation){0}, b);
  mlirBlockInsertOwnedOperationBefore(block, b, a);
  mlirBlockInsertOwnedOperationBefore(block, (MlirOperation){0}, c);
  SHOW(holder), SHOW(mlirBlockArgumentGetArgNumber(late)), SHOW(mlirBlockGetNumArguments(block));
  SHOW(mlirOpResultGetResultNumber(mlirOperationGetResult(a, 1)));
  SHOW(mlirValueIsAOpResult(late) * 10 + mlirValueIsABlockArgument(late));

  mlirOperationMoveAfter(a, b);
  SHOW(mlirOperationIsBeforeInBlock(a, b));
  mlirOperationMoveBefore(a, b);
  SHOW(mlirOperationIsBeforeInBlock(a, b));
  mlirValueReplaceAllUsesExcept(late, early, 1, &a);
  mlirValueReplaceAllUsesOfWith(resultOf(a), mlirOperationGetResult(a, 1));
  mlirOperationReplaceUsesOfWith(c, resultOf(b), late);
  mlirOperationSetOperands(a, 2, (MlirValue[]){early, late});
  mlirValueSetType(resultOf(b), mlirIndexTypeGet(context));
  SHOW(mlirValueGetType(resultOf(b)));
  mlirBlockDetach(spare);
  mlirBlockDestroy(spare);
  mlirRegionTakeBody(regions[1], regions[0]);

  MlirAttribute wraps = mlirAttributeParseGet(context, S("#arith.overflow<nsw>"));
  mlirOperationSetAttributeByName(c, S("overflowFlags"), wraps);
  mlirOperationSetAttributeByName(c, S("z.note"), wraps);
  mlirOperationSetDiscardableAttributeByName(c, S("a.note"), mlirUnitAttrGet(context));
  SHOW(holder), SHOW(mlirOperationGetNumAttributes(c)), SHOW(mlirOperationGetNumDiscardableAttributes(c));
  SHOW(mlirOperationGetAttribute(c, 1)), SHOW(mlirOperationGetDiscardableAttribute(c, 1));
  SHOW(mlirOperationHasInherentAttributeByName(c, S("overflowFlags")));
  SHOW(mlirOperationGetInherentAttributeByName(c, S("overflowFlags")));
  SHOW(mlirOperationGetDiscardableAttributeByName(c, S("overflowFlags")));
  SHOW(mlirOperationRemoveAttributeByName(c, S("z.note"))), SHOW(mlirOperationRemoveAttributeByName(c, S("z.note")));
  SHOW(mlirOperationRemoveDiscardableAttributeByName(c, S("a.note")));
  SHOW(mlirOperationGetAttributeByName(c, S("a.note")));
  mlirOperationDestroy(holder);

  MlirRegion unused = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(unused, block = mlirBlockCreate(0, NULL, NULL));
  mlirBlockAppendOwnedOperation(block, create("my.a", 0, NULL, 0));
  mlirRegionDestroy(unused);
}

static MlirOperation infer(const char *name, intptr_t operandCount, MlirValue operand, MlirNamedAttribute attribute) {
  MlirOperationState state = mlirOperationStateGet(S(name), here);
  mlirOperationStateAddOperands(&state, operandCount, (MlirValue[]){operand, operand});
  mlirOperationStateAddAttributes(&state, 1, &attribute);
  mlirOperationStateEnableResultTypeInference(&state);
  return mlirOperationCreate(&state);
}

static MlirLogicalResult noteError(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  SHOW(mlirDiagnosticGetLocation(diagnostic));
  return mlirLogicalResultSuccess();
}

static void resultTypesAreInferred(void) {
  MlirNamedAttribute mark = named("my.mark", mlirUnitAttrGet(context));
  MlirModule module = mlirModuleCreateEmpty(here);
  MlirBlock body = mlirModuleGetBody(module);
  MlirAttribute ones = mlirAttributeParseGet(context, S("dense<1> : vector<2xi8>"));
  MlirOperation constant = infer("arith.constant", 0, (MlirValue){0}, named("value", ones));
  MlirNamedAttribute less = named("predicate", mlirAttributeParseGet(context, S("2")));
  mlirBlockAppendOwnedOperation(body, constant);
  mlirBlockAppendOwnedOperation(body, infer("arith.muli", 2, resultOf(constant), mark));
  mlirBlockAppendOwnedOperation(body, infer("arith.cmpi", 2, resultOf(constant), less));
  mlirContextAttachDiagnosticHandler(context, noteError, NULL, NULL);
  SHOW(infer("arith.extsi", 1, resultOf(constant), mark));
  SHOW(module);
  mlirModuleDestroy(module);
}

int main(void) {
  context = loadedContext(false);
  here = mlirLocationFileLineColGet(context, S("ir.c"), 1, 1);
  i32 = mlirIntegerTypeGet(context, 32);
  handlesSurviveMovesIntoOwners();
  walksMayDestroyWhatTheyVisit();
  flagsChooseTheForm();
  aStateNamesValuesAndFlagsElide();
  editsShowInTheText();
  resultTypesAreInferred();
  mlirContextDestroy(context);
}
