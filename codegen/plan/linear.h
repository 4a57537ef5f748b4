#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "codegen/plan/ids.h"

namespace rosetta::plan {

// A whole number that an index may depend on.
struct Var {
  enum class Kind : std::uint8_t {
    Position,  // of the program's loop at this depth
    Size,      // the present value of one of the program's SizeRules
    Chunk,     // which run of tiles a task has, along one of its kernel's splits
    Turn,      // which tile of that run it is at
    Origin,    // the first coordinate of that tile
    Extent,    // its coordinates, along a split that has a length
    Limit,     // the columns that a kernel does not skip in that tile
    Staged,    // where in scratch that tile starts, for one of the arrays that are written behind
    Site,      // of a random draw, in code that kernels share
    Local,     // one of the nest's own loops
    Value,     // one of the nest's expressions
  };
  Kind kind = Kind::Local;
  int index = 0;

  // Of a Local.
  [[nodiscard]] LoopId loop() const { return LoopId(index); }

  friend auto operator<=>(Var, Var) = default;
};

[[nodiscard]] inline Var local(LoopId loop) { return {Var::Kind::Local, loop.value}; }
[[nodiscard]] inline Var chunk_of(SplitId split) { return {Var::Kind::Chunk, split.value}; }
[[nodiscard]] inline Var turn_of(SplitId split) { return {Var::Kind::Turn, split.value}; }
[[nodiscard]] inline Var origin_of(SplitId split) { return {Var::Kind::Origin, split.value}; }
[[nodiscard]] inline Var extent_of(SplitId split) { return {Var::Kind::Extent, split.value}; }

// offset + Σ stride × variable. The terms are sorted, and none has stride 0.
class Linear {
 public:
  struct Term {
    Var var;
    std::int64_t stride = 0;
    friend auto operator<=>(const Term&, const Term&) = default;
  };

  Linear() = default;
  explicit Linear(std::int64_t offset) : offset_(offset) {}
  explicit Linear(Var var) : terms_{{var, 1}} {}

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] std::int64_t stride(Var var) const;
  [[nodiscard]] bool has(Var::Kind kind) const;
  // The one loop of the nest that this moves with, step for step, if any.
  [[nodiscard]] LoopId plain_local() const;
  // Just the terms of one kind, with no offset.
  [[nodiscard]] Linear only(Var::Kind kind) const;
  [[nodiscard]] Linear substituted(const std::function<Linear(Var)>& replacement) const;
  // With an index in place of each of the nest's loops.
  [[nodiscard]] Linear at(const std::function<Linear(LoopId)>& index_of) const;

  friend Linear operator+(const Linear& a, const Linear& b);
  friend Linear operator*(const Linear& a, std::int64_t factor);
  friend Linear operator-(const Linear& a, const Linear& b) { return a + b * -1; }
  friend auto operator<=>(const Linear&, const Linear&) = default;

 private:
  std::vector<Term> terms_;
  std::int64_t offset_ = 0;
};

// How far a loop runs, where that is found at run time: `count` over `unit`, rounded up. It is from 1 to the
// loop's extent, for which the loop is planned and its arrays are laid out.
struct Length {
  Linear count;
  std::int64_t unit = 1;
  friend auto operator<=>(const Length&, const Length&) = default;
};

[[nodiscard]] constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) {
  return (count + step - 1) / step;
}
[[nodiscard]] constexpr std::int64_t round_up(std::int64_t count, std::int64_t step) {
  return divide_up(count, step) * step;
}

}  // namespace rosetta::plan
