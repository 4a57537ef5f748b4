#pragma once

#include "codegen/plan/winograd/neighbours.h"
#include "codegen/plan/winograd/sketch.h"

namespace rosetta::plan {

// Sketches the nests that take a plain one's place, and brings that one back where they cannot be trusted.
class StandIn : public Sketcher {
 public:
  StandIn(Plan& plan, Nest replaced);

  // The dimension that one of the plain nest's loops has become.
  [[nodiscard]] Dimension own(int loop) const { return own_[loop]; }
  [[nodiscard]] Dimensions own_all(LoopMask loops) const;
  // One of the plain nest's accesses, with its loops wherever the sketch has them, and the rest at 0.
  [[nodiscard]] Access moved(Access access, const Sketch& sketch) const;
  // Does a neighbour's work there likewise, with `instead` for the array between it and the plain nest.
  void do_work_of(const Neighbour& neighbour, const Access& instead, Sketch& sketch) const;

  // For each of `apart`, 0 if all its values are finite, and else NaN.
  Sketched test_finite(const Sketched& values, const Dimensions& apart);
  // The plain nest's loops, where such a test has failed.
  [[nodiscard]] Sketch remedy(const Sketched& test) const;
  // Some other loops, likewise.
  [[nodiscard]] Sketch remedy(const Sketched& test, const Dimensions& dimensions,
                              const std::map<Dimension, std::int64_t>& shortened = {}) const;

  const Nest plain;

 private:
  Dimensions own_;
};

}  // namespace rosetta::plan
