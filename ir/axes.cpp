#include "ir/axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace rosetta {

AxisId AxisTable::add(Axis axis) {
  axes_.push_back(std::move(axis));
  return AxisId(axes_.size() - 1);
}

AxisId AxisTable::twin(AxisId axis) {
  const Axis& old = (*this)[axis];
  return add({.name = old.name, .size = old.size, .formula = old.formula});
}

AxisId AxisTable::counted_twin(AxisId axis) {
  const AxisId made = twin(axis);
  (*this)[made].formula = sizes.counted(formula({axis}));
  return made;
}

void AxisTable::set_size(AxisId axis, SizeId size) {
  (*this)[axis].size = sizes.most(size);
  (*this)[axis].formula = sizes.is_constant(size) ? SizeId() : size;
}

void AxisTable::follow_sizes() {
  for (Axis& axis : axes_) {
    if (axis.formula.valid()) axis.size = std::max<std::int64_t>(sizes.most(axis.formula), 1);
  }
}

// A call in which a formula gives less than 1 is refused.
std::int64_t AxisTable::least(AxisId axis) const {
  const SizeId formula = (*this)[axis].formula;
  return formula.valid() ? std::max<std::int64_t>(sizes.least(formula), 1) : size(axis);
}

bool AxisTable::varies(const AxisSet& axes) const {
  return std::ranges::any_of(axes, [&](AxisId axis) { return varies(axis); });
}

bool AxisTable::is_no_longer(AxisId axis, AxisId other) const {
  const SizeId formula = (*this)[axis].formula;
  return (formula.valid() && formula == (*this)[other].formula) || size(axis) <= least(other);
}

SizeId AxisTable::formula(const AxisSet& axes) {
  std::vector<SizeId> factors;
  for (const AxisId axis : axes)
    factors.push_back((*this)[axis].formula.valid() ? (*this)[axis].formula : sizes.constant(size(axis)));
  return sizes.product(std::move(factors));
}

std::int64_t AxisTable::size(AxisId axis) const {
  const Axis& found = (*this)[axis];
  if (!found.size) throw InternalError(fmt::format("axis {} has no size", found.name));
  return *found.size;
}

std::int64_t AxisTable::volume(const AxisSet& axes) const {
  std::int64_t product = 1;
  for (const AxisId axis : axes) {
    if (__builtin_mul_overflow(product, size(axis), &product) || product > kMaxSize) {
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
  for (const AxisId axis : order)
    parts.push_back(fmt::format("{}{}{}", (*this)[axis].name, varies(axis) ? "≤" : "=", size(axis)));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace rosetta
