#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ir/host.h"

namespace rosetta::random_programs {

struct Result {
  std::string name;
  std::string axes;  // as `[i=2, k=3]`
  bool whole = false;
  std::vector<double> values;
};

// A run's outputs, then all that it printed and traced.
using Results = std::vector<Result>;
inline constexpr const char* kShown = "shown value";  // how the names of the latter begin

[[nodiscard]] Result result_of(std::string name, std::string axes, const Array& array);

using Engine = std::function<std::vector<Array>(Host&)>;
[[nodiscard]] Results collect(const Program& program, std::uint64_t stream, const Engine& engine);

[[nodiscard]] const Result* find(const Results& results, const std::string& name);

// The largest magnitude among the finite elements of a result, and of the difference of two.
[[nodiscard]] double magnitude(const Result& result);
[[nodiscard]] double distance(const Result& a, const Result& b);

// Describes the elements that differ by more than `allowed`. ∞ and NaN must be in the same places.
[[nodiscard]] std::optional<std::string> difference(const Result& got, const Result& wanted, double allowed);

}  // namespace rosetta::random_programs
