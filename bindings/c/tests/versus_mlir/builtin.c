// Locations, types and attributes.
#include "../support.h"

static void locations(MlirContext context) {
  MlirLocation unknown = mlirLocationUnknownGet(context), point = mlirLocationFileLineColGet(context, S("a\"b"), 3, 4);
  MlirLocation range = mlirLocationFileLineColRangeGet(context, S("a"), 1, 2, 3, 4);
  MlirLocation name = mlirLocationNameGet(context, S("n"), (MlirLocation){0});
  MlirLocation call = mlirLocationCallSiteGet(point, name), parts[] = {point, unknown, range};
  MlirLocation all[] = {unknown, point, range, name, call, mlirLocationFusedGet(context, 3, parts, mlirUnitAttrGet(context))};
  for (int i = 0; i < 6; i++) {
    SHOW(all[i]);
    printf("%d%d%d%d\n", mlirLocationIsAFileLineColRange(all[i]), mlirLocationIsAName(all[i]),
           mlirLocationIsACallSite(all[i]), mlirLocationIsAFused(all[i]));
    CHECK(mlirLocationEqual(all[i], mlirLocationFromAttribute(mlirLocationGetAttribute(all[i]))));
  }
  SHOW(mlirLocationEqual(point, mlirLocationFileLineColGet(context, S("a\"b"), 3, 4)));
  SHOW(mlirLocationEqual(point, range));
  SHOW(mlirContextEqual(mlirLocationGetContext(call), context));
  SHOW(mlirLocationFileLineColRangeGetFilename(range));
  printf("%d %d %d %d\n", mlirLocationFileLineColRangeGetStartLine(range), mlirLocationFileLineColRangeGetStartColumn(range),
         mlirLocationFileLineColRangeGetEndLine(range), mlirLocationFileLineColRangeGetEndColumn(range));
  SHOW(mlirLocationCallSiteGetCallee(call));
  SHOW(mlirLocationCallSiteGetCaller(call));
  SHOW(mlirLocationNameGetName(name));
  SHOW(mlirLocationNameGetChildLoc(name));
}

