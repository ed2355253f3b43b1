#define MLIR_CAPI_EXPORTED

/// Declares the handle of a dialect that another library defines.
#define MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Name, Namespace) \
  MLIR_CAPI_EXPORTED MlirDialectHandle mlirGetDialectHandle__##Namespace##__(void)

/// Refers to `length` bytes, without copying them.
static inline MlirStringRef mlirStringRefCreate(const char *str, size_t length) {
  MlirStringRef ref = {str, length};
  return ref;
}

static inline MlirLogicalResult mlirLogicalResultSuccess(void) {
  MlirLogicalResult success = {1};
  return success;
}

static inline MlirLogicalResult mlirLogicalResultFailure(void) {
  MlirLogicalResult failure = {0};
  return failure;
}

static inline bool mlirLogicalResultIsSuccess(MlirLogicalResult result) { return result.value; }
static inline bool mlirLogicalResultIsFailure(MlirLogicalResult result) { return !result.value; }

