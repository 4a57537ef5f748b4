#include "codegen/footprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "runtime/memory.h"

namespace rosetta {
namespace {

constexpr std::size_t kArraysNamed = 3;

struct Holding {
  Span span;
  double bytes = 0;
  std::string what = "an array";
  AxisOrder axes;
  bool is_tape = false;
};

double bytes_of(const Program& program, const Output& output) {
  auto bytes = static_cast<double>(byte_width(program.dtype(program.graph[output.node].type.element)));
  for (const AxisId axis : output.port.order) bytes *= static_cast<double>(program.graph.axes.size(axis));
  return bytes;
}

std::string describe(const Graph& graph, const Holding& array) {
  if (array.is_tape) return fmt::format("{}, of {}", array.what, format_bytes(array.bytes));
  std::vector<std::string> axes;
  for (const AxisId axis : array.axes) {
    axes.push_back(fmt::format("{}={}", graph.axes[axis].name, graph.axes.size(axis)));
  }
  return fmt::format("{} [{}] of {}", array.what, fmt::join(axes, ", "), format_bytes(array.bytes));
}

std::vector<Holding> holdings(const Program& program, const Fitted& fitted) {
  const Graph& graph = program.graph;
  std::vector<Holding> arrays;
  for (const Output& output : program.outputs) {
    arrays.push_back({.span = graph[output.node].span,
                      .bytes = bytes_of(program, output),
                      .what = "output " + output.port.name,
                      .axes = output.port.order});
  }
  edit::NodeSet taped;
  for (const Tape& tape : fitted.tapes) {
    arrays.push_back({.span = tape.span,
                      .bytes = tape.bytes,
                      .what = "the tape of the loop over " + graph.axes[tape.axis].name,
                      .is_tape = true});
    taped.insert(tape.values.begin(), tape.values.end());
  }
  for (const auto& [node, bytes] : fitted.planned.stored) {
    if (taped.contains(node)) continue;
    arrays.push_back(
        {.span = graph[node].span, .bytes = static_cast<double>(bytes), .axes = graph.axes_of(node).items()});
  }
  for (const Input& input : program.inputs) {
    if (!input.data) continue;
    Holding& array = arrays.emplace_back(Holding{.span = input.port.span,
                                                 .bytes = static_cast<double>(input.data->byte_count()),
                                                 .axes = input.port.order});
    if (!input.port.name.empty()) array.what = "the data of " + input.port.name;
  }
  return arrays;
}

}  // namespace

double bytes_needed(const Program& program, const Planned& planned, int threads) {
  double needed = static_cast<double>(bytes_in_arrays()) + static_cast<double>(planned.arena.shared) +
                  threads * static_cast<double>(planned.arena.per_thread);
  for (const Output& output : program.outputs) needed += bytes_of(program, output);
  return needed;
}

double bytes_allowed(std::optional<std::int64_t> memory) {
  return static_cast<double>(std::min(memory_limit(), memory.value_or(memory_limit())));
}

void check_footprint(const Program& program, const Fitted& fitted, int threads) {
  const double needed = bytes_needed(program, fitted.planned, threads);
  const double allowed = bytes_allowed(fitted.memory);
  if (needed <= allowed) return;

  std::vector<Holding> arrays = holdings(program, fitted);
  std::ranges::stable_sort(arrays, std::greater(), &Holding::bytes);
  arrays.resize(std::min(arrays.size(), kArraysNamed));

  const bool is_users = allowed < static_cast<double>(memory_limit());
  Diagnostic fault = {
      .name = "out-of-memory",
      .message = fmt::format("the program needs {} of memory{}, and {} {}", format_bytes(needed),
                             fitted.has_checkpoints ? " even with checkpoints" : "",
                             is_users ? "--memory allows" : "this process may use", format_bytes(allowed))};
  for (const Holding& array : arrays) {
    if (&array == &arrays.front()) {
      fault.message += "; its largest is " + describe(program.graph, array);
      fault.span = array.span;
    } else {
      fault.notes.push_back({.text = "the next is " + describe(program.graph, array), .span = array.span});
    }
  }
  throw Error(fault);
}

}  // namespace rosetta
