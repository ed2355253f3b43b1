// A plugin that the tests build in many ways. KEY is its identity, and each other macro adds a part.
#include <dialect_registry.h>

#ifdef VERSION
#undef DR_ABI_VERSION
#define DR_ABI_VERSION VERSION
#endif

static const DrHost *host;

#ifdef REPORT_PASS
// Writes down the model of the interface "probe.weight" that the first operation has.
static void report(MlirOperation module, MlirExternalPass pass, void *unused) {
  MlirOperation first = host->mlirBlockGetFirstOperation(host->mlirModuleGetBody(host->mlirModuleFromOperation(module)));
  const char *weight = host->drOperationGetInterface(first, DR_STRING("probe.weight"));
  if (!weight) {
    host->mlirEmitError(host->mlirOperationGetLocation(first), "it has no weight");
    host->mlirExternalPassSignalFailure(pass);
    return;
  }
  MlirContext context = host->mlirOperationGetContext(module);
  MlirAttribute text = host->mlirStringAttrGet(context, host->mlirStringRefCreateFromCString(weight));
  host->mlirOperationSetAttributeByName(module, DR_STRING("probe.weight"), text);
}
#endif

#ifdef BUILD_PASS
// Adds a parsed operation and a built one, and destroys what was first.
static void build(MlirOperation module, MlirExternalPass pass, void *unused) {
  MlirContext context = host->mlirOperationGetContext(module);
  MlirBlock body = host->mlirModuleGetBody(host->mlirModuleFromOperation(module));
  host->mlirOperationDestroy(host->mlirBlockGetFirstOperation(body));
  host->mlirBlockAppendOwnedOperation(body, host->mlirOperationCreateParse(context, DR_STRING("module @parsed {}"), DR_STRING("")));
  MlirModule built = host->mlirModuleCreateEmpty(host->mlirLocationUnknownGet(context));
  host->mlirBlockAppendOwnedOperation(body, host->mlirModuleGetOperation(built));
}
#endif

#ifdef MEDDLE
static MlirLogicalResult meddle(MlirOperation op, void *unused) {
  host->mlirOperationDestroy(op);
  return mlirLogicalResultFailure();
}
#endif

static MlirLogicalResult describe(const DrHost *functions, DrBundle bundle) {
  host = functions;
#ifdef OPERATION
  host->drBundleDefine(bundle, DrKindDialect, DR_STRING("probe"));
  host->drBundleDefine(bundle, DrKindOperation, DR_STRING("probe." OPERATION));
#endif
#ifdef MEDDLE
  host->drMemberSetVerifier(host->drBundleFind(bundle, DrKindOperation, DR_STRING("probe.op")), meddle, NULL);
#endif
#ifdef WEIGHT
  DrMember op = host->drBundleFind(bundle, DrKindOperation, DR_STRING("probe.op"));
  host->drMemberAttachInterface(op, DR_STRING("probe.weight"), WEIGHT);
#endif
#ifdef REPORT_PASS
  host->drBundleAddPass(bundle, DR_STRING("report"), DR_STRING(""), DR_STRING(""), report, NULL);
#endif
#ifdef BUILD_PASS
  host->drBundleAddPass(bundle, DR_STRING("build"), DR_STRING(""), DR_STRING(""), build, NULL);
#endif
#ifdef GIVE_UP
  return mlirLogicalResultFailure();
#endif
  return mlirLogicalResultSuccess();
}

#if defined(NEWER_HOST)
DR_EXPORT const DrPluginInfo *drGetPluginInfo(void) {
  static const DrPluginInfo info = {DR_ABI_VERSION, sizeof(DrHost) + sizeof(void *), KEY, describe};
  return &info;
}
#elif !defined(NO_ENTRY)
DR_DEFINE_PLUGIN(KEY, describe);
#endif
