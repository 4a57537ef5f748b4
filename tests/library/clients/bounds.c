/* The bounds reserve hundreds of megabytes, of which a call touches only what its sizes need. */
#include "allocations.h"
#include "check.h"
#include "scores.h"

static float x[64 * 200 * 5];
static float y[64 * 200 * 200];
static float sum[64];

static long resident_megabytes(void) {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages * getpagesize() >> 20;
}

static void call(int64_t batch, int64_t t) { CHECK(m_scores(batch, t, t, x, NULL, y, sum) == 0); }

int main(void) {
  const long before = resident_megabytes();
  call(1, 1);
  allocations = 0;
  call(2, 8);
  call(5, 9);
  call(64, 2);
  call(1, 200);
  CHECK(allocations == 0);
  CHECK(resident_megabytes() - before < 32);

  allocations = 0;
  call(64, 200);
  call(17, 129);
  CHECK(allocations == 0);
  return 0;
}
