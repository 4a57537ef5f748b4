/* Sizes that the caller chooses, and sizes that the program tells. */
#include <string.h>

#include "guarded.h"
#include "halving.h"
#include "pairs.h"
#include "scores.h"

enum { kD = 5 };

static void check_column(int64_t t, int64_t key, const float* x, float bias, const float* y) {
  double column[1024];
  double mean = 0;
  for (int64_t row = 0; row < t; ++row) {
    column[row] = bias;
    for (int d = 0; d < kD; ++d) column[row] += x[row * kD + d] * x[key * kD + d];
    mean += column[row] / (double)t;
  }
  for (int64_t row = 0; row < t; ++row) CHECK(fabs(y[row * t + key] - (column[row] + mean)) < 1e-3);
}

static void dense_at(int64_t batch, int64_t t, int at_end) {
  unsigned seed = 1;
  float* x = guarded(batch * t * kD * sizeof *x, at_end);
  float* bias = guarded(t * sizeof *bias, at_end);
  float* y = guarded(batch * t * t * sizeof *y, at_end);
  float* sum = guarded(batch * sizeof *sum, at_end);
  for (int64_t at = 0; at < batch * t * kD; ++at) x[at] = (float)(rand_r(&seed) % 9) - 4;
  for (int64_t at = 0; at < t; ++at) bias[at] = (float)at;
  CHECK(m_scores(batch, t, t, x, bias, y, sum) == 0);
  for (int64_t b = 0; b < batch; ++b) {
    for (int64_t at = 0; at < t * kD; ++at) sum[b] -= x[b * t * kD + at];
    CHECK(sum[b] == 0);
    for (int64_t key = 0; key < t; ++key) check_column(t, key, x + b * t * kD, bias[key], y + b * t * t);
  }
}

static void refused_sizes(void) {
  const float x[2 * kD] = {0};
  float y[4] = {7, 7, 7, 7};
  float sum = 7;
  const int64_t wrong[] = {0, -1, 65, INT64_MAX, INT64_MIN};
  for (size_t n = 0; n < sizeof wrong / sizeof *wrong; ++n)
    CHECK(m_scores(wrong[n], 2, 2, x, NULL, y, &sum) == 1 &&
          strstr(m_scores_error(), "batch takes a size from 1 to 64"));
  CHECK(m_scores(1, 2, 1, x, NULL, y, &sum) == 1 && strstr(m_scores_error(), "axis key has size 1"));
  CHECK(y[0] == 7 && y[3] == 7 && sum == 7);
  CHECK(m_scores(1, 2, 2, x, NULL, y, y + 3) == 2 && strstr(m_scores_error(), "overlaps"));
  CHECK(m_scores(1, 1, 1, x, NULL, y, y + 1) == 0 && y[1] == 0 && y[2] == 7);
}

static void splits_and_defaults(void) {
  const double x[] = {1, 2, 3, 4, 5, 6};
  double* y = guarded(3 * sizeof *y, 1);
  int64_t pairs = -1;
  CHECK(m_pairs(5, x, y, &pairs) == 1 && strstr(m_pairs_error(), "t=5") && pairs == -1);
  CHECK(m_pairs(6, x, y, &pairs) == 0 && pairs == 3 && y[0] == 3 && y[2] == 11);
  CHECK(m_pairs(4, NULL, y, &pairs) == 0 && pairs == 2 && y[1] == 7);
  CHECK(m_pairs(6, NULL, y, &pairs) == 1 && strstr(m_pairs_error(), "default of `X`"));
  CHECK(m_pairs(6, x, y, NULL) == 2 && strstr(m_pairs_error(), "axis pair is null"));
}

static void counted_sizes(void) {
  const double x[] = {4, 2, 1e9};
  double* paths = guarded(sizeof *paths * 2 * 12, 1);
  const double wanted[] = {2, 1, 0.5, 1, 0.5, 0.25};
  int64_t n = 2;
  int64_t k = 0;
  void* arguments[] = {&n, (void*)x, paths, &k};
  CHECK(m_halving_call(arguments) == 0 && n == 2 && k == 3);
  for (int at = 0; at < 6; ++at) CHECK(paths[at] == wanted[at]);
  CHECK(m_halving(1, x + 1, paths, &k) == 0 && k == 2 && paths[1] == 0.5);
  CHECK(m_halving(1, x + 2, paths, &k) == 1 && strstr(m_halving_error(), "100%s too far"));
  CHECK(m_halving_sizes(arguments) == 0 && k == 12);
  arguments[0] = NULL;
  CHECK(m_halving_call(arguments) == 2 && m_halving_sizes(arguments) == 2);
}

static void sizes_without_a_call(void) {
  int64_t sizes[] = {3, 0, 9};
  void* const scores[] = {sizes, sizes + 1, sizes + 2, NULL, NULL, NULL, NULL};
  CHECK(m_scores_sizes(scores) == 0 && sizes[1] == 9);
  sizes[0] = 0;
  CHECK(m_scores_sizes(scores) == 1 && strstr(m_scores_error(), "nothing gives axis batch"));

  double x = 0;
  void* pairs[] = {sizes, &x, NULL, sizes + 1};
  sizes[0] = 8;
  CHECK(m_pairs_sizes(pairs) == 0 && sizes[1] == 4);
  pairs[1] = NULL;
  CHECK(m_pairs_sizes(pairs) == 1 && strstr(m_pairs_error(), "default of `X`"));
}

int main(void) {
  const int64_t sizes[][2] = {{1, 1},  {1, 2},  {2, 1},   {3, 7},   {4, 8},   {5, 9},    {1, 16},  {64, 17},
                              {16, 3}, {17, 5}, {63, 33}, {2, 128}, {3, 129}, {1, 1023}, {2, 1024}};
  for (size_t n = 0; n < sizeof sizes / sizeof *sizes; ++n) {
    dense_at(sizes[n][0], sizes[n][1], 1);
    dense_at(sizes[n][0], sizes[n][1], 0);
  }
  refused_sizes();
  splits_and_defaults();
  counted_sizes();
  sizes_without_a_call();
  return 0;
}
