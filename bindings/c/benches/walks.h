// The walks, included once for the library and once for the plain structs. `API` gives the prefix.

static MlirWalkResult API(CountOperation)(MlirOperation op, void *count) {
  (void)op;
  return ++*(long *)count, MlirWalkResultAdvance;
}

static long API(CountByCallback)(MlirOperation op) {
  long count = 0;
  API(OperationWalk)(op, API(CountOperation), &count, MlirWalkPreOrder);
  return count;
}

static long API(Descend)(MlirOperation op, bool inspect) {
  long count = 1;
  if (inspect) {
    sink += API(IdentifierStr)(API(OperationGetName)(op)).length;
    for (intptr_t i = 0, n = API(OperationGetNumOperands)(op); i < n; i++)
      sink += API(TypeIsAIndex)(API(ValueGetType)(API(OperationGetOperand)(op, i)));
  }
  for (intptr_t i = 0, n = API(OperationGetNumRegions)(op); i < n; i++)
    for (MlirBlock block = API(RegionGetFirstBlock)(API(OperationGetRegion)(op, i)); !mlirBlockIsNull(block);
         block = API(BlockGetNextInRegion)(block))
      for (MlirOperation inner = API(BlockGetFirstOperation)(block); !mlirOperationIsNull(inner);
           inner = API(OperationGetNextInBlock)(inner))
        count += API(Descend)(inner, inspect);
  return count;
}