static void types(MlirContext context) {
  MlirType i32 = mlirIntegerTypeGet(context, 32), f32 = mlirF32TypeGet(context), pair[] = {i32, f32};
  MlirAttribute none = mlirAttributeGetNull(), space = mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), 2);
  int64_t shape[] = {2, 3}, open[] = {mlirShapedTypeGetDynamicSize(), 3};
  MlirAttribute strided = mlirStridedLayoutAttrGet(context, mlirShapedTypeGetDynamicStrideOrOffset(), 2, shape);
  MlirType all[] = {
      i32, mlirIntegerTypeSignedGet(context, 7), mlirIntegerTypeUnsignedGet(context, 128), mlirIndexTypeGet(context),
      mlirBF16TypeGet(context), mlirF16TypeGet(context), f32, mlirF64TypeGet(context), mlirTF32TypeGet(context),
      mlirFloat8E4M3FNTypeGet(context), mlirFloat4E2M1FNTypeGet(context), mlirNoneTypeGet(context),
      mlirComplexTypeGet(f32), mlirTupleTypeGet(context, 2, pair), mlirFunctionTypeGet(context, 2, pair, 1, pair + 1),
      mlirVectorTypeGet(2, shape, f32), mlirVectorTypeGetScalable(2, shape, (bool[]){false, true}, i32),
      mlirRankedTensorTypeGet(2, open, f32, none), mlirRankedTensorTypeGet(0, NULL, f32, space),
      mlirUnrankedTensorTypeGet(i32), mlirMemRefTypeGet(f32, 2, shape, strided, space),
      mlirMemRefTypeContiguousGet(f32, 2, open, none), mlirUnrankedMemRefTypeGet(f32, space),
      mlirTypeParseGet(context, S("!other.thing<1>")),
  };
  bool (*tests[])(MlirType) = {
      mlirTypeIsAInteger, mlirTypeIsAIndex, mlirTypeIsAFloat, mlirTypeIsABF16, mlirTypeIsAF16, mlirTypeIsAF32,
      mlirTypeIsAF64, mlirTypeIsATF32, mlirTypeIsAFloat8E4M3FN, mlirTypeIsANone, mlirTypeIsAComplex, mlirTypeIsATuple,
      mlirTypeIsAFunction, mlirTypeIsAShaped, mlirTypeIsAVector, mlirTypeIsATensor, mlirTypeIsARankedTensor,
      mlirTypeIsAUnrankedTensor, mlirTypeIsAMemRef, mlirTypeIsAUnrankedMemRef, mlirTypeIsAOpaque,
  };
  for (MlirType *it = all; it < all + sizeof all / sizeof *all; it++) {
    MlirType type = *it;
    Text text = {0};
    mlirTypePrint(type, toText, &text);
    CHECK(mlirTypeEqual(type, mlirTypeParseGet(context, S(text.data))));
    CHECK(mlirContextEqual(mlirTypeGetContext(type), context));
    free(text.data);
    mlirTypeDump(type);
    SHOW(mlirTypeGetDialect(type));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
      showNumber(tests[i](type));
    if (mlirTypeIsAInteger(type))
      printf(" %u %d%d%d", mlirIntegerTypeGetWidth(type), mlirIntegerTypeIsSignless(type), mlirIntegerTypeIsSigned(type),
             mlirIntegerTypeIsUnsigned(type));
    puts("");
    if (mlirTypeIsAFloat(type))
      SHOW(mlirFloatTypeGetWidth(type));
    if (mlirTypeIsAComplex(type))
      SHOW(mlirComplexTypeGetElementType(type));
    if (mlirTypeIsATuple(type))
      SHOW(mlirTupleTypeGetType(type, mlirTupleTypeGetNumTypes(type) - 1));
    if (mlirTypeIsAFunction(type))
      SHOW(mlirFunctionTypeGetInput(type, mlirFunctionTypeGetNumInputs(type) - 2)),
          SHOW(mlirFunctionTypeGetResult(type, mlirFunctionTypeGetNumResults(type) - 1));
    if (mlirTypeIsAShaped(type))
      SHOW(mlirShapedTypeGetElementType(type)), SHOW(mlirShapedTypeHasStaticShape(type));
    for (int i = 0; mlirTypeIsAShaped(type) && mlirShapedTypeHasRank(type) && i < mlirShapedTypeGetRank(type); i++)
      SHOW(mlirShapedTypeGetDimSize(type, i)), SHOW(mlirShapedTypeIsDynamicDim(type, i));
    if (mlirTypeIsAVector(type))
      SHOW(mlirVectorTypeIsScalable(type)), SHOW(mlirVectorTypeIsDimScalable(type, 1));
    if (mlirTypeIsARankedTensor(type))
      SHOW(mlirRankedTensorTypeGetEncoding(type));
    if (mlirTypeIsAMemRef(type))
      SHOW(mlirMemRefTypeGetLayout(type)), SHOW(mlirMemRefTypeGetMemorySpace(type));
    if (mlirTypeIsAUnrankedMemRef(type))
      SHOW(mlirUnrankedMemrefGetMemorySpace(type));
    if (mlirTypeIsAOpaque(type))
      SHOW(mlirOpaqueTypeGetDialectNamespace(type)), SHOW(mlirOpaqueTypeGetData(type));
  }
}

