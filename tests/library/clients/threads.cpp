// Eight threads call at once, each with its own arrays and its own last failure.
#include <string>
#include <thread>
#include <vector>

#include "check.h"
#include "dense.h"
#include "lookup.h"

int main() {
  std::vector<std::jthread> threads;
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([id] {
      const Dense dense = make_dense(id);
      const int64_t index[] = {0, 100 + id};
      double y[2];
      CHECK(m_lookup(nullptr, index, nullptr, y) == 1);
      for (int round = 0; round < 10; ++round) {
        CHECK(m_dense(dense.w, dense.x, dense.y) == 0);
        check_dense(dense);
        if (id == 0) m_dense_release();
      }
      CHECK(std::string(m_lookup_error()).find("index " + std::to_string(100 + id)) != std::string::npos);
    });
  }
}
