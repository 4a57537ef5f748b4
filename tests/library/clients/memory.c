/* Only the first call allocates, and a refusal of memory is a return code. */
#include <string.h>

#include "allocations.h"
#include "check.h"
#include "dense.h"

int main(void) {
  const Dense dense = make_dense(3);
  refuse_pages = 1;
  CHECK(m_dense(dense.w, dense.x, dense.y) == 3 && strstr(m_dense_error(), "memory"));
  refuse_pages = 0;

  allocations = 0;
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0 && allocations > 0);
  allocations = 0;
  for (int round = 0; round < 5; ++round) CHECK(m_dense(dense.w, dense.x, dense.y) == 0);
  CHECK(allocations == 0);

  m_dense_release();
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0 && allocations == 1);
  check_dense(dense);
  return 0;
}
