#pragma once

#include <set>
#include <vector>

#include "faces/flow/flow.h"

namespace rosetta::flow {

// The weaves that are open while a flow is built. A weave draws nothing of its own: its axis stays on
// whatever came from an argument that had it, and on random numbers and custom rules, of which each slice has
// its own.
class Weaves {
 public:
  explicit Weaves(const Flow& flow) : flow_(flow) {}

  // Outermost first.
  void open(const AxisOrder& axes);
  void close() { open_.pop_back(); }
  [[nodiscard]] AxisOrder axes() const;
  // The first call inside a weave is its function.
  void enter(GroupId call);

  // The axes of a result in one slice, with those of the weaves that it varies over.
  [[nodiscard]] AxisOrder woven(AxisOrder axes, const std::vector<Leaves>& operands,
                                bool is_per_slice = false) const;

  // A woven function may use the same axis for arrays of its own. Two wires would then have one name, so it
  // is drawn closed.
  void note_tangles(const record::Value& type);
  // So is one that has a loop, whose carried values may take on the woven axis from one iteration to the
  // next.
  void note_loop();
  [[nodiscard]] const std::set<GroupId>& tangled() const { return tangled_; }

 private:
  struct Weave {
    AxisId axis;
    GroupId call;
  };

  const Flow& flow_;
  std::vector<Weave> open_;
  std::set<GroupId> tangled_;
};

}  // namespace rosetta::flow
