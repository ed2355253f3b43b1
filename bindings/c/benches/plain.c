// Compiled alone and linked as the library is, so that no call is inlined.
#include "plain.h"

#define AS(Struct, handle) ((Struct *)(handle).ptr)

MlirIdentifier plainOperationGetName(MlirOperation op) { return (MlirIdentifier){AS(PlainOperation, op)->name}; }
MlirStringRef plainIdentifierStr(MlirIdentifier name) { return *AS(MlirStringRef, name); }
intptr_t plainOperationGetNumOperands(MlirOperation op) { return AS(PlainOperation, op)->numOperands; }
MlirValue plainOperationGetOperand(MlirOperation op, intptr_t i) { return (MlirValue){AS(PlainOperation, op)->operands[i]}; }
MlirType plainValueGetType(MlirValue value) { return (MlirType){AS(PlainValue, value)->type}; }
bool plainTypeIsAIndex(MlirType type) { return AS(PlainType, type)->isIndex; }
intptr_t plainOperationGetNumRegions(MlirOperation op) { return AS(PlainOperation, op)->numRegions; }
MlirRegion plainOperationGetRegion(MlirOperation op, intptr_t i) { return (MlirRegion){&AS(PlainOperation, op)->regions[i]}; }
MlirBlock plainRegionGetFirstBlock(MlirRegion region) { return (MlirBlock){AS(PlainRegion, region)->first}; }
MlirBlock plainBlockGetNextInRegion(MlirBlock block) { return (MlirBlock){AS(PlainBlock, block)->next}; }
MlirOperation plainBlockGetFirstOperation(MlirBlock block) { return (MlirOperation){AS(PlainBlock, block)->first}; }
MlirOperation plainOperationGetNextInBlock(MlirOperation op) { return (MlirOperation){AS(PlainOperation, op)->next}; }

static void visit(PlainOperation *op, MlirOperationWalkCallback callback, void *data) {
  callback((MlirOperation){op}, data);
  for (intptr_t i = 0; i < op->numRegions; i++)
    for (PlainBlock *block = op->regions[i].first; block; block = block->next)
      for (PlainOperation *inner = block->first; inner; inner = inner->next)
        inner->numRegions ? visit(inner, callback, data) : (void)callback((MlirOperation){inner}, data);
}

void plainOperationWalk(MlirOperation op, MlirOperationWalkCallback callback, void *data, MlirWalkOrder order) {
  (void)order;
  visit(op.ptr, callback, data);
}
