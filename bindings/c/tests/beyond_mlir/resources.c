// The resources of other dialects and of tools, which MLIR's C API drops.
#include "expect.h"

static void expectResources(MlirOperation op) {
  Text text = {0};
  mlirOperationPrint(op, toText, &text);
  expectIn(text, "weights: \"0x040000002A\"");
  expectIn(text, "note: \"kept\"");
  free(text.data);
}

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule source = mlirModuleCreateParse(context, S("\"t.load\"() {from = #t.blob<weights>} : () -> ()"
                                                       "{-# dialect_resources: {t: {weights: \"0x040000002A\"}},"
                                                       "    external_resources: {tool: {note: \"kept\"}} #-}"));
  MlirOperation root = mlirModuleGetOperation(source), copy = mlirOperationClone(root);
  expectResources(root);

  MlirModule target = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
  MlirOperation load = firstIn(root);
  mlirOperationRemoveFromParent(load);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(target), load);
  mlirModuleDestroy(source);
  expectResources(copy);
  expectResources(mlirModuleGetOperation(target));

  mlirOperationDestroy(copy);
  mlirModuleDestroy(target);
  mlirContextDestroy(context);
}
