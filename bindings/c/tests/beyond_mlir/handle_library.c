// A library that defines a dialect in C and gives it a handle.
#include <dialect_registry.h>

#ifdef OTHER_VERSION
#undef DR_ABI_VERSION
#define DR_ABI_VERSION 999
#endif

static void insert(MlirDialectRegistry registry) {
  DrBundle bundle = drBundleCreate(DR_STRING("far 1"), NULL, NULL);
  drBundleAddIRDL(bundle, DR_STRING("irdl.dialect @far { irdl.operation @away {} }"));
  drRegistryAddBundle(registry, bundle);
  drBundleDestroy(bundle);
}

DR_DEFINE_DIALECT_HANDLE(far, insert);
