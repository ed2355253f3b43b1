// The library in a process that forks, or that cannot start threads. With an argument, it cannot.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

static bool isAtLimit;
static int attempts;

// Takes the place of the system's.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *data) {
  __typeof__(pthread_create) *real;
  *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
  attempts++;
  return isAtLimit ? EAGAIN : real(thread, attributes, start, data);
}

// Enough for parsing, verifying, passes and printing to want the pool.
static void work(void) {
  MlirContext context = lazyContext(true);
  MlirModule module = parseSample(context, 400);
  SUCCEEDS(runPipeline(module, "builtin.module(func.func(cse))"));
  expectInModule(module, "@f399");
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

int main(int count, char **arguments) {
  (void)arguments;
  isAtLimit = count > 1;
  mlirRegisterTransformsCSE();
  work();
  CHECK(attempts > 0);
  if (fork() == 0) {
    alarm(60);
    work();
    _exit(0);
  }
  int status;
  CHECK(wait(&status) > 0 && status == 0);
}
