#include "faces/flow/weaves.h"

#include <algorithm>
#include <ranges>

#include "faces/walk.h"

namespace rosetta::flow {

void Weaves::open(const AxisOrder& axes) {
  for (const AxisId axis : axes) open_.push_back({axis});
}

AxisOrder Weaves::axes() const {
  AxisOrder axes;
  for (const Weave& weave : open_) axes.push_back(weave.axis);
  return axes;
}

void Weaves::enter(GroupId call) {
  for (Weave& weave : open_) {
    if (!weave.call.valid()) weave.call = call;
  }
}

AxisOrder Weaves::woven(AxisOrder axes, const std::vector<Leaves>& operands, bool is_per_slice) const {
  for (const Weave& weave : std::views::reverse(open_)) {
    const auto has_axis = [&](ValueId value) {
      return std::ranges::count(flow_[value].axes, weave.axis) > 0;
    };
    const auto any_leaf = [&](const Leaves& leaves) { return std::ranges::any_of(leaves, has_axis); };
    if (std::ranges::count(axes, weave.axis) == 0 &&
        (is_per_slice || std::ranges::any_of(operands, any_leaf))) {
      axes.insert(axes.begin(), weave.axis);
    }
  }
  return axes;
}

void Weaves::note_loop() {
  for (const Weave& weave : open_) {
    if (weave.call.valid()) tangled_.insert(weave.call);
  }
}

void Weaves::note_tangles(const record::Value& type) {
  for (const Weave& weave : open_) {
    const auto has_axis = [&](const Leaf& leaf) {
      return std::ranges::count(leaf.type->axes, weave.axis) > 0;
    };
    if (weave.call.valid() && std::ranges::any_of(leaves_of(type), has_axis)) tangled_.insert(weave.call);
  }
}

}  // namespace rosetta::flow
