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

ConsoleHost::ConsoleHost(const Program& program, std::ostream& out, ConsoleOptions options)
    : program_(program), out_(out), options_(std::move(options)) {}

void ConsoleHost::perform(const Effect& effect, std::span<const Array> values) {
  if (effect.kind == Effect::Kind::Trace) return trace(effect, values);

  std::vector<NamedArray> arrays;
  for (std::size_t at = 0; at < values.size(); ++at) {
    arrays.push_back(named(program_, effect.values.at(at), values[at]));
  }
  if (effect.kind == Effect::Kind::Print) {
    for (const NamedArray& array : arrays) print(array);
    return;
  }
  try {
    save_arrays(effect.path, arrays);
  } catch (Error& error) {
    error.diagnostic.span = effect.span;
    throw;
  }
}

void ConsoleHost::print(const NamedArray& value) {
  for (auto& [effect, bar] : bars_) bar.clear();
  const std::string text = format_table(value, options_.width);
  const bool is_table = std::ranges::count(text, '\n') > 1;
  if (has_printed_ && (is_table || last_was_table_)) out_ << '\n';
  out_ << text << std::flush;
  has_printed_ = true;
  last_was_table_ = is_table;
}

void ConsoleHost::trace(const Effect& effect, std::span<const Array> values) {
  if (!options_.progress && !options_.on_trace) return;
  const AxisTable& axes = program_.graph.axes;
  TracePoint point{
      .effect = &effect, .steps = axes.volume(AxisSet(effect.loops)), .loss = values[0].real_at(0)};
  for (std::size_t depth = 0; depth < effect.loops.size(); ++depth) {
    point.loop += (depth > 0 ? " × " : "") + axes[effect.loops[depth]].name;
    point.step = point.step * axes.size(effect.loops[depth]) + values[1 + depth].whole_at(0);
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