static void attributes(MlirContext context) {
  MlirType i8 = mlirIntegerTypeGet(context, 8), f16 = mlirF16TypeGet(context);
  MlirAttribute one = mlirIntegerAttrGet(i8, -1), leaf = mlirFlatSymbolRefAttrGet(context, S("leaf"));
  MlirAttribute pair[] = {one, leaf};
  MlirNamedAttribute entries[] = {named("z", one), named("a b", leaf)};
  MlirAttribute all[] = {
      one, mlirIntegerAttrGet(mlirIndexTypeGet(context), 1LL << 40), mlirBoolAttrGet(context, 2),
      mlirFloatAttrDoubleGet(context, f16, 0.1), mlirStringAttrGet(context, mlirStringRefCreate("a\0\xff", 3)),
      mlirStringAttrTypedGet(i8, S("typed")), leaf, mlirSymbolRefAttrGet(context, S("root"), 1, &leaf),
      mlirTypeAttrGet(f16), mlirUnitAttrGet(context), mlirArrayAttrGet(context, 2, pair),
      mlirDictionaryAttrGet(context, 2, entries), mlirStridedLayoutAttrGet(context, 5, 2, (int64_t[]){4, 1}),
      mlirAttributeParseGet(context, S("#arith.fastmath<fast>")), mlirAttributeParseGet(context, S("loc(unknown)")),
  };
  bool (*tests[])(MlirAttribute) = {
      mlirAttributeIsAInteger, mlirAttributeIsABool, mlirAttributeIsAFloat, mlirAttributeIsAString,
      mlirAttributeIsASymbolRef, mlirAttributeIsAFlatSymbolRef, mlirAttributeIsAType, mlirAttributeIsAUnit,
      mlirAttributeIsAArray, mlirAttributeIsADictionary, mlirAttributeIsAStridedLayout, mlirAttributeIsALocation,
  };
  for (MlirAttribute *it = all; it < all + sizeof all / sizeof *all; it++) {
    MlirAttribute attr = *it;
    mlirAttributeDump(attr);
    CHECK(mlirContextEqual(mlirAttributeGetContext(attr), context) && mlirAttributeEqual(attr, attr));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
      showNumber(tests[i](attr));
    SHOW(mlirAttributeGetType(attr)), SHOW(mlirAttributeGetDialect(attr));
    if (mlirAttributeIsAInteger(attr))
      SHOW(mlirIntegerAttrGetValueInt(attr)), SHOW(mlirIntegerAttrGetValueUInt(attr));
    if (mlirAttributeIsABool(attr))
      SHOW(mlirBoolAttrGetValue(attr));
    if (mlirAttributeIsAFloat(attr))
      SHOW(mlirFloatAttrGetValueDouble(attr));
    if (mlirAttributeIsAString(attr))
      SHOW(mlirStringAttrGetValue(attr).length);
    if (mlirAttributeIsASymbolRef(attr))
      SHOW(mlirSymbolRefAttrGetRootReference(attr)), SHOW(mlirSymbolRefAttrGetLeafReference(attr));
    if (mlirAttributeIsASymbolRef(attr) && mlirSymbolRefAttrGetNumNestedReferences(attr))
      SHOW(mlirFlatSymbolRefAttrGetValue(mlirSymbolRefAttrGetNestedReference(attr, 0)));
    if (mlirAttributeIsAType(attr))
      SHOW(mlirTypeAttrGetValue(attr));
    if (mlirAttributeIsAArray(attr))
      SHOW(mlirArrayAttrGetElement(attr, mlirArrayAttrGetNumElements(attr) - 1));
    if (mlirAttributeIsADictionary(attr))
      SHOW(mlirDictionaryAttrGetElement(attr, mlirDictionaryAttrGetNumElements(attr) - 1)),
          SHOW(mlirDictionaryAttrGetElementByName(attr, S("z"))), SHOW(mlirDictionaryAttrGetElementByName(attr, S("y")));
    if (mlirAttributeIsAStridedLayout(attr))
      SHOW(mlirStridedLayoutAttrGetOffset(attr)),
          SHOW(mlirStridedLayoutAttrGetStride(attr, mlirStridedLayoutAttrGetNumStrides(attr) - 2));
  }
}

