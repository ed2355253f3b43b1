// What the test programs and the benchmark share. It uses only MLIR's own API.
#pragma once

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/IRDL.h>
#include <mlir-c/Dialect/MemRef.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/IR.h>
#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>
#include <mlir-c/Transforms.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define S mlirStringRefCreateFromCString

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static inline void toStdout(MlirStringRef text, void *unused) {
  (void)unused;
  fwrite(text.data, 1, text.length, stdout);
}

// Text that grows. It starts as {0}, and `data` is freed by its owner.
typedef struct {
  char *data;
  size_t length;
} Text;

static inline void toText(MlirStringRef piece, void *text) {
  Text *all = text;
  all->data = realloc(all->data, all->length + piece.length + 1);
  memcpy(all->data + all->length, piece.data, piece.length);
  all->data[all->length += piece.length] = 0;
}

static inline void showNumber(long long number) { printf("%lld", number); }
static inline void showDouble(double number) { printf("%g", number); }
static inline void showString(MlirStringRef text) { toStdout(text, NULL); }
static inline void showIdentifier(MlirIdentifier name) { showString(mlirIdentifierStr(name)); }
static inline void showDialect(MlirDialect it) { showString(it.ptr ? mlirDialectGetNamespace(it) : S("null")); }
static inline void showType(MlirType it) { it.ptr ? mlirTypePrint(it, toStdout, NULL) : showString(S("null")); }
static inline void showValue(MlirValue it) { it.ptr ? mlirValuePrint(it, toStdout, NULL) : showString(S("null")); }
static inline void showBlock(MlirBlock it) { it.ptr ? mlirBlockPrint(it, toStdout, NULL) : showString(S("null")); }
static inline void showLocation(MlirLocation it) { mlirLocationPrint(it, toStdout, NULL); }
static inline void showResult(MlirLogicalResult it) { showString(S(it.value ? "success" : "failure")); }

static inline void showAttribute(MlirAttribute it) {
  it.ptr ? mlirAttributePrint(it, toStdout, NULL) : showString(S("null"));
}

static inline void showNamed(MlirNamedAttribute it) {
  showIdentifier(it.name), showString(S(" = ")), showAttribute(it.attribute);
}

static inline void showOperation(MlirOperation it) {
  it.ptr ? mlirOperationPrint(it, toStdout, NULL) : showString(S("null"));
}

static inline void showModule(MlirModule it) { showOperation(it.ptr ? mlirModuleGetOperation(it) : (MlirOperation){0}); }

// Prints an expression and its value.
#define SHOW(...)                                                                                                 \
  (printf("%s: ", #__VA_ARGS__),                                                                                  \
   _Generic((__VA_ARGS__), MlirStringRef: showString, MlirIdentifier: showIdentifier, MlirDialect: showDialect,   \
            MlirType: showType, MlirAttribute: showAttribute, MlirNamedAttribute: showNamed,                      \
            MlirLocation: showLocation, MlirOperation: showOperation, MlirModule: showModule,                     \
            MlirBlock: showBlock, MlirValue: showValue, MlirLogicalResult: showResult, float: showDouble,         \
            double: showDouble, default: showNumber)(__VA_ARGS__),                                                \
   puts(""))

static inline MlirLogicalResult showDiagnostic(MlirDiagnostic diagnostic, void *label) {
  printf("[%s] severity %d at ", (const char *)label, mlirDiagnosticGetSeverity(diagnostic));
  showLocation(mlirDiagnosticGetLocation(diagnostic));
  printf(": ");
  mlirDiagnosticPrint(diagnostic, toStdout, NULL);
  puts("");
  return mlirLogicalResultSuccess();
}

// The dialects that both libraries have, registered and not loaded.
static inline MlirDialectRegistry standardRegistry(void) {
  MlirDialectHandle handles[] = {mlirGetDialectHandle__arith__(), mlirGetDialectHandle__cf__(),
                                 mlirGetDialectHandle__func__(), mlirGetDialectHandle__memref__(),
                                 mlirGetDialectHandle__scf__()};
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
    mlirDialectHandleInsertDialect(handles[i], registry);
  return registry;
}

static inline MlirContext lazyContext(bool threading) {
  MlirDialectRegistry registry = standardRegistry();
  MlirContext context = mlirContextCreateWithRegistry(registry, threading);
  mlirDialectRegistryDestroy(registry);
  return context;
}

// Loaded, since building an operation does not load its dialect in MLIR.
static inline MlirContext loadedContext(bool threading) {
  MlirContext context = lazyContext(threading);
  mlirContextLoadAllAvailableDialects(context);
  return context;
}

static inline MlirNamedAttribute named(const char *name, MlirAttribute value) {
  return mlirNamedAttributeGet(mlirIdentifierGet(mlirAttributeGetContext(value), S(name)), value);
}

static inline MlirBlock bodyOf(MlirOperation op) { return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)); }
static inline MlirOperation firstIn(MlirOperation op) { return mlirBlockGetFirstOperation(bodyOf(op)); }

static inline bool isCalled(MlirOperation op, const char *name) {
  return mlirStringRefEqual(mlirIdentifierStr(mlirOperationGetName(op)), S(name));
}

// A module of `count` functions that use all five dialects. The caller frees it.
static inline Text sampleModule(int count) {
  size_t room = 1024 * (size_t)count;
  Text text = {malloc(room), 0};
  for (int i = 0; i < count; i++)
    text.length += snprintf(text.data + text.length, room - text.length,
                            "func.func @f%d(%%m: memref<?xi32>, %%n: index, %%x: i32) -> i32 {\n"
                            "  %%c0 = arith.constant 0 : index\n"
                            "  %%c1 = arith.constant 1 : index\n"
                            "  %%k = arith.constant %d : i32\n"
                            "  %%sum = scf.for %%i = %%c0 to %%n step %%c1 iter_args(%%a = %%x) -> (i32) {\n"
                            "    %%v = memref.load %%m[%%i] : memref<?xi32>\n"
                            "    %%p = arith.muli %%v, %%k : i32\n"
                            "    %%q = arith.muli %%v, %%k : i32\n"
                            "    %%s = arith.addi %%p, %%a : i32\n"
                            "    memref.store %%q, %%m[%%i] : memref<?xi32>\n"
                            "    scf.yield %%s : i32\n"
                            "  }\n"
                            "  %%less = arith.cmpi slt, %%sum, %%k : i32\n"
                            "  cf.cond_br %%less, ^again, ^done(%%sum : i32)\n"
                            "^again:\n"
                            "  %%r = func.call @f%d(%%m, %%n, %%sum) : (memref<?xi32>, index, i32) -> i32\n"
                            "  cf.br ^done(%%r : i32)\n"
                            "^done(%%result: i32):\n"
                            "  return %%result : i32\n"
                            "}\n",
                            i, i + 2, i / 2);
  return text;
}

static inline MlirModule parseSample(MlirContext context, int count) {
  Text text = sampleModule(count);
  MlirModule module = mlirModuleCreateParse(context, S(text.data));
  free(text.data);
  CHECK(!mlirModuleIsNull(module));
  return module;
}
