#include "tools/driver/pipeline.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "codegen/fit.h"
#include "ir/reference/interpreter.h"
#include "runtime/replace_file.h"
#include "runtime/save.h"
#include "support/default_threads.h"
#include "xla/engine.h"

namespace rosetta::driver {
namespace {

void check_saves(const Program& program) {
  for (const NodeId node : program.graph.reachable(program.roots())) {
    const auto* performed = program.graph[node].as<op::Effect>();
    if (performed == nullptr) continue;
    const Effect& effect = program.effects[performed->effect.index()];
    if (effect.kind != Effect::Kind::Save) continue;
    std::vector<NamedArray> values;
    values.reserve(effect.values.size());
    for (const Port& port : std::span(effect.values).first(count_arrays(effect)))
      values.push_back(named(program, port));
    // A folder with a number in its name is known only at run time.
    const bool is_folder_known =
        std::ranges::none_of(effect.text | std::views::drop(1),
                             [](const std::string& piece) { return piece.find('/') != std::string::npos; });
    try {
      check_savable(effect.path, values);
      if (is_folder_known) check_replaceable(effect.path);
    } catch (Error& error) {
      error.diagnostic.span = effect.span;
      throw;
    }
  }
}

class Watched {
 public:
  Watched(const RunOptions& options, Host& host) : options_(options) { options_.watch(&host); }
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched() { options_.watch(nullptr); }

 private:
  const RunOptions& options_;
};

std::vector<Array> execute(Program& program, const RunOptions& options, Host& host) {
  if (options.engine != Engine::Jit) {
    lower(program, options.engine == Engine::Xla ? Backend::Xla : Backend::Native);
    check_saves(program);
    const Watched watched(options, host);
    if (options.engine == Engine::Xla) return xla::Engine().run(program, options.xla, host);
    return interpret(program, host);
  }
  const JitOptions jit{.target = find_target(options.cpu, options.forced),
                       .threads = options.threads > 0 ? options.threads : default_threads(),
                       .guard_pages = options.guard_pages};
  const Fitted fitted = lower_to_fit(program, jit.target, options.memory);
  check_saves(program);
  Executable executable(program, fitted, jit);
  const Watched watched(options, host);
  return executable.run(host);
}

}  // namespace

std::vector<NamedArray> run(Program& program, const RunOptions& options, Host& host) {
  std::vector<Array> arrays = execute(program, options, host);
  std::vector<NamedArray> outputs;
  outputs.reserve(arrays.size());
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    outputs.push_back(named(program, program.outputs[at].port, std::move(arrays[at])));
  }
  return outputs;
}

std::size_t count_arrays(const Effect& effect) {
  return effect.values.size() - (effect.text.empty() ? 0 : effect.text.size() - 1);
}

NamedArray named(const Program& program, const Port& port, Array array) {
  NamedArray value{.name = port.name, .array = std::move(array)};
  for (const AxisId id : port.order) {
    const Axis& axis = program.graph.axes[id];
    value.dimensions.push_back({axis.name, axis.labels});
  }
  return value;
}

}  // namespace rosetta::driver
