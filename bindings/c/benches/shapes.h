// Large IR of seven shapes, built through the C API. Each builder makes about `size` operations, or
// 40 times as many elements, and adds its modules to `modules`.
#pragma once

#include "common.h"

static MlirContext context;
static MlirLocation location;
static MlirType i32;
static MlirModule *modules;
static int numModules;

// The same sequence with both libraries.
static size_t draw(size_t below) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % below;
}

static MlirBlock newModule(void) { return mlirModuleGetBody(modules[numModules++] = mlirModuleCreateEmpty(location)); }

static MlirOperationState using(const char *name, int count, const MlirValue *operands) {
  MlirOperationState state = mlirOperationStateGet(S(name), location);
  mlirOperationStateAddOperands(&state, count, operands);
  return state;
}

static void finish(MlirBlock block, MlirOperationState state) {
  mlirBlockAppendOwnedOperation(block, mlirOperationCreate(&state));
}

static void addAttribute(MlirOperationState *state, const char *name, MlirAttribute value) {
  MlirNamedAttribute attribute = named(name, value);
  mlirOperationStateAddAttributes(state, 1, &attribute);
}

// A letter and a number, good until the next call.
static MlirStringRef numbered(char letter, size_t number) {
  static char text[24];
  char *start = text + sizeof text;
  do
    *--start = '0' + number % 10;
  while (number /= 10);
  *--start = letter;
  return mlirStringRefCreate(start, text + sizeof text - start);
}

static MlirBlock addBlock(MlirRegion region, int arguments) {
  MlirBlock block = mlirBlockCreate(arguments, &i32, &location);
  mlirRegionAppendOwnedBlock(region, block);
  return block;
}

// The entry of a new function from i32 to i32.
static MlirBlock addFunction(MlirBlock body, size_t number) {
  MlirRegion region = mlirRegionCreate();
  MlirBlock entry = addBlock(region, 1);
  MlirOperationState state = using("func.func", 0, NULL);
  addAttribute(&state, "function_type", mlirTypeAttrGet(mlirFunctionTypeGet(context, 1, &i32, 1, &i32)));
  addAttribute(&state, "sym_name", mlirStringAttrGet(context, numbered('f', number)));
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  finish(body, state);
  return entry;
}

static MlirValue arithmetic(MlirBlock block, MlirValue left, MlirValue right) {
  const char *names[] = {"arith.addi", "arith.muli", "arith.xori"};
  MlirOperationState state = using(names[draw(3)], 2, (MlirValue[]){left, right});
  return append(block, &state, i32);
}

// Each operation uses the one before it, and any earlier one.
static void fillFunction(MlirBlock block, int size) {
  MlirValue *values = malloc((size + 1) * sizeof *values);
  values[0] = mlirBlockGetArgument(block, 0);
  for (int i = 0; i < size; i++)
    values[i + 1] = arithmetic(block, values[i], values[draw(i + 1)]);
  finish(block, using("func.return", 1, &values[size]));
  free(values);
}

static void hugeFunction(int size) { fillFunction(addFunction(newModule(), 0), size); }

static void tinyModules(int size) {
  for (int i = 0; i < size / 20; i++)
    fillFunction(addFunction(newModule(), i), 7);
}

static void manyBlocks(int size) {
  MlirBlock block = addFunction(newModule(), 0);
  MlirRegion region = mlirBlockGetParentRegion(block);
  MlirValue input = mlirBlockGetArgument(block, 0);
  for (int i = 0; i < size; i++) {
    MlirValue value = arithmetic(block, mlirBlockGetArgument(block, 0), input);
    MlirBlock next = addBlock(region, 1);
    MlirOperationState branch = using("cf.br", 1, &value);
    mlirOperationStateAddSuccessors(&branch, 1, &next);
    finish(block, branch);
    block = next;
  }
  finish(block, using("func.return", 1, (MlirValue[]){mlirBlockGetArgument(block, 0)}));
}

static void manyCalls(int size) {
  MlirBlock body = newModule();
  for (int f = 0; f < size / 10; f++) {
    MlirBlock block = addFunction(body, f);
    MlirValue value = mlirBlockGetArgument(block, 0);
    for (int i = 0; i < 10; i++) {
      MlirOperationState call = using("func.call", 1, &value);
      addAttribute(&call, "callee", mlirFlatSymbolRefAttrGet(context, numbered('f', draw(size / 10))));
      value = append(block, &call, i32);
    }
    finish(block, using("func.return", 1, &value));
  }
}

static void distinctTypes(int size) {
  MlirBlock block = addFunction(newModule(), 0);
  MlirValue value = mlirBlockGetArgument(block, 0);
  for (int i = 1; i <= size; i++) {
    MlirOperationState cast = using("builtin.unrealized_conversion_cast", 1, &value);
    addAttribute(&cast, "label", mlirStringAttrGet(context, numbered('t', i)));
    addAttribute(&cast, "number", mlirIntegerAttrGet(i32, i));
    MlirType type = mlirRankedTensorTypeGet(2, (int64_t[]){i, 4}, i32, mlirAttributeGetNull());
    value = append(block, &cast, i == size ? i32 : type);
  }
  finish(block, using("func.return", 1, &value));
}

static int32_t *elements;

static void largeConstants(int size) {
  MlirBlock body = newModule();
  int64_t length = 5 * size;
  MlirType type = mlirRankedTensorTypeGet(1, &length, i32, mlirAttributeGetNull());
  for (int i = 0; i < 8; i++) {
    MlirOperationState constant = using("arith.constant", 0, NULL);
    addAttribute(&constant, "value",
                 i % 2 ? mlirDenseElementsAttrInt32Get(type, length, elements + i)
                       : mlirDenseElementsAttrRawBufferGet(type, length * sizeof *elements, elements + i));
    MlirValue value = append(body, &constant, type);
    // An unknown user, so that no pass drops the constant.
    finish(body, using("unknown.keep", 1, &value));
  }
}

static MlirValue nest(MlirBlock block, MlirValue input, int depth) {
  MlirValue value = arithmetic(block, input, input);
  if (!depth)
    return value;
  MlirRegion region = mlirRegionCreate();
  MlirBlock inner = addBlock(region, 0);
  MlirOperationState state = using("scf.execute_region", 0, NULL);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  MlirValue result = append(block, &state, i32);
  finish(inner, using("scf.yield", 1, (MlirValue[]){nest(inner, value, depth - 1)}));
  return result;
}

static void deepRegions(int size) {
  MlirBlock body = newModule();
  for (int f = 0; f < size / 600; f++) {
    MlirBlock block = addFunction(body, f);
    finish(block, using("func.return", 1, (MlirValue[]){nest(block, mlirBlockGetArgument(block, 0), 200)}));
  }
}
