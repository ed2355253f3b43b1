// Takes one large shape through its life, for both libraries: large SHAPE SIZE
// Each line of its output is a step and its milliseconds. The last two are the peak of memory, and a
// hash of the final text, by which the libraries are seen to have done the same.
#include <sys/resource.h>

#include "shapes.h"

#define STEP(name, ...)                                \
  do {                                                 \
    double start = now();                              \
    __VA_ARGS__;                                       \
    printf("%s\t%.4f\n", name, (now() - start) / 1e6); \
  } while (0)

#define EACH_MODULE for (int m = 0; m < numModules; m++)
#define EACH_LEAF for (size_t i = 0; i < numLeaves; i++)
#define ROOT mlirModuleGetOperation(modules[m])

// The operations that have a result and no region, and a copy of each.
static MlirOperation *leaves, *copies;
static size_t numLeaves;

static MlirWalkResult collectLeaf(MlirOperation op, void *unused) {
  (void)unused;
  if (mlirOperationGetNumResults(op) == 1 && !mlirOperationGetNumRegions(op))
    leaves[numLeaves++] = op;
  return MlirWalkResultAdvance;
}

static void hashText(MlirStringRef text, void *hash) {
  for (size_t i = 0; i < text.length; i++)
    *(uint32_t *)hash = *(uint32_t *)hash * 31 + text.data[i];
}

static void lookUpCallees(void) {
  MlirSymbolTable table = mlirSymbolTableCreate(mlirModuleGetOperation(modules[0]));
  EACH_LEAF {
    MlirAttribute callee = mlirOperationGetAttributeByName(leaves[i], S("callee"));
    CHECK(!mlirOperationIsNull(mlirSymbolTableLookup(table, mlirFlatSymbolRefAttrGetValue(callee))));
  }
  mlirSymbolTableDestroy(table);
}

static void readElements(void) {
  EACH_LEAF {
    MlirAttribute value = mlirOperationGetAttributeByName(leaves[i], S("value"));
    for (int64_t at = 0, count = mlirElementsAttrGetNumElements(value); at < count; at++)
      CHECK(mlirDenseElementsAttrGetInt32Value(value, at) == elements[i + at]);
  }
}

// In a context of its own, which has none of the types and attributes yet.
static void parseAgain(void) {
  Text *texts = calloc(numModules, sizeof *texts);
  MlirModule *parsed = calloc(numModules, sizeof *parsed);
  MlirContext fresh = loadedContext(true);
  mlirContextSetAllowUnregisteredDialects(fresh, true);
  EACH_MODULE mlirOperationPrint(ROOT, toText, &texts[m]);
  STEP("parse", EACH_MODULE parsed[m] = mlirModuleCreateParse(fresh, mlirStringRefCreate(texts[m].data, texts[m].length)));
  EACH_MODULE CHECK(!mlirModuleIsNull(parsed[m])), mlirModuleDestroy(parsed[m]), free(texts[m].data);
  mlirContextDestroy(fresh);
  free(texts), free(parsed);
}

static void edit(void) {
  STEP("copy each", EACH_LEAF mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(leaves[i]), leaves[i],
                                                                 copies[i] = mlirOperationClone(leaves[i])));
  STEP("replace uses", EACH_LEAF mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(leaves[i], 0),
                                                               mlirOperationGetResult(copies[i], 0)));
  STEP("move", EACH_LEAF mlirOperationMoveBefore(copies[i], leaves[i]));
  STEP("erase", EACH_LEAF mlirOperationDestroy(leaves[i]));
}

static void runPasses(void) {
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirOpPassManagerAddOwnedPass(mlirPassManagerGetNestedUnder(manager, S("func.func")), mlirCreateTransformsCSE());
  EACH_MODULE CHECK(mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, ROOT)));
  mlirPassManagerDestroy(manager);
}

// The floors: what memory alone costs for as many nodes of 160 bytes, the size of ours and of MLIR's.
static void touchMemory(size_t size) {
  char **nodes = (char **)leaves, **others = (char **)copies;
  STEP("allocate", for (size_t i = 0; i < size; i++) *(nodes[i] = malloc(160)) = 1);
  for (size_t i = 0; i < size; i++)
    *(others[i] = malloc(160)) = 1;
  STEP("change two nodes in order", for (size_t i = 0; i < size; i++) nodes[i][0]++, others[i][0]++);
  size_t at = 0;
  for (size_t i = 0; i < size; i++)
    *(size_t *)nodes[i] = draw(size);
  STEP("follow a link at random", for (size_t i = 0; i < size; i++) at = (*(volatile size_t *)nodes[at] + i) % size);
}

static const struct {
  const char *name;
  void (*build)(int size);
  const char *ownStep;
  void (*runOwnStep)(void);
} shapes[] = {
    {"function", hugeFunction, NULL, NULL},
    {"blocks", manyBlocks, NULL, NULL},
    {"calls", manyCalls, "look up", lookUpCallees},
    {"types", distinctTypes, NULL, NULL},
    {"constants", largeConstants, "read elements", readElements},
    {"deep", deepRegions, NULL, NULL},
    {"modules", tinyModules, NULL, NULL},
};

int main(int argc, char **argv) {
  CHECK(argc == 3);
  size_t shape = 0, length = 0, size = atoi(argv[2]);
  // Filled, so that no step pays for their pages.
  leaves = memset(malloc(2 * size * sizeof *leaves), 1, 2 * size * sizeof *leaves), copies = leaves + size;
  if (!strcmp(argv[1], "memory"))
    return touchMemory(size), 0;
  while (strcmp(shapes[shape].name, argv[1]))
    CHECK(++shape < sizeof shapes / sizeof *shapes);
  context = loadedContext(true);
  mlirContextSetAllowUnregisteredDialects(context, true);
  location = mlirLocationUnknownGet(context), i32 = mlirIntegerTypeGet(context, 32);
  modules = malloc(size * sizeof *modules);
  elements = malloc((5 * size + 8) * sizeof *elements);
  for (size_t i = 0; i < 5 * size + 8; i++)
    elements[i] = draw(1 << 30);

  STEP("build", shapes[shape].build(size));
  STEP("verify", EACH_MODULE CHECK(mlirOperationVerify(ROOT)));
  STEP("print", EACH_MODULE mlirOperationPrint(ROOT, measureText, &length));
  MlirOpPrintingFlags eliding = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsElideLargeElementsAttrs(eliding, 8);
  STEP("print, eliding", EACH_MODULE mlirOperationPrintWithFlags(ROOT, eliding, measureText, &length));
  mlirOpPrintingFlagsDestroy(eliding);
  STEP("walk", EACH_MODULE mlirOperationWalk(ROOT, collectLeaf, NULL, MlirWalkPostOrder));
  if (shapes[shape].ownStep)
    STEP(shapes[shape].ownStep, shapes[shape].runOwnStep());
  MlirOperation *clones = malloc(numModules * sizeof *clones);
  STEP("clone", EACH_MODULE clones[m] = mlirOperationClone(ROOT));
  edit();
  STEP("cse", runPasses());
  STEP("destroy", EACH_MODULE mlirOperationDestroy(clones[m]));
  parseAgain();

  struct rusage usage;
  uint32_t hash = 0;
  getrusage(RUSAGE_SELF, &usage);
  EACH_MODULE mlirOperationPrint(ROOT, hashText, &hash);
  printf("peak, MB\t%.1f\nhash\t%u\n", usage.ru_maxrss / 1024., hash);
}
