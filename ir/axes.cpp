#include "ir/axes.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"

namespace rosetta {

AxisId AxisTable::add(Axis axis) {
  axes_.push_back(std::move(axis));
  return AxisId(axes_.size() - 1);
}

AxisId AxisTable::twin(AxisId axis) { return add({.name = (*this)[axis].name, .size = (*this)[axis].size}); }

std::int64_t AxisTable::size(AxisId axis) const {
  const Axis& found = (*this)[axis];
  if (!found.size) throw InternalError(fmt::format("axis {} has no size", found.name));
  return *found.size;
}

std::int64_t AxisTable::volume(const AxisSet& axes) const {
  constexpr std::int64_t kMaxVolume = std::int64_t{1} << 62;
  std::int64_t product = 1;
  for (const AxisId axis : axes) {
    if (__builtin_mul_overflow(product, size(axis), &product) || product > kMaxVolume) {
      throw Error("too-large", fmt::format("{} has more than 2⁶² elements", describe(axes.items())));
    }
  }
  return product;
}

std::vector<std::int64_t> AxisTable::shape(const AxisOrder& order) const {
  std::vector<std::int64_t> sizes;
  sizes.reserve(order.size());
  for (const AxisId axis : order) sizes.push_back(size(axis));
  return sizes;
}

std::string AxisTable::describe(const AxisOrder& order) const {
  std::vector<std::string> parts;
  parts.reserve(order.size());
  for (const AxisId axis : order) parts.push_back(fmt::format("{}={}", (*this)[axis].name, size(axis)));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace rosetta
