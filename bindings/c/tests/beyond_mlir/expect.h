// For the programs that check themselves.
#pragma once

#include <dialect_registry.h>

#include "../support.h"

#define SUCCEEDS(call) CHECK(mlirLogicalResultIsSuccess(call))
#define FAILS(call) CHECK(mlirLogicalResultIsFailure(call))

// What has been reported since the last `expectReport`.
static Text reported;

static inline MlirLogicalResult keep(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  mlirDiagnosticPrint(diagnostic, toText, &reported);
  return mlirLogicalResultSuccess();
}

static inline MlirContext listenTo(MlirContext context) {
  mlirContextAttachDiagnosticHandler(context, keep, NULL, NULL);
  return context;
}

static inline void expectIn(Text text, const char *part) {
  if (!text.data || !strstr(text.data, part))
    fprintf(stderr, "expected \"%s\" in \"%s\"\n", part, text.data ? text.data : ""), exit(1);
}

static inline void expectReport(const char *part) {
  expectIn(reported, part);
  free(reported.data);
  reported = (Text){0};
}

static inline void expectInModule(MlirModule module, const char *part) {
  Text text = {0};
  mlirOperationPrint(mlirModuleGetOperation(module), toText, &text);
  expectIn(text, part);
  free(text.data);
}

static inline MlirLogicalResult runPipeline(MlirModule module, const char *pipeline) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirLogicalResult result = mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager), S(pipeline), toText, &reported);
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(manager);
  return result;
}
