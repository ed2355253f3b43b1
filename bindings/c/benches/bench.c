// Short calls and small inputs, for both libraries.
// Each line of its output is a row and its best time in nanoseconds, and for a walk its floor.
#include "common.h"
#include "plain.h"

enum { FUNCTIONS = 2000, CHAIN = 100 };

static MlirContext context;
static MlirDialectRegistry registry;
static MlirModule large, small;
static MlirOperation plain;
static Text largeText, smallText;
static volatile size_t sink;

// Nanoseconds that a row has spent outside what it measures.
static double excluded;

static void destroyUntimed(MlirModule module) {
  CHECK(!mlirModuleIsNull(module));
  double start = now();
  mlirModuleDestroy(module);
  excluded += now() - start;
}

// Each row returns how many things it did.

static long createContext(void) {
  for (int i = 0; i < 20; i++)
    mlirContextDestroy(mlirContextCreate());
  return 20;
}

static long createAndLoad(void) {
  MlirContext fresh = mlirContextCreateWithRegistry(registry, false);
  mlirContextLoadAllAvailableDialects(fresh);
  mlirContextDestroy(fresh);
  return 1;
}

static long getOrLoad(void) {
  MlirStringRef names[] = {S("arith"), S("memref"), S("scf"), S("func")};
  size_t found = 0;
  for (int i = 0; i < 100000; i++)
    found += !mlirDialectIsNull(mlirContextGetOrLoadDialect(context, names[i & 3]));
  CHECK(found == 100000);
  return found;
}

static long isRegistered(void) {
  MlirStringRef names[] = {S("arith.addi"), S("memref.reinterpret_cast"), S("scf.for"), S("func.nothing")};
  size_t found = 0;
  for (int i = 0; i < 100000; i++)
    found += mlirContextIsRegisteredOperation(context, names[i & 3]);
  CHECK(found == 75000);
  return 100000;
}

// Functions of `length` operations from the bottom up: constants, and arithmetic on them.
static MlirModule buildModule(int functions, int length) {
  MlirLocation location = mlirLocationUnknownGet(context);
  MlirType i32 = mlirIntegerTypeGet(context, 32);
  MlirIdentifier value = mlirIdentifierGet(context, S("value"));
  MlirNamedAttribute header[] = {named("function_type", mlirTypeAttrGet(mlirFunctionTypeGet(context, 1, &i32, 1, &i32))),
                                 named("sym_name", mlirUnitAttrGet(context))};
  MlirStringRef constant = S("arith.constant"), arithmetic[] = {S("arith.addi"), S("arith.muli"), S("arith.xori")};
  MlirModule module = mlirModuleCreateEmpty(location);
  for (int f = 0; f < functions; f++) {
    MlirBlock block = mlirBlockCreate(1, &i32, &location);
    MlirValue operands[] = {mlirBlockGetArgument(block, 0), {0}};
    for (int i = 0; i < length; i++) {
      MlirOperationState state = mlirOperationStateGet(i % 4 ? arithmetic[i % 4 - 1] : constant, location);
      if (i % 4) {
        mlirOperationStateAddOperands(&state, 2, operands);
      } else {
        MlirNamedAttribute number = {value, mlirIntegerAttrGet(i32, (f + i) % 256)};
        mlirOperationStateAddAttributes(&state, 1, &number);
      }
      operands[i % 4 == 0] = append(block, &state, i32);
    }
    MlirOperationState state = mlirOperationStateGet(S("func.return"), location);
    mlirOperationStateAddOperands(&state, 1, operands);
    mlirBlockAppendOwnedOperation(block, mlirOperationCreate(&state));

    char name[16];
    header[1].attribute = mlirStringAttrGet(context, mlirStringRefCreate(name, sprintf(name, "f%d", f)));
    MlirRegion region = mlirRegionCreate();
    mlirRegionAppendOwnedBlock(region, block);
    state = mlirOperationStateGet(S("func.func"), location);
    mlirOperationStateAddAttributes(&state, 2, header);
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), mlirOperationCreate(&state));
  }
  return module;
}

static long buildLarge(void) { return destroyUntimed(buildModule(FUNCTIONS / 4, CHAIN)), FUNCTIONS / 4 * (CHAIN + 2); }
static long buildSmall(void) { return destroyUntimed(buildModule(10, 8)), 100; }
static long buildAndDestroy(void) { return mlirModuleDestroy(buildModule(FUNCTIONS / 4, CHAIN)), FUNCTIONS / 4 * (CHAIN + 2); }

static long parse(Text text) {
  destroyUntimed(mlirModuleCreateParse(context, mlirStringRefCreate(text.data, text.length)));
  return 1;
}

static long parseLarge(void) { return parse(largeText); }
static long parseSmall(void) { return parse(smallText); }

static long print(MlirModule module) {
  size_t length = 0;
  mlirOperationPrint(mlirModuleGetOperation(module), measureText, &length);
  return sink = length, 1;
}

static long printLarge(void) { return print(large); }
static long printSmall(void) { return print(small); }

static MlirWalkResult nameResults(MlirOperation op, void *state) {
  size_t length = 0;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    mlirValuePrintAsOperand(mlirOperationGetResult(op, i), *(MlirAsmState *)state, measureText, &length);
  return sink = length, MlirWalkResultAdvance;
}

