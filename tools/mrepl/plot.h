#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/array.h"
#include "runtime/progress.h"
#include "tools/driver/console_host.h"

// Pictures in text, of at most `width` columns.
namespace rosetta::repl {

// A line for one axis, and a heat map for two. Throws an Error for any other number.
[[nodiscard]] std::string plot(const NamedArray& value, int width);

// A dot for each pair of elements. Throws an Error unless the two have the same axes, in any order.
[[nodiscard]] std::string scatter(const NamedArray& x, const NamedArray& y, int width);

// The losses of the training loops in one statement, in bounded memory.
class LossCurves {
 public:
  void add(const driver::TracePoint& point);
  [[nodiscard]] std::string plot(int width) const;

 private:
  struct Curve {
    driver::TracePoint last;
    double first_loss = 0;
    RunningMeans losses;
  };
  std::vector<Curve> curves_;
};

}  // namespace rosetta::repl
