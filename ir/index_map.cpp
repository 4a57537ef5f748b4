#include "ir/index_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace rosetta {

IndexRange range(const Affine& index, const AxisTable& axes) {
  IndexRange found{index.offset, index.offset};
  for (const Affine::Term& term : index.terms) {
    std::int64_t& end = term.stride < 0 ? found.least : found.greatest;
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(term.stride, axes.size(term.axis) - 1, &reach) ||
        __builtin_add_overflow(end, reach, &end)) {
      throw Error("too-large", fmt::format("a stride of {} along {} gives coordinates that overflow 64 bits",
                                           term.stride, axes[term.axis].name));
    }
  }
  return found;
}

bool has_formula(const IndexMap& map, const AxisTable& axes) {
  const auto has_one = [&](AxisId axis) { return axes[axis].formula.valid(); };
  return std::ranges::any_of(map.entries, [&](const IndexMap::Entry& entry) {
    return has_one(entry.source) || std::ranges::any_of(entry.index.terms, has_one, &Affine::Term::axis);
  });
}

bool reads_outside(const IndexMap::Entry& entry, const AxisTable& axes) {
  const auto& [terms, offset] = entry.index;
  if (offset == 0 && terms.size() == 1 && terms[0].stride == 1)
    return !axes.is_no_longer(terms[0].axis, entry.source);
  const IndexRange read = range(entry.index, axes);
  return read.least < 0 || read.greatest >= axes.least(entry.source);
}

bool reads_outside(const IndexMap& map, const AxisTable& axes) {
  return std::ranges::any_of(map.entries, [&](const auto& entry) { return reads_outside(entry, axes); });
}

}  // namespace rosetta
