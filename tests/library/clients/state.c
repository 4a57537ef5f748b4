/* State that the caller owns. */
#include <string.h>

#include "cache.h"
#include "check.h"

typedef struct {
  double k[6][2];
  int64_t now;
  double noise[2];
  double twice[2];
} State;

static const double kChunk[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

static State started(void) {
  State state;
  memset(&state, 0x55, sizeof state);
  CHECK(m_cache_start(state.k[0], &state.now, state.noise, state.twice) == 0);
  return state;
}

static int step(State* state, int64_t n, int64_t index, double* row) {
  return m_cache(n, kChunk, &index, state->k[0], &state->now, state->noise, state->twice, row);
}

static int are_equal(const State* one, const State* other) {
  return memcmp((const char*)one, (const char*)other, sizeof *one) == 0;
}

int main(void) {
  double row[2];
  State one = started();
  State other = started();
  CHECK(one.k[5][1] == -1 && one.now == 0 && one.noise[0] != one.noise[1] &&
        one.twice[1] == 2 * one.noise[1]);
  CHECK(are_equal(&one, &other));

  CHECK(step(&one, 3, 2, row) == 0 && one.now == 3 && row[0] == 5 && one.k[3][0] == -1);
  CHECK(step(&other, 1, 2, row) == 0 && other.now == 1 && row[0] == -1);
  CHECK(step(&one, 2, 4, row) == 0 && one.now == 5 && row[1] == 4 && one.k[0][0] == 1 && one.k[5][0] == -1);
  CHECK(one.noise[0] == other.noise[0] && one.twice[1] == 2 * one.noise[1]);

  other = one;
  CHECK(step(&one, 5, 0, row) == 1 && strstr(m_cache_error(), "from 1 to 4") && are_equal(&one, &other));
  CHECK(step(&one, 2, 0, row) == 1 && strstr(m_cache_error(), "the cache is full") &&
        are_equal(&one, &other));
  CHECK(step(&one, 1, 0, one.k[5]) == 2 && strstr(m_cache_error(), "overlaps") && are_equal(&one, &other));

  int64_t n = 1;
  int64_t index = 5;
  void* arguments[] = {&n, (void*)kChunk, &index, one.k, &one.now, one.noise, one.twice, row};
  CHECK(m_cache_call(arguments) == 0 && one.now == 6 && row[1] == 2);
  other = started();
  CHECK(m_cache_start_call(arguments + 3) == 0 && are_equal(&one, &other));
  arguments[4] = NULL;
  CHECK(m_cache_call(arguments) == 2 && strstr(m_cache_error(), "S.now is null"));
  CHECK(m_cache_start_call(arguments + 3) == 2 && strstr(m_cache_error(), "S.now is null"));
  return 0;
}
