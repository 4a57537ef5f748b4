#include <stdio.h>

#include "model.h"

int main(void) {
  const double x[] = {0.5, 1, 1.5};
  double y;
  if (m_model(x, &y) != 0) return 1;
  printf("%g\n", y);
}
