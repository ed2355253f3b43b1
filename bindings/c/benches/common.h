// What the two benchmarks share.
#pragma once

#include <time.h>

#include "../tests/support.h"

// In nanoseconds.
static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// Creates an operation with one result, at the end of `block`.
static inline MlirValue append(MlirBlock block, MlirOperationState *state, MlirType type) {
  mlirOperationStateAddResults(state, 1, &type);
  MlirOperation op = mlirOperationCreate(state);
  mlirBlockAppendOwnedOperation(block, op);
  return mlirOperationGetResult(op, 0);
}

static inline void measureText(MlirStringRef text, void *length) { *(size_t *)length += text.length; }
