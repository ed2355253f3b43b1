// What a pass that is written in C can do with handles, though its function is on loan.
#include <pthread.h>

#include "expect.h"

typedef void (*Body)(MlirOperation, MlirExternalPass, void *);

static MlirContext context;
static MlirModule module;
static MlirOperation root, inner, functions[2], pattern;

static void parse(void) {
  module = mlirModuleCreateParse(context, S("module attributes {my.tag} { module @inner {"
                                            "  func.func @f(%a: i32) { %0 = arith.addi %a, %a : i32 call @g() : () -> () return }"
                                            "  func.func @g() { return } } }"));
  root = mlirModuleGetOperation(module), inner = firstIn(root);
  functions[0] = firstIn(inner), functions[1] = mlirOperationGetNextInBlock(functions[0]);
}

// On `op` itself if that is a function, and otherwise on the functions two levels down.
static MlirLogicalResult run(MlirOperation op, Body body) {
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirOpPassManager pipeline = mlirPassManagerGetAsOpPassManager(manager);
  if (!isCalled(op, "func.func"))
    pipeline = mlirOpPassManagerGetNestedUnder(mlirOpPassManagerGetNestedUnder(pipeline, S("builtin.module")), S("func.func"));
  mlirOpPassManagerAddOwnedPass(pipeline, mlirCreateExternalPass((MlirTypeID){0}, S("Test"), S(""), S(""), S(""), 0, NULL,
                                                                 (MlirExternalPassCallbacks){.run = body}, NULL));
  MlirLogicalResult result = mlirPassManagerRunOnOp(manager, op);
  mlirPassManagerDestroy(manager);
  return result;
}

static void useEarlierHandles(MlirOperation op, MlirExternalPass pass, void *data) {
  (void)pass, (void)data;
  CHECK(mlirOperationEqual(op, functions[0]) || mlirOperationEqual(op, functions[1]));
  CHECK(mlirOperationEqual(mlirOperationGetParentOperation(op), inner));
  CHECK(mlirOperationEqual(mlirOperationGetParentOperation(inner), root));
  CHECK(!mlirAttributeIsNull(mlirOperationGetAttributeByName(root, S("my.tag"))));
  mlirBlockInsertOwnedOperation(bodyOf(op), 0, mlirOperationClone(pattern));
  CHECK(mlirOperationVerify(op));
  Text text = {0};
  mlirOperationPrint(op, toText, &text);
  expectIn(text, "arith.constant 7");
  free(text.data);
}

static void *runOnOneFunction(void *function) {
  SUCCEEDS(run(*(MlirOperation *)function, useEarlierHandles));
  return NULL;
}

static void keepACopy(MlirOperation op, MlirExternalPass pass, void *data) {
  (void)pass, (void)data;
  if (mlirOperationEqual(op, functions[0]))
    pattern = mlirOperationClone(firstIn(op));
}

static void changeTheParent(MlirOperation op, MlirExternalPass pass, void *data) {
  (void)pass, (void)data;
  if (mlirOperationEqual(op, functions[0]))
    mlirOperationSetAttributeByName(inner, S("my.other"), mlirUnitAttrGet(context));
}

static void doNothing(MlirOperation op, MlirExternalPass pass, void *data) {
  (void)pass, (void)data;
  CHECK(mlirOperationEqual(mlirOperationGetParentOperation(op), inner));
}

static void *runNothingOften(void *function) {
  for (int round = 0; round < 20; round++)
    SUCCEEDS(run(*(MlirOperation *)function, doNothing));
  return NULL;
}

int main(void) {
  context = listenTo(loadedContext(true));
  parse();
  pattern = mlirOperationCreateParse(context, S("%0 = arith.constant 7 : i32"), S(""));
  SUCCEEDS(run(root, useEarlierHandles));
  runOnOneFunction(&functions[0]);
  CHECK(isCalled(firstIn(functions[1]), "arith.constant"));
  mlirOperationDestroy(pattern);

  // Functions of one module are different IR.
  pthread_t threads[2];
  for (int i = 0; i < 2; i++)
    CHECK(pthread_create(&threads[i], NULL, runNothingOften, &functions[i]) == 0);
  for (int i = 0; i < 2; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
  CHECK(mlirOperationEqual(mlirOperationGetNextInBlock(firstIn(inner)), functions[1]) && mlirOperationVerify(root));
  mlirModuleDestroy(module);

  parse();
  SUCCEEDS(run(root, keepACopy));
  CHECK(mlirValueEqual(mlirOperationGetOperand(pattern, 0), mlirBlockGetArgument(bodyOf(functions[0]), 0)));
  mlirOperationDestroy(pattern);

  FAILS(run(root, changeTheParent));
  expectReport("it changed an operation around its own");
  CHECK(mlirOperationVerify(root));
  mlirModuleDestroy(module);
  CHECK(!reported.data);
  mlirContextDestroy(context);
}
