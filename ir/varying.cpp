#include "ir/varying.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

namespace rosetta {

AxisOrder callers_axes(const Program& program) {
  AxisOrder axes;
  for (const Input& input : program.inputs) {
    if (input.role != Input::Role::Argument) continue;
    for (const AxisId axis : input.port.order) {
      if (program.graph.axes[axis].formula.valid() && std::ranges::count(axes, axis) == 0)
        axes.push_back(axis);
    }
  }
  return axes;
}

std::vector<std::int64_t> sizes_of_call(const Program& program, const GivenSizes& given) {
  const std::span<const SizeRule> rules = program.graph.axes.sizes.rules();
  std::vector<std::int64_t> sizes(rules.size());
  for (std::size_t size = 0; size < rules.size(); ++size) {
    const auto found = given.find(SizeId(size));
    sizes[size] = found != given.end() ? found->second : program.graph.axes.sizes.most(SizeId(size));
  }
  work_out_sizes(rules, sizes.data());
  return sizes;
}

const SizeCheck* failed_check(const Program& program, const std::vector<std::int64_t>& sizes) {
  for (const SizeCheck& check : program.size_checks) {
    if (!check.unless_passed.valid() && sizes[check.lesser.index()] > sizes[check.greater.index()])
      return &check;
  }
  return nullptr;
}

void fix_chosen_sizes(Program& program) {
  AxisTable& axes = program.graph.axes;
  for (const auto& [size, value] : program.chosen) {
    if (axes.sizes[size].kind == SizeRule::Kind::Given) axes.sizes.narrow(size, value, value);
  }
  for (const auto& [size, value] : program.chosen) {
    if (axes.sizes.least(size) <= value && value <= axes.sizes.most(size)) continue;
    const auto has_it = [&, formula = size](AxisId axis) { return axes[axis].formula == formula; };
    const auto input = std::ranges::find_if(
        program.inputs, [&](const Input& one) { return std::ranges::any_of(one.port.order, has_it); });
    throw Error("data-size",
                fmt::format("an input has {} elements along axes that the other sizes give {}", value,
                            axes.sizes.most(size)),
                input != program.inputs.end() ? input->port.span : Span());
  }
  for (const SizeCheck& check : program.size_checks) {
    if (check.unless_passed.valid() || axes.sizes.least(check.lesser) <= axes.sizes.most(check.greater))
      continue;
    std::vector<std::string> sizes;
    for (std::size_t at = 0; at < axes.count(); ++at) {
      const Axis& axis = axes[AxisId(at)];
      const auto chosen = program.chosen.find(axis.formula);
      const std::string text =
          chosen == program.chosen.end() ? "" : fmt::format("{}={}", axis.name, chosen->second);
      if (!text.empty() && std::ranges::count(sizes, text) == 0) sizes.push_back(text);
    }
    Diagnostic fault = check.fault;
    fault.message += fmt::format("; the sizes are {}", fmt::join(sizes, ", "));
    throw Error(std::move(fault));
  }
  axes.follow_sizes();
}

}  // namespace rosetta
