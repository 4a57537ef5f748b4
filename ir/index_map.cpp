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

bool reads_outside(const IndexMap::Entry& entry, const AxisTable& axes) {
  const IndexRange read = range(entry.index, axes);
  return read.least < 0 || read.greatest >= axes.size(entry.source);
}

bool reads_outside(const IndexMap& map, const AxisTable& axes) {
  return std::ranges::any_of(map.entries, [&](const auto& entry) { return reads_outside(entry, axes); });
}

}  // namespace rosetta
