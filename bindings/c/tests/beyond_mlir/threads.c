// Eight threads in one context, with nothing loaded beforehand. The argument is the number of rounds.
#include <pthread.h>

#include "expect.h"

enum { THREADS = 8 };

static const char *dialects[] = {"arith", "cf", "func", "memref", "scf"};
static pthread_barrier_t together;
static MlirContext context;
static MlirModule common;
static MlirOperation functions[THREADS];
static MlirDialect seen[THREADS];
static Text expected;
static bool sharesModule;

static MlirWalkResult count(MlirOperation op, void *total) {
  *(intptr_t *)total += 1 + mlirOperationGetNumOperands(op);
  return MlirWalkResultAdvance;
}

static void expectSample(MlirOperation module) {
  Text text = {0};
  mlirOperationPrint(module, toText, &text);
  CHECK(!strcmp(text.data, expected.data));
  free(text.data);
}

static void *work(void *number) {
  intptr_t self = (intptr_t)number;
  pthread_barrier_wait(&together);
  CHECK(!mlirDialectIsNull(mlirContextGetOrLoadDialect(context, S(dialects[self % 5]))));
  if (self % 3 == 0)
    mlirDialectHandleRegisterDialect(mlirGetDialectHandle__irdl__(), context);
  MlirModule own = parseSample(context, sharesModule ? THREADS : 1);
  seen[self] = mlirContextGetOrLoadDialect(context, S("scf"));
  if (!sharesModule)
    return mlirModuleDestroy(own), NULL;
  expectSample(mlirModuleGetOperation(own));
  if (self == 0)
    common = own;

  // All read one module.
  pthread_barrier_wait(&together);
  intptr_t total = 0;
  mlirOperationWalk(mlirModuleGetOperation(common), count, &total, MlirWalkPreOrder);
  CHECK(total == 1 + THREADS * 41 && mlirOperationVerify(mlirModuleGetOperation(common)));
  MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(common));
  expectSample(mlirModuleGetOperation(common));
  expectSample(copy);
  mlirOperationDestroy(copy);
  functions[self] = firstIn(mlirModuleGetOperation(common));
  for (int i = 0; i < self; i++)
    functions[self] = mlirOperationGetNextInBlock(functions[self]);

  // Each changes a function of that module.
  pthread_barrier_wait(&together);
  MlirOperation old = firstIn(functions[self]), replacement = mlirOperationClone(old);
  mlirBlockInsertOwnedOperationBefore(bodyOf(functions[self]), old, replacement);
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(old, 0), mlirOperationGetResult(replacement, 0));
  mlirOperationDestroy(old);
  if (self != 0)
    mlirModuleDestroy(own);
  return NULL;
}

int main(int argc, char **argv) {
  context = lazyContext(false);
  common = parseSample(context, THREADS);
  mlirOperationPrint(mlirModuleGetOperation(common), toText, &expected);
  mlirModuleDestroy(common);
  mlirContextDestroy(context);

  pthread_barrier_init(&together, NULL, THREADS);
  for (int round = 0; round < (argc > 1 ? atoi(argv[1]) : 3); round++) {
    context = listenTo(lazyContext(round % 2));
    sharesModule = round % 100 < 2;
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
      CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
      CHECK(pthread_join(threads[i], NULL) == 0 && mlirDialectEqual(seen[i], seen[0]));
    if (sharesModule) {
      // The thread that made it has ended.
      expectSample(mlirModuleGetOperation(common));
      mlirModuleDestroy(common);
    }
    CHECK(!reported.data);
    mlirContextDestroy(context);
  }
  free(expected.data);
}
