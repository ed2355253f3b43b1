// Dialects, extensions and passes that are defined in C, forks, and translation.
#include "expect.h"

static int released, applied;

static void release(void *count) { ++*(int *)count; }

static bool isNarrow(MlirAttribute type, void *limit) {
  MlirType held = mlirTypeAttrGetValue(type);
  return mlirTypeIsAInteger(held) && mlirIntegerTypeGetWidth(held) <= *(unsigned *)limit;
}

static MlirLogicalResult refuse(MlirOperation op, void *unused) {
  (void)op, (void)unused;
  return mlirLogicalResultFailure();
}

static MlirLogicalResult extend(DrStage stage, void *unused) {
  (void)unused;
  applied++;
  CHECK(drStageGetNumDialects(stage) == 1 && mlirStringRefEqual(drStageGetNamespace(stage, 0), S("bits")));
  drMemberSetVerifier(drStageDefine(stage, DrKindOperation, S("bits.late")), refuse, NULL);
  drMemberAttachInterface(drStageFind(stage, DrKindType, S("bits.box")), S("first"), "one");
  drMemberAttachInterface(drStageFind(stage, DrKindType, S("bits.box")), S("second"), "two");
  drStageLoadDialect(stage, S("memref"));
  return mlirLogicalResultSuccess();
}

static void mark(MlirOperation op, MlirExternalPass pass, void *name) {
  (void)pass;
  mlirOperationSetAttributeByName(op, S(name), mlirUnitAttrGet(mlirOperationGetContext(op)));
}

static DrBundle bits(void) {
  static unsigned limit = 8;
  DrBundle bundle = drBundleCreate(S("bits 1"), &released, release);
  drMemberAddDependency(drBundleDefine(bundle, DrKindDialect, S("bits")), S("func"));
  DrMember box = drBundleDefine(bundle, DrKindType, S("bits.box"));
  drMemberAddParameter(box, S("element"), drConstraintPredicate(box, isNarrow, &limit));
  DrMember mode = drBundleDefine(bundle, DrKindAttribute, S("bits.mode"));
  drMemberAddParameter(mode, S("name"), drConstraintBase(mode, S("#builtin.string")));

  DrMember make = drBundleDefine(bundle, DrKindOperation, S("bits.make"));
  DrConstraint either[] = {drConstraintIs(make, S("i1")), drConstraintIs(make, S("i8"))};
  DrConstraint element = drConstraintAnyOf(make, 2, either);
  drMemberAddOperand(make, S("parts"), element, DrVariadic);
  drMemberAddResult(make, S("box"), drConstraintParametric(make, S("!bits.box"), 1, &element), DrSingle);
  drMemberAddAttribute(make, S("mode"), drConstraintAny(make));
  drMemberAddRegion(make, S("body"));

  drBundleAddExtension(bundle, S("more"), 1, (MlirStringRef[]){S("bits")}, extend, NULL);
  drBundleAddPass(bundle, S("mark"), S("Leaves a mark"), S(""), mark, "bits.marked");
  drMemberAttachInterface(drBundleFind(bundle, DrKindDialect, S("func")), S("first"), "of func");
  return bundle;
}

static void aBundleIsOneUnit(void) {
  MlirDialectRegistry registry = standardRegistry();
  DrBundle bundle = bits();
  SUCCEEDS(drRegistryAddBundle(registry, bundle));
  MlirContext context = listenTo(mlirContextCreateWithRegistry(registry, true));
  SUCCEEDS(drContextAddBundle(context, bundle));
  drBundleDestroy(bundle);
  mlirDialectRegistryDestroy(registry);
  CHECK(mlirContextGetNumLoadedDialects(context) == 1 && applied == 0);

#define MAKE(type) S("\"bits.make\"() ({}) {mode = #bits.mode<\"fast\">} : () -> !bits.box<" type ">")
  MlirModule module = mlirModuleCreateParse(context, MAKE("i8"));
  CHECK(!mlirModuleIsNull(module) && applied == 1);
  CHECK(mlirContextGetNumLoadedDialects(context) == 5); // builtin, bits, func, memref and its arith
  CHECK(mlirModuleIsNull(mlirModuleCreateParse(context, MAKE("i4"))));
  expectReport("i4");
  CHECK(mlirModuleIsNull(mlirModuleCreateParse(context, S("\"bits.late\"() : () -> ()"))));
  expectReport("refused by its verifier from 'bits 1'");

  MlirOperation make = firstIn(mlirModuleGetOperation(module));
  MlirType box = mlirValueGetType(mlirOperationGetResult(make, 0));
  MlirAttribute element = mlirArrayAttrGetElement(drTypeGetParameters(box), 0);
  CHECK(mlirTypeEqual(box, drTypeGet(context, drTypeGetName(box), 1, &element)));
  MlirAttribute mode = mlirOperationGetAttributeByName(make, S("mode"));
  MlirAttribute name = mlirArrayAttrGetElement(drAttributeGetParameters(mode), 0);
  CHECK(mlirAttributeEqual(mode, drAttributeGet(context, drAttributeGetName(mode), 1, &name)));
  CHECK(!strcmp(drTypeGetInterface(box, S("first")), "one") && !strcmp(drTypeGetInterface(box, S("second")), "two"));
  CHECK(!drTypeGetInterface(box, S("third")) && !drAttributeGetInterface(mode, S("first")));
  CHECK(!strcmp(drDialectGetInterface(mlirContextGetOrLoadDialect(context, S("func")), S("first")), "of func"));
  SUCCEEDS(runPipeline(module, "builtin.module(mark)"));
  expectInModule(module, "bits.marked");
  mlirModuleDestroy(module);

  // A fork has what was loaded, runs nothing again, and outlives its parent.
  MlirContext fork = drContextFork(context);
  CHECK(!mlirTypeEqual(box, mlirTypeParseGet(fork, S("!bits.box<i8>"))));
  mlirContextDestroy(context);
  CHECK(mlirContextIsRegisteredOperation(fork, S("bits.late")) && applied == 1);
  mlirContextDestroy(fork);
  CHECK(released == 0); // Its pass stays registered.
}

