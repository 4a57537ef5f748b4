#include <stdio.h>

#include "line.h"

int main(void) {
  const float x[] = {0, 1, 2, 3};
  const float y[] = {1.2f, 2.9f, 5.1f, 6.8f};
  float slope;
  float intercept;
  /* A null learning rate takes the program's default. */
  if (m_line(x, y, NULL, &slope, &intercept) != 0) {
    fprintf(stderr, "%s\n", m_line_error());
    return 1;
  }
  printf("slope %.2f, intercept %.2f\n", slope, intercept);
  return 0;
}
