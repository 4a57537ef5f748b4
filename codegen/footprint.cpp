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

// Sizes are reals here, since they may be too large to count.
struct Holding {
  NodeId node;
  double bytes = 0;
  const Port* output = nullptr;
};

double bytes_of(const Program& program, const Output& output) {
  auto bytes = static_cast<double>(byte_width(program.dtype(program.graph[output.node].type.element)));
  for (const AxisId axis : output.port.order) bytes *= static_cast<double>(program.graph.axes.size(axis));
  return bytes;
}

std::string describe(const Graph& graph, const Holding& array) {
  std::vector<std::string> axes;
  for (const AxisId axis :
       array.output != nullptr ? array.output->order : graph.axes_of(array.node).items()) {
    axes.push_back(fmt::format("{}={}", graph.axes[axis].name, graph.axes.size(axis)));
  }
  return fmt::format("{} [{}] of {}", array.output != nullptr ? "output " + array.output->name : "an array",
                     fmt::join(axes, ", "), format_bytes(array.bytes));
}

}  // namespace

void check_footprint(const Program& program, const Planned& planned, int threads) {
  double needed =
      static_cast<double>(planned.arena.shared) + threads * static_cast<double>(planned.arena.per_thread);
  std::vector<Holding> arrays;
  for (const Output& output : program.outputs) {
    arrays.push_back({.node = output.node, .bytes = bytes_of(program, output), .output = &output.port});
    needed += arrays.back().bytes;
  }
  const auto allowed = static_cast<double>(memory_limit());
  if (needed <= allowed) return;

  for (const auto& [node, bytes] : planned.stored)
    arrays.push_back({.node = node, .bytes = static_cast<double>(bytes)});
  const std::size_t named = std::min(arrays.size(), kArraysNamed);
  std::ranges::partial_sort(arrays, arrays.begin() + named, std::greater(), &Holding::bytes);
  arrays.resize(named);

  Diagnostic fault = {.name = "out-of-memory",
                      .message = fmt::format("the program needs {} of memory, and this process may use {}",
                                             format_bytes(needed), format_bytes(allowed))};
  for (const Holding& array : arrays) {
    const Span span = program.graph[array.node].span;
    if (&array == &arrays.front()) {
      fault.message += "; its largest is " + describe(program.graph, array);
      fault.span = span;
    } else {
      fault.notes.push_back({.text = "the next is " + describe(program.graph, array), .span = span});
    }
  }
  throw Error(fault);
}

}  // namespace rosetta
