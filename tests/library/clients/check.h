#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                              \
  do {                                                                \
    if (!(condition)) {                                               \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                        \
    }                                                                 \
  } while (0)

/* The arrays of programs/dense.m. Each starts 4 bytes after a cache line does. */
enum { kI = 203, kK = 157, kJ = 131 };
typedef struct {
  float* w;
  float* x;
  float* y;
} Dense;

static inline float* misaligned(size_t count, unsigned seed) {
  float* array = (float*)aligned_alloc(64, (count / 16 + 2) * 64) + 1;
  for (size_t at = 0; at < count; ++at) array[at] = (float)(rand_r(&seed) % 9) - 4;
  return array;
}

static inline Dense make_dense(unsigned seed) {
  const Dense dense = {misaligned(kI * kK, seed), misaligned(kK * kJ, seed + 100), misaligned(kI * kJ, 0)};
  return dense;
}

/* Checks the answer, and then spoils it. */
static inline void check_dense(Dense dense) {
  for (int j = 0; j < kJ; j += 10) {
    double column[kI] = {0};
    double mean = 0;
    for (int i = 0; i < kI; ++i) {
      for (int k = 0; k < kK; ++k) column[i] += dense.w[i * kK + k] * dense.x[k * kJ + j];
      mean += column[i] / (int)kI;
    }
    for (int i = 0; i < kI; ++i) {
      CHECK(fabs(dense.y[i * kJ + j] - (column[i] - mean)) < 1e-3);
      dense.y[i * kJ + j] = NAN;
    }
  }
}