static void elements(MlirContext context) {
  MlirAttribute array, dense;
#define ARRAY(Name, type, ...)                                                     \
  SHOW(array = mlirDense##Name##ArrayGet(context, 2, (type[]){__VA_ARGS__}));      \
  SHOW(mlirDense##Name##ArrayGetElement(array, mlirDenseArrayGetNumElements(array) - 1)); \
  SHOW(mlirAttributeIsADense##Name##Array(array) * 10 + mlirAttributeIsADenseI32Array(array))
  ARRAY(Bool, int, 0, 1);
  ARRAY(I8, int8_t, 1, -2);
  ARRAY(I16, int16_t, 1, -300);
  ARRAY(I32, int32_t, 1, -70000);
  ARRAY(I64, int64_t, 1, INT64_MIN);
  ARRAY(F32, float, 1, 2.5);
  ARRAY(F64, double, 1, -1e100);

#define TENSOR(element) mlirTypeParseGet(context, S("tensor<2x1x" element ">"))
#define DENSE(Name, type, element, ...)                                                   \
  SHOW(dense = mlirDenseElementsAttr##Name##Get(TENSOR(element), 2, (type[]){__VA_ARGS__})); \
  SHOW(mlirDenseElementsAttrGet##Name##Value(dense, mlirElementsAttrGetNumElements(dense) - 1)); \
  printf("%d%d%d%d\n", mlirAttributeIsADenseElements(dense), mlirAttributeIsADenseIntElements(dense), \
         mlirAttributeIsADenseFPElements(dense), mlirDenseElementsAttrIsSplat(dense))
  DENSE(Bool, int, "i1", 0, 1);
  DENSE(Int8, int8_t, "i8", 1, -2);
  DENSE(UInt8, uint8_t, "ui8", 255, 255);
  DENSE(Int16, int16_t, "i16", 1, -2);
  DENSE(UInt16, uint16_t, "ui16", 1, 65535);
  DENSE(Int32, int32_t, "i32", 1, -2);
  DENSE(UInt32, uint32_t, "ui32", 1, 4000000000);
  DENSE(Int64, int64_t, "index", 1, -2);
  DENSE(UInt64, uint64_t, "ui64", 1, 2);
  DENSE(Float, float, "f32", 1, 0.5);
  DENSE(Double, double, "f64", 7, 7);
  SHOW(mlirDenseElementsAttrGetSplatValue(dense));
  MlirAttribute values[] = {mlirBoolAttrGet(context, 1), mlirBoolAttrGet(context, 0)};
  SHOW(mlirDenseElementsAttrGet(TENSOR("i1"), 2, values));
  SHOW(mlirDenseElementsAttrSplatGet(TENSOR("i1"), values[0]));
  SHOW(mlirDenseElementsAttrRawBufferGet(TENSOR("i1"), 1, "\2"));
  SHOW(mlirDenseElementsAttrRawBufferGet(TENSOR("i16"), 4, "\1\0\0\1"));

#define SPLAT(Name, element, value)                                          \
  SHOW(dense = mlirDenseElementsAttr##Name##SplatGet(TENSOR(element), value)); \
  SHOW(mlirDenseElementsAttrGet##Name##SplatValue(dense))
  SPLAT(Bool, "i1", true);
  SPLAT(Int8, "i8", -2);
  SPLAT(UInt8, "ui8", 200);
  SPLAT(Int32, "i32", -2);
  SPLAT(UInt32, "ui32", 4000000000);
  SPLAT(Int64, "i64", -2);
  SPLAT(UInt64, "ui64", 3);
  SPLAT(Float, "f32", 0.5);
  SPLAT(Double, "f64", 1e100);
}

static void notCalled(void *data) { CHECK(data); }

int main(void) {
  MlirContext context = loadedContext(false);
  mlirContextSetAllowUnregisteredDialects(context, true);
  locations(context);
  types(context);
  attributes(context);
  elements(context);
  MlirIdentifier name = mlirIdentifierGet(context, S("name"));
  SHOW(mlirIdentifierEqual(name, mlirIdentifierGet(context, mlirStringRefCreate("names", 4))));
  SHOW(mlirContextEqual(mlirIdentifierGetContext(name), context));
  SHOW(mlirIntegerAttrGet(mlirIntegerTypeUnsignedGet(context, 128), -1));
  // The headers do not promise the zero, but programs count on it.
  puts(mlirIdentifierStr(mlirIdentifierGet(context, mlirStringRefCreate("eight chars", 8))).data);
  puts(mlirDialectGetNamespace(mlirContextGetOrLoadDialect(context, S("func"))).data);
  mlirContextDetachDiagnosticHandler(context, mlirContextAttachDiagnosticHandler(context, showDiagnostic, NULL, notCalled));
  MlirModule old = mlirModuleCreateParse(
      context, S("%n = arith.constant 1 : index\n"
                 "%a = \"memref.alloc\"(%n) {operand_segment_sizes = array<i32: 1, 0>} : (index) -> memref<?xi8>\n"
                 "%b = \"memref.alloc\"(%n) <{operand_segment_sizes = array<i32: 1, 0>}> : (index) -> memref<?xi8>"));
  SHOW(old);
  mlirModuleDestroy(old);
  SHOW(mlirDenseElementsAttrGetSplatValue(mlirAttributeParseGet(context, S("dense<\"a\"> : tensor<2x!t.text>"))));
  MlirOperation opaque = mlirOperationCreateParse(context, S("\"t.op\"() <{size = 1}> : () -> ()"), S(""));
  SHOW(mlirOperationHasInherentAttributeByName(opaque, S("size")));
  mlirOperationSetInherentAttributeByName(opaque, S("size"), mlirUnitAttrGet(context));
  SHOW(opaque);
  mlirOperationDestroy(opaque);
  mlirContextDestroy(context);
}
