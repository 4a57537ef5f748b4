/* Reads sentences, each as its length and then its tokens, and prints how like the first each one is. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "minilm.h"

enum { kMostTokens = 512, kWidth = 384 };

static int fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  return 1;
}

int main(void) {
  int64_t ids[kMostTokens];
  int64_t mask[kMostTokens];
  float first[kWidth];
  float embedding[kWidth];
  if (!strstr(m_minilm_manifest(), "[null,384]"))
    return fail("the model's embeddings do not have 384 numbers");
  int64_t length = 0;
  for (int sentence = 0; scanf("%" SCNd64, &length) == 1; ++sentence) {
    if (length > kMostTokens) return fail("a sentence is too long");
    for (int64_t t = 0; t < length; ++t) {
      if (scanf("%" SCNd64, &ids[t]) != 1) return fail("a token is missing");
      mask[t] = 1;
    }
    /* The sizes come first: a batch of one, and this sentence's own length. */
    if (m_minilm(1, length, ids, mask, embedding) != 0) return fail(m_minilm_error());
    if (sentence == 0) memcpy(first, embedding, sizeof first);
    float similarity = 0;
    for (int d = 0; d < kWidth; ++d) similarity += first[d] * embedding[d];
    printf("%6.3f\n", similarity);
  }
  return 0;
}
