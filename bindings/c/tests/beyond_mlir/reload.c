// The library that the argument names stays mapped, so loading it again takes no more address space.
#include <dlfcn.h>

#include "../support.h"

int main(int count, char **arguments) {
  CHECK(count == 2);
  void *library = dlopen(arguments[1], RTLD_NOW);
  CHECK(library && dlclose(library) == 0);
  CHECK(dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD));
}
