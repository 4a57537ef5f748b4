#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "results.h"
#include "setup.h"

namespace rosetta::random_programs {

using Finding = std::optional<std::string>;

// Tolerances are relative to 1 plus an array's largest element.
inline constexpr double kToleranceOfSlopes = 1e-5;

// What the run gives or, if an assertion stops it, one result that says so.
[[nodiscard]] Results outcome(const std::function<Results()>& run);
[[nodiscard]] Results interpreted(const Program& program, std::uint64_t stream);

// The same inputs, each moved by `step(input, element)`.
[[nodiscard]] Program moved(Program program, const std::function<double(const Input&, std::int64_t)>& step);

// What the interpreter makes of a lowered program, and how far others may stray from that.
class Reference {
 public:
  Reference(Program lowered, const Setup& setup) : program(std::move(lowered)), setup_(setup) { start(0); }

  // An element that lies within rounding of a kink or a step may fall on either side. Moving the inputs a
  // little cures that, but not a fault in the compiler, so a difference counts only if it survives each move.
  Finding lasting(const std::function<Finding()>& check);
  // It chooses the jitter of the inputs, and is the random stream.
  [[nodiscard]] int attempt() const { return attempt_; }
  // Gives another program the present attempt's data.
  void bind(Program& other) const;

  const Results& results();
  Finding compare(const Result& got, const Result& wanted);
  Finding compare(const Results& got);
  Finding compare_outputs(const Results& got);

  Program program;

 private:
  void start(int attempt);
  double sensitivity(const std::string& name);
  Finding compare(const Results& got, const Results& wanted);

  const Setup& setup_;
  int attempt_ = 0;
  std::map<int, Results> results_;
  std::map<int, Results> nudged_;
};

}  // namespace rosetta::random_programs
