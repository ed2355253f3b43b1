// The floor of the walks: MLIR's accessors over structs that hold nothing else. Each returns a field
// and checks nothing, so what is left is the loop and the calls.
#pragma once

#include <mlir-c/IR.h>

typedef struct { bool isIndex; } PlainType;
typedef struct { PlainType *type; } PlainValue;
typedef struct PlainBlock { struct PlainBlock *next; struct PlainOperation *first; } PlainBlock;
typedef struct { PlainBlock *first; } PlainRegion;

typedef struct PlainOperation {
  struct PlainOperation *next;
  MlirStringRef *name;
  intptr_t numRegions;
  PlainRegion *regions;
  intptr_t numOperands;
  PlainValue *operands[];
} PlainOperation;

MlirIdentifier plainOperationGetName(MlirOperation op);
MlirStringRef plainIdentifierStr(MlirIdentifier name);
intptr_t plainOperationGetNumOperands(MlirOperation op);
MlirValue plainOperationGetOperand(MlirOperation op, intptr_t position);
MlirType plainValueGetType(MlirValue value);
bool plainTypeIsAIndex(MlirType type);
intptr_t plainOperationGetNumRegions(MlirOperation op);
MlirRegion plainOperationGetRegion(MlirOperation op, intptr_t position);
MlirBlock plainRegionGetFirstBlock(MlirRegion region);
MlirBlock plainBlockGetNextInRegion(MlirBlock block);
MlirOperation plainBlockGetFirstOperation(MlirBlock block);
MlirOperation plainOperationGetNextInBlock(MlirOperation op);
// Always in pre-order, and to the end.
void plainOperationWalk(MlirOperation op, MlirOperationWalkCallback callback, void *data, MlirWalkOrder order);
