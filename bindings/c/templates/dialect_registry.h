#ifdef __cplusplus
#define DR_LINKAGE extern "C"
#else
#define DR_LINKAGE
#endif

#ifdef _WIN32
#define DR_EXPORT DR_LINKAGE __declspec(dllexport)
#else
#define DR_EXPORT DR_LINKAGE __attribute__((visibility("default")))
#endif

/// A string literal as an `MlirStringRef`.
#define DR_STRING(literal) mlirStringRefCreate("" literal, sizeof(literal) - 1)

/// Defines the entry point of a plugin. `key` is a string that identifies it, and `describe` is an
/// `MlirLogicalResult (const DrHost *, DrBundle)`. Write a semicolon after it.
#define DR_DEFINE_PLUGIN(key, describe)                                               \
  DR_EXPORT const DrPluginInfo *drGetPluginInfo(void) {                               \
    static const DrPluginInfo info = {DR_ABI_VERSION, sizeof(DrHost), key, describe}; \
    return &info;                                                                     \
  }                                                                                   \
  DR_EXPORT const DrPluginInfo *drGetPluginInfo(void)

/// Defines `mlirGetDialectHandle__Namespace__` in a library that links this one. `insert` is a
/// `void (MlirDialectRegistry)` that adds a bundle with the dialect. Write a semicolon after it.
#define DR_DEFINE_DIALECT_HANDLE(Namespace, insert)                                                       \
  DR_EXPORT MlirDialectHandle mlirGetDialectHandle__##Namespace##__(void);                                \
  static MlirStringRef drNamespaceOf_##Namespace(void) { return DR_STRING(#Namespace); }                  \
  static MlirDialect drLoad_##Namespace(MlirContext context) {                                            \
    MlirDialect none = {0};                                                                               \
    MlirLogicalResult registered = drContextAddHandle(context, mlirGetDialectHandle__##Namespace##__());  \
    return registered.value ? mlirContextGetOrLoadDialect(context, drNamespaceOf_##Namespace()) : none;   \
  }                                                                                                       \
  DR_EXPORT MlirDialectHandle mlirGetDialectHandle__##Namespace##__(void) {                               \
    static const DrDialectHooks hooks = {insert,          drLoad_##Namespace, drNamespaceOf_##Namespace,  \
                                         DR_HANDLE_MAGIC, DR_ABI_VERSION,     drLibraryIdentity};         \
    MlirDialectHandle handle = {&hooks};                                                                  \
    return handle;                                                                                        \
  }                                                                                                       \
  DR_EXPORT MlirDialectHandle mlirGetDialectHandle__##Namespace##__(void)
