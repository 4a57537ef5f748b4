#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

namespace rosetta::generator {

// The same seed gives the same rolls with any compiler, provided that no call has two arguments that roll:
// C++ leaves their order open.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }
  std::int64_t between(std::int64_t least, std::int64_t most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }
  // In [−1, 1).
  double real() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }

  template <typename T>
  T one_of(const std::vector<T>& items) {
    return items[below(std::ssize(items))];
  }
  template <typename T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(std::ssize(items))];
  }
  template <typename T>
  std::vector<T> shuffled(std::vector<T> items) {
    for (auto left = std::ssize(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
    return items;
  }
  // At least one, if there are any.
  template <typename T>
  std::vector<T> some_of(const std::vector<T>& items) {
    std::vector<T> chosen = shuffled(items);
    if (!chosen.empty()) chosen.resize(percent(60) ? 1 : between(1, std::ssize(items)));
    return chosen;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace rosetta::generator
