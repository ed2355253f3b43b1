// A plugin with a dialect, an extension and a pass. It links against nothing:
//
//   cc -shared -fPIC -I bindings/c/include bindings/c/examples/toy_plugin.c -o libtoy.so
//   dialect-opt --load-dialect-plugin=libtoy.so --canonicalize --toy-cost input.mlir

#include <dialect_registry.h>

static const DrHost *host;

// The interface "toy.cost". Any library that knows this name and layout can provide it or ask for it.
typedef struct {
  int64_t cycles;
} Cost;

static const Cost cheap = {1}, dear = {20};

static const char irdl[] =
    "irdl.dialect @toy {\n"
    "  irdl.operation @constant {\n"
    "    %type = irdl.base \"!builtin.integer\"\n"
    "    %value = irdl.base \"#builtin.integer\"\n"
    "    irdl.attributes {\"value\" = %value}\n"
    "    irdl.results(result: %type)\n"
    "  }\n"
    "}\n";

static MlirLogicalResult verifyConstant(MlirOperation op, void *userData) {
  (void)userData;
  MlirAttribute value = host->mlirOperationGetAttributeByName(op, DR_STRING("value"));
  MlirType type = host->mlirValueGetType(host->mlirOperationGetResult(op, 0));
  if (host->mlirTypeEqual(host->mlirAttributeGetType(value), type))
    return mlirLogicalResultSuccess();
  host->mlirEmitError(host->mlirOperationGetLocation(op), "the value of a constant must have the type of its result");
  return mlirLogicalResultFailure();
}

static bool foldConstant(MlirOperation op, const MlirAttribute *operands, DrFolded *results, void *userData) {
  (void)operands, (void)userData;
  results[0].constant = host->mlirOperationGetAttributeByName(op, DR_STRING("value"));
  return true;
}

static bool isInteger(MlirAttribute attribute) {
  return !mlirAttributeIsNull(attribute) && host->mlirAttributeIsAInteger(attribute);
}

static bool foldAdd(MlirOperation op, const MlirAttribute *operands, DrFolded *results, void *userData) {
  (void)userData;
  if (!isInteger(operands[1]) || host->mlirIntegerTypeGetWidth(host->mlirAttributeGetType(operands[1])) > 64)
    return false;
  uint64_t right = host->mlirIntegerAttrGetValueUInt(operands[1]);
  if (right == 0) {
    results[0].value = host->mlirOperationGetOperand(op, 0);
    return true;
  }
  if (!isInteger(operands[0]))
    return false;
  uint64_t sum = host->mlirIntegerAttrGetValueUInt(operands[0]) + right;
  results[0].constant = host->mlirIntegerAttrGet(host->mlirAttributeGetType(operands[0]), (int64_t)sum);
  return true;
}

static MlirOperation materialize(MlirAttribute value, MlirType type, MlirLocation location, void *userData) {
  (void)userData;
  MlirIdentifier name = host->mlirIdentifierGet(host->mlirTypeGetContext(type), DR_STRING("value"));
  MlirNamedAttribute named = {name, value};
  MlirOperationState state = host->mlirOperationStateGet(DR_STRING("toy.constant"), location);
  host->mlirOperationStateAddAttributes(&state, 1, &named);
  host->mlirOperationStateAddResults(&state, 1, &type);
  return host->mlirOperationCreate(&state);
}

// Runs in each context that loads arith.
static MlirLogicalResult priceArith(DrStage stage, void *userData) {
  (void)userData;
  DrMember divide = host->drStageFind(stage, DrKindOperation, DR_STRING("arith.divsi"));
  host->drMemberAttachInterface(divide, DR_STRING("toy.cost"), &dear);
  return mlirLogicalResultSuccess();
}

static MlirWalkResult addCost(MlirOperation op, void *total) {
  const Cost *cost = host->drOperationGetInterface(op, DR_STRING("toy.cost"));
  *(int64_t *)total += cost ? cost->cycles : 0;
  return MlirWalkResultAdvance;
}

// Runs on many functions at once, so all of its state is local.
static void writeCost(MlirOperation function, MlirExternalPass pass, void *userData) {
  (void)pass, (void)userData;
  int64_t total = 0;
  host->mlirOperationWalk(function, addCost, &total, MlirWalkPostOrder);
  MlirType i64 = host->mlirIntegerTypeGet(host->mlirOperationGetContext(function), 64);
  host->mlirOperationSetAttributeByName(function, DR_STRING("toy.cost"), host->mlirIntegerAttrGet(i64, total));
}

static MlirLogicalResult describe(const DrHost *functions, DrBundle bundle) {
  host = functions;

  // A dialect in IRDL text, with callbacks added afterwards.
  host->drBundleAddIRDL(bundle, mlirStringRefCreate(irdl, sizeof irdl - 1));
  host->drMemberSetMaterializer(host->drBundleFind(bundle, DrKindDialect, DR_STRING("toy")), materialize, NULL);
  DrMember constant = host->drBundleFind(bundle, DrKindOperation, DR_STRING("toy.constant"));
  host->drMemberAddTrait(constant, DrTraitPure);
  host->drMemberAddTrait(constant, DrTraitConstantLike);
  host->drMemberSetVerifier(constant, verifyConstant, NULL);
  host->drMemberSetFolder(constant, foldConstant, NULL);

  // One more operation, from the builder. Its three values share a constraint, and so a type.
  DrMember add = host->drBundleDefine(bundle, DrKindOperation, DR_STRING("toy.add"));
  DrConstraint integer = host->drConstraintBase(add, DR_STRING("!builtin.integer"));
  host->drMemberAddOperand(add, DR_STRING("lhs"), integer, DrSingle);
  host->drMemberAddOperand(add, DR_STRING("rhs"), integer, DrSingle);
  host->drMemberAddResult(add, DR_STRING("sum"), integer, DrSingle);
  host->drMemberAddTrait(add, DrTraitPure);
  host->drMemberAddTrait(add, DrTraitCommutative);
  host->drMemberSetFolder(add, foldAdd, NULL);
  host->drMemberAttachInterface(add, DR_STRING("toy.cost"), &cheap);

  MlirStringRef arith = DR_STRING("arith");
  host->drBundleAddExtension(bundle, DR_STRING("arith costs"), 1, &arith, priceArith, NULL);
  host->drBundleAddPass(bundle, DR_STRING("toy-cost"), DR_STRING("Write down what each function costs"),
                        DR_STRING("func.func"), writeCost, NULL);
  return mlirLogicalResultSuccess();
}

DR_DEFINE_PLUGIN("toy example 1", describe);