// Makes one state for the module, and with it names each result or prints each function.
static long useState(MlirModule module, bool printsFunctions) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  MlirAsmState state = mlirAsmStateCreateForOperation(mlirModuleGetOperation(module), flags);
  size_t length = 0;
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module)); !mlirOperationIsNull(op);
       op = mlirOperationGetNextInBlock(op)) {
    if (printsFunctions)
      mlirOperationPrintWithState(op, state, measureText, &length);
    else
      mlirOperationWalk(op, nameResults, &state, MlirWalkPreOrder);
  }
  mlirAsmStateDestroy(state);
  mlirOpPrintingFlagsDestroy(flags);
  return sink = length, 1;
}

static long nameLarge(void) { return useState(large, false); }
static long nameSmall(void) { return useState(small, false); }
static long printEachLarge(void) { return useState(large, true); }
static long printEachSmall(void) { return useState(small, true); }

// What the walks read of `op` and all that it holds, in plain structs.
static PlainOperation *plainCopy(MlirOperation op) {
  intptr_t operands = mlirOperationGetNumOperands(op), regions = mlirOperationGetNumRegions(op);
  static PlainType types[] = {{false}, {true}};
  static PlainValue values[] = {{&types[0]}, {&types[1]}};
  static MlirStringRef name = {"name", 4};
  PlainOperation *copy = calloc(1, sizeof *copy + operands * sizeof *copy->operands);
  *copy = (PlainOperation){NULL, &name, regions, regions ? calloc(regions, sizeof(PlainRegion)) : NULL, operands};
  for (intptr_t i = 0; i < operands; i++)
    copy->operands[i] = &values[mlirTypeIsAIndex(mlirValueGetType(mlirOperationGetOperand(op, i)))];
  for (intptr_t i = 0; i < regions; i++) {
    PlainBlock **nextBlock = &copy->regions[i].first;
    for (MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); !mlirBlockIsNull(block);
         block = mlirBlockGetNextInRegion(block), nextBlock = &(*nextBlock)->next) {
      PlainOperation **next = &(*nextBlock = calloc(1, sizeof(PlainBlock)))->first;
      for (MlirOperation inner = mlirBlockGetFirstOperation(block); !mlirOperationIsNull(inner);
           inner = mlirOperationGetNextInBlock(inner), next = &(*next)->next)
        *next = plainCopy(inner);
    }
  }
  return copy;
}

#define API(name) mlir##name
#include "walks.h"
#undef API
#define API(name) plain##name
#include "walks.h"

static long walk(void) { return mlirCountByCallback(mlirModuleGetOperation(large)); }
static long iterate(void) { return mlirDescend(mlirModuleGetOperation(large), false); }
static long inspect(void) { return mlirDescend(mlirModuleGetOperation(large), true); }
static long walkPlain(void) { return plainCountByCallback(plain); }
static long iteratePlain(void) { return plainDescend(plain, false); }
static long inspectPlain(void) { return plainDescend(plain, true); }

static double best(long (*run)(void)) {
  double least = 1e18, end = now() + 1.5e8;
  for (int runs = 0; runs < 3 || now() < end; runs++) {
    double start = (excluded = 0, now());
    long count = run();
    double each = (now() - start - excluded) / count;
    least = each < least ? each : least;
  }
  return least;
}

static void row(const char *name, long (*run)(void), const char *filter) {
  if (strstr(name, filter))
    printf("%s\t%.2f\n", name, best(run));
}

static void rowWithFloor(const char *name, long (*run)(void), long (*floor)(void), const char *filter) {
  CHECK(run() == floor());
  if (strstr(name, filter))
    printf("%s\t%.2f\t%.2f\n", name, best(run), best(floor));
}

// The argument keeps the rows whose name contains it.
int main(int argc, char **argv) {
  const char *filter = argc > 1 ? argv[1] : "";
  registry = standardRegistry();
  context = loadedContext(true);
  largeText = sampleModule(FUNCTIONS), smallText = sampleModule(1);
  large = parseSample(context, FUNCTIONS), small = parseSample(context, 1);
  plain.ptr = plainCopy(mlirModuleGetOperation(large));
  MlirModule built = buildModule(2, CHAIN);
  CHECK(mlirOperationVerify(mlirModuleGetOperation(built)));
  mlirModuleDestroy(built);

  row("create a context", createContext, filter);
  row("create a context and load 5 dialects", createAndLoad, filter);
  row("get or load by name", getOrLoad, filter);
  row("is registered", isRegistered, filter);
  row("build, per operation of 100", buildSmall, filter);
  row("build, per operation of 51,000", buildLarge, filter);
  row("build and destroy, per operation", buildAndDestroy, filter);
  row("parse 1 function", parseSmall, filter);
  row("parse 2,000 functions", parseLarge, filter);
  row("print 1 function", printSmall, filter);
  row("print 2,000 functions", printLarge, filter);
  row("name the results of 1 function", nameSmall, filter);
  row("name the results of 2,000 functions", nameLarge, filter);
  row("print 1 function with a state", printEachSmall, filter);
  row("print each of 2,000 functions with a state", printEachLarge, filter);
  rowWithFloor("walk with a callback, per operation", walk, walkPlain, filter);
  rowWithFloor("walk by links, per operation", iterate, iteratePlain, filter);
  rowWithFloor("walk and read names and types, per operation", inspect, inspectPlain, filter);
  mlirContextEnableMultithreading(context, false);
  row("build, threading off, per operation", buildLarge, filter);
  row("parse 2,000 functions, threading off", parseLarge, filter);
  row("print 2,000 functions, threading off", printLarge, filter);
}
