#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/id.h"
#include "base/id_set.h"

namespace rosetta {

using AxisId = Id<struct AxisTag>;
using AxisSet = IdSet<AxisId>;
using AxisOrder = std::vector<AxisId>;  // storage order, outermost first

struct Axis {
  std::string name;                  // for people: an axis's identity is its id
  std::optional<std::int64_t> size;  // a virtual axis need never get one
  std::vector<std::string> labels;
};

// Every axis of a program, the user's and the compiler's own. The ledger's rules live in check/.
class AxisTable {
 public:
  AxisId add(Axis axis);
  // A new internal axis of the same size.
  AxisId twin(AxisId axis);

  [[nodiscard]] Axis& operator[](AxisId axis) { return axes_.at(axis.index()); }
  [[nodiscard]] const Axis& operator[](AxisId axis) const { return axes_.at(axis.index()); }
  [[nodiscard]] std::size_t count() const { return axes_.size(); }

  [[nodiscard]] std::int64_t size(AxisId axis) const;
  // The product of the sizes. Throws an Error past 2⁶².
  [[nodiscard]] std::int64_t volume(const AxisSet& axes) const;
  [[nodiscard]] std::vector<std::int64_t> shape(const AxisOrder& order) const;
  // As `[i=2, k=3]`.
  [[nodiscard]] std::string describe(const AxisOrder& order) const;

 private:
  std::vector<Axis> axes_;
};

}  // namespace rosetta
