// Diagnostic handlers in passes and in forks.
#include "expect.h"

typedef struct {
  int calls, deletions;
  MlirContext lastContext;
} Listener;

static MlirLogicalResult note(MlirDiagnostic diagnostic, void *data) {
  Listener *listener = data;
  listener->calls++;
  listener->lastContext = mlirLocationGetContext(mlirDiagnosticGetLocation(diagnostic));
  return mlirLogicalResultSuccess();
}

static void noteDeletion(void *data) { ((Listener *)data)->deletions++; }

static void emit(MlirContext context) { mlirEmitError(mlirLocationUnknownGet(context), "emitted"); }

static void catchError(MlirOperation op, MlirExternalPass pass, void *unused) {
  (void)pass, (void)unused;
  Listener listener = {0};
  MlirContext context = mlirOperationGetContext(op);
  MlirDiagnosticHandlerID handler = mlirContextAttachDiagnosticHandler(context, note, &listener, NULL);
  CHECK(mlirTypeIsNull(mlirTypeParseGet(context, S("no type"))));
  mlirContextDetachDiagnosticHandler(context, handler);
  CHECK(listener.calls == 1);
}

static void aHandlerInAPassGetsWhatThePassEmits(void) {
  MlirContext context = listenTo(lazyContext(true));
  MlirModule module = parseSample(context, 8);
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(manager, mlirCreateExternalPass((MlirTypeID){0}, S("Catch"), S(""), S(""), S("func.func"), 0,
                                                              NULL, (MlirExternalPassCallbacks){.run = catchError}, NULL));
  SUCCEEDS(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
  CHECK(!reported.data);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

static void aForkKeepsHandlersAndTheirData(void) {
  Listener owned = {0}, *borrowed = calloc(1, sizeof *borrowed);
  MlirContext parent = mlirContextCreate();
  mlirContextAttachDiagnosticHandler(parent, note, &owned, noteDeletion);
  MlirDiagnosticHandlerID borrower = mlirContextAttachDiagnosticHandler(parent, note, borrowed, NULL);
  MlirContext fork = drContextFork(parent);
  emit(fork);
  CHECK(borrowed->calls == 1);

  mlirContextDetachDiagnosticHandler(parent, borrower);
  free(borrowed);
  mlirContextDestroy(parent);
  emit(fork);
  CHECK(owned.calls == 1 && owned.deletions == 0 && mlirContextEqual(owned.lastContext, fork));
  mlirContextDestroy(fork);
  CHECK(owned.deletions == 1);
}

int main(void) {
  aHandlerInAPassGetsWhatThePassEmits();
  aForkKeepsHandlersAndTheirData();
}
