#include "tools/driver/console_host.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>
#include <vector>

#include "runtime/print.h"
#include "runtime/save.h"
#include "tools/driver/pipeline.h"

namespace rosetta::driver {
namespace {

std::map<const Effect*, NodeId> outermost_loops(const Program& program) {
  const Graph& graph = program.graph;
  std::map<const Effect*, NodeId> found;
  for (const NodeId outer : graph.reachable(program.roots())) {
    if (!graph[outer].free.empty() || !(graph[outer].is<op::Loop>() || graph[outer].is<op::Effect>()))
      continue;
    const auto is_within = [&](NodeId node) { return node == outer || !graph[node].free.empty(); };
    for (const NodeId node : graph.reachable({&outer, 1}, is_within)) {
      if (const auto* effect = graph[node].as<op::Effect>(); effect != nullptr && is_within(node))
        found[&program.effects[effect->effect.index()]] = outer;
    }
  }
  return found;
}

// Bounds that no run comes near may have a product that does not fit.
std::int64_t step_through(std::int64_t outer, std::int64_t size, std::int64_t position) {
  return combine_sizes(SizeRule::Kind::Sum, combine_sizes(SizeRule::Kind::Product, outer, size), position);
}

}  // namespace

ConsoleHost::ConsoleHost(const Program& program, std::ostream& out, ConsoleOptions options)
    : program_(program), out_(out), options_(std::move(options)) {}

std::string ConsoleHost::filled(const Effect& effect, std::span<const Array> values) const {
  std::string text = effect.text.front();
  for (auto piece = effect.text.begin(); const Array& scalar : values.subspan(count_arrays(effect))) {
    text += effect.kind == Effect::Kind::Save ? format_exactly(scalar, 0)
                                              : format_element(scalar, 0, options_.digits);
    text += *++piece;
  }
  return text;
}

void ConsoleHost::perform(const Effect& effect, std::span<const Array> values) {
  end_bars_of_earlier_loops(effect);
  if (effect.kind == Effect::Kind::Trace) return trace(effect, values);

  if (effect.kind == Effect::Kind::Print && !effect.text.empty())
    return write(filled(effect, values) + '\n', false);

  std::vector<NamedArray> arrays;
  for (std::size_t at = 0; at < count_arrays(effect); ++at) {
    arrays.push_back(named(program_, effect.values.at(at), values[at]));
  }
  if (effect.kind == Effect::Kind::Print) {
    for (const NamedArray& array : arrays) print(array);
    return;
  }
  try {
    save_arrays(effect.text.empty() ? effect.path : filled(effect, values), arrays);
  } catch (Error& error) {
    error.diagnostic.span = effect.span;
    throw;
  }
}

// A loop that stops early never comes to its last step.
void ConsoleHost::end_bars_of_earlier_loops(const Effect& effect) {
  if (bars_.empty()) return;
  if (outermost_.empty()) outermost_ = outermost_loops(program_);
  std::erase_if(bars_, [&](const auto& bar) { return outermost_[bar.first] != outermost_[&effect]; });
}

void ConsoleHost::print(const NamedArray& value) {
  const std::string text = format_table(value, options_.width, options_.digits);
  write(text, std::ranges::count(text, '\n') > 1);
}

void ConsoleHost::write(const std::string& text, bool is_table) {
  for (auto& [effect, bar] : bars_) bar.clear();
  if (has_printed_ && (is_table || last_was_table_)) out_ << '\n';
  out_ << text << std::flush;
  has_printed_ = true;
  last_was_table_ = is_table;
}

void ConsoleHost::trace(const Effect& effect, std::span<const Array> values) {
  if (!options_.progress && !options_.on_trace) return;
  const AxisTable& axes = program_.graph.axes;
  TracePoint point{.effect = &effect, .steps = 1, .loss = values[0].real_at(0)};
  for (std::size_t depth = 0; depth < effect.loops.size(); ++depth) {
    point.loop += (depth > 0 ? " × " : "") + axes[effect.loops[depth]].name;
    const std::int64_t size = axes.size(effect.loops[depth]);
    point.step = step_through(point.step, size, values[1 + depth].whole_at(0));
    point.steps = step_through(point.steps, size, 0);
  }
  if (options_.on_trace) options_.on_trace(point);
  if (!options_.progress) return;

  auto bar = bars_.find(&effect);
  if (bar == bars_.end()) {
    bar = bars_.try_emplace(&effect, std::cerr, point.loop, point.steps, terminal_width(STDERR_FILENO, 80))
              .first;
  }
  bar->second.update(point.step, point.loss);
  if (point.step + 1 == point.steps) bars_.erase(bar);
}

}  // namespace rosetta::driver