static void aBundleThatFailsAddsNothing(void) {
  MlirContext context = listenTo(loadedContext(false));
  intptr_t registered = mlirContextGetNumRegisteredDialects(context);
  const char *complaints[] = {"two passes are called 'mark'", "namespace 'arith'", "is not an operation", "!no.such", "expected"};
  for (int mistake = 0; mistake < 5; mistake++) {
    DrBundle bundle = drBundleCreate(S("broken"), &released, release);
    DrMember dialect = drBundleDefine(bundle, DrKindDialect, S(mistake == 1 ? "arith" : "fresh"));
    drBundleAddPass(bundle, S("fresh"), S(""), S(""), mark, "fresh.marked");
    if (mistake == 0)
      drBundleAddPass(bundle, S("mark"), S(""), S(""), mark, "fresh.marked");
    if (mistake == 2)
      drMemberSetVerifier(dialect, refuse, NULL);
    if (mistake == 3)
      drConstraintBase(drBundleDefine(bundle, DrKindOperation, S("fresh.op")), S("!no.such"));
    if (mistake == 4)
      drBundleAddIRDL(bundle, S("irdl.dialect @"));
    FAILS(drContextAddBundle(context, bundle));
    expectReport(complaints[mistake]);
    drBundleDestroy(bundle);
    CHECK(released == mistake + 1 && mlirContextGetNumRegisteredDialects(context) == registered);
  }
  MlirModule module = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
  FAILS(runPipeline(module, "builtin.module(fresh)"));
  expectReport("does not refer to a registered pass");
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

static DrBundle shapes(const char *format) {
  DrBundle bundle = drBundleCreate(S("shapes 1"), NULL, NULL);
  drBundleAddIRDL(bundle, S("irdl.dialect @shapes { irdl.operation @one { %0 = irdl.is f32 irdl.results(value: %0) } }"));
  drMemberSetFormat(drBundleFind(bundle, DrKindOperation, S("shapes.one")), S("attr-dict"));
  DrMember scale = drBundleDefine(bundle, DrKindOperation, S("shapes.scale"));
  DrConstraint number = drConstraintAny(scale);
  drMemberAddOperand(scale, S("input"), number, DrSingle);
  drMemberAddResult(scale, S("output"), number, DrSingle);
  drMemberAddProperty(scale, S("mode"), drConstraintBase(scale, S("#builtin.string")), DrOptional);
  drMemberSetFormat(scale, S(format));
  return bundle;
}

static void anOperationHasAFormatPropertiesAndInferredResults(void) {
  MlirContext context = listenTo(lazyContext(false));
  DrBundle bundle = shapes("$inptu attr-dict");
  FAILS(drContextAddBundle(context, bundle));
  expectReport("did you mean 'input'?");
  drBundleDestroy(bundle);

  bundle = drBundleCreate(S("foreign"), NULL, NULL);
  drMemberSetFormat(drBundleFind(bundle, DrKindOperation, S("arith.addi")), S("attr-dict"));
  FAILS(drContextAddBundle(context, bundle));
  expectReport("'arith.addi' takes no format");
  drBundleDestroy(bundle);

  bundle = shapes("$input (`rounding` $mode^)? attr-dict `:` type($input)");
  SUCCEEDS(drContextAddBundle(context, bundle));
  drBundleDestroy(bundle);
  MlirModule module = mlirModuleCreateParse(context, S("%x = shapes.one  %y = shapes.scale %x rounding \"up\" : f32"));
  expectInModule(module, "%1 = shapes.scale %0 rounding \"up\" : f32");
  MlirOperation scale = mlirOperationGetNextInBlock(firstIn(mlirModuleGetOperation(module)));
  CHECK(mlirOperationHasInherentAttributeByName(scale, S("mode")));
  CHECK(mlirOperationGetNumDiscardableAttributes(scale) == 0);

  MlirOperationState state = mlirOperationStateGet(S("shapes.scale"), mlirLocationUnknownGet(context));
  mlirOperationStateAddOperands(&state, 1, (MlirValue[]){mlirOperationGetResult(scale, 0)});
  mlirOperationStateEnableResultTypeInference(&state);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), mlirOperationCreate(&state));
  expectInModule(module, "%2 = shapes.scale %1 : f32");
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

static void translationNeedsItsExtensions(void) {
  MlirContext context = listenTo(lazyContext(false));
  MlirModule module = mlirModuleCreateParse(context, S("func.func @same(%x: i32) -> i32 { return %x : i32 }"));
  FAILS(drTranslateToLLVMIR(mlirModuleGetOperation(module), toText, &reported));
  expectReport("never implemented");
  mlirRegisterAllLLVMTranslations(context);
  SUCCEEDS(drTranslateToLLVMIR(mlirModuleGetOperation(module), toText, &reported));
  expectReport("define i32 @same(i32");
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

int main(void) {
  aBundleIsOneUnit();
  aBundleThatFailsAddsNothing();
  anOperationHasAFormatPropertiesAndInferredResults();
  translationNeedsItsExtensions();
}
