/* Several libraries in one process: defaults, faults and random streams. */
#include <string.h>

#include "check.h"
#include "dense.h"
#include "lookup.h"
#include "noise.h"

static void defaults(void) {
  const double table[] = {1, 2, 3, 4};
  const double scale = 3;
  const int64_t index[] = {3, 0};
  double y[2];
  CHECK(m_lookup(NULL, index, NULL, y) == 0 && y[0] == 80 && y[1] == 20);
  CHECK(m_lookup(table, index, NULL, y) == 0 && y[0] == 8 && y[1] == 2);
  void* const arrays[] = {NULL, (void*)index, (void*)&scale, y};
  CHECK(m_lookup_call(arrays) == 0 && y[0] == 120 && y[1] == 30);
}

static void faults(void) {
  const int64_t good[] = {1, 2};
  const int64_t bad[] = {1, 7};
  double y[5];
  CHECK(*m_lookup_error() == '\0');
  CHECK(m_lookup(NULL, bad, NULL, y) == 1);
  CHECK(strstr(m_lookup_error(), "lookup.m:5:") && strstr(m_lookup_error(), "index 7 "));
  CHECK(strstr(m_lookup_error(), "axis word") && strstr(m_lookup_error(), "100%s %n"));
  CHECK(m_lookup(NULL, NULL, NULL, y) == 2 && strstr(m_lookup_error(), "I is null"));
  CHECK(m_lookup(NULL, good, NULL, NULL) == 2 && strstr(m_lookup_error(), "Y is null"));
  CHECK(m_lookup(y, good, NULL, y + 3) == 2 && strstr(m_lookup_error(), "overlaps"));
  CHECK(m_lookup(NULL, good, NULL, y) == 0 && y[0] == 40);
  CHECK(*m_dense_error() == '\0');
}

static void streams(void) {
  double first[4], second[4], again[4];
  void* const arrays[] = {again};
  m_noise_seed(7);
  CHECK(m_noise(first) == 0 && m_noise(second) == 0 && first[0] != second[0]);
  m_noise_seed(7);
  CHECK(m_noise(again) == 0 && memcmp(again, first, sizeof again) == 0);
  CHECK(m_noise_call_seeded(arrays, 7) == 0 && memcmp(again, first, sizeof again) == 0);
  CHECK(m_noise(again) == 0 && memcmp(again, second, sizeof again) == 0);
}

int main(void) {
  const Dense dense = make_dense(1);
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0);
  check_dense(dense);
  defaults();
  faults();
  streams();
  return 0;
}
