/* The host's floating-point mode changes no result, and is itself unchanged. */
#include <fenv.h>
#include <string.h>

#include "check.h"
#include "dense.h"

int main(void) {
  const Dense dense = make_dense(4);
  const Dense other = make_dense(4);
  for (int at = 0; at < kI * kK; ++at) dense.w[at] /= 3;
  /* First, so that libgomp's threads inherit it. */
  fesetround(FE_UPWARD);
  CHECK(m_dense(dense.w, dense.x, other.y) == 0);
  volatile float tiny = 1e-20f;
  CHECK(1 + tiny > 1);
  fesetround(FE_TONEAREST);
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0);
  CHECK(memcmp(dense.y, other.y, kI * kJ * sizeof(float)) == 0);
  check_dense(dense);
  return 0;
}
