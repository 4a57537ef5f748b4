#include "codegen/jit.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <optional>

#include "codegen/extensions.h"
#include "codegen/footprint.h"
#include "codegen/loaded_object.h"
#include "codegen/objects.h"
#include "codegen/threads.h"
#include "support/float_mode.h"

namespace rosetta {
namespace {

constexpr std::int64_t kArenaAlignment = 64;

// Carries effects from generated code to the host. An exception cannot unwind through that code, so it waits
// here until the call has returned.
class EffectRelay {
 public:
  EffectRelay(const Program& program, Host& host)
      : program_(program), host_(host), nodes_(program.effects.size()) {
    for (const NodeId node : program.graph.reachable(program.roots())) {
      if (const auto* effect = program.graph[node].as<op::Effect>()) nodes_[effect->effect.index()] = node;
    }
  }

  static std::int32_t perform(void* self, std::int64_t effect, void* const* arrays) noexcept {
    auto& relay = *static_cast<EffectRelay*>(self);
    try {
      relay.host_.perform(relay.program_.effects[effect], relay.borrow(effect, arrays));
      return 0;
    } catch (...) {
      relay.failure_ = std::current_exception();
      return 1;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  [[nodiscard]] std::vector<Array> borrow(std::int64_t effect, void* const* arrays) const {
    const Graph& graph = program_.graph;
    const std::vector<Port>& ports = program_.effects[effect].values;
    std::vector<Array> values;
    values.reserve(ports.size());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Node& value = graph[graph[nodes_[effect]].operands[i + 1]];
      const std::shared_ptr<std::byte> unowned(std::shared_ptr<void>(), static_cast<std::byte*>(arrays[i]));
      values.emplace_back(program_.dtype(value.type.element), graph.axes.shape(ports[i].order), unowned);
    }
    return values;
  }

  const Program& program_;
  Host& host_;
  std::vector<NodeId> nodes_;  // by effect
  std::exception_ptr failure_;
};

Array guarded(const Array& array, GuardPages side, bool keep_elements) {
  if (side == GuardPages::None) return array;
  const auto bytes = static_cast<std::size_t>(array.count() * byte_width(array.dtype()));
  Array copy(array.dtype(), array.shape(), map_guarded(bytes, side));
  if (keep_elements) std::memcpy(copy.bytes(), array.bytes(), bytes);
  return copy;
}

}  // namespace

struct Executable::Compiled {
  const Program& program;
  JitOptions options;
  std::optional<LoadedObject> code;
  Entry entry = nullptr;
  std::shared_ptr<std::byte> arena;
};

Executable::Executable(const Program& program, const JitOptions& options)
    : compiled_(new Compiled{.program = program, .options = options}) {
  check_runs_here(options.target);
  const Planned planned = make_plan(program, options.target);
  check_footprint(program, planned, options.threads);

  if (!planned.uses_threads) compiled_->options.threads = 1;
  compiled_->entry =
      compiled_->code.emplace(compile_objects(planned, options.target)).function<Entry>(kEntryName);

  const std::int64_t bytes = planned.arena.total(compiled_->options.threads);
  compiled_->arena = options.guard_pages == GuardPages::None
                         ? map_arena(bytes)
                         : map_guarded((bytes + kArenaAlignment - 1) & -kArenaAlignment, options.guard_pages);
}

Executable::~Executable() = default;

std::vector<Array> Executable::run(Host& host) { return run(host, compiled_->options.threads); }

std::vector<Array> Executable::run(Host& host, int most_threads) {
  const Program& program = compiled_->program;
  const JitOptions& options = compiled_->options;
  const int threads = std::min(options.threads, most_threads);

  std::vector<Array> arrays;
  for (const Input& input : program.inputs) {
    arrays.push_back(
        input.data ? guarded(input.data->converted(input.dtype), options.guard_pages, /*keep_elements=*/true)
                   : Array());
  }
  for (const Output& output : program.outputs) {
    const Array fresh(program.dtype(program.graph[output.node].type.element),
                      program.graph.axes.shape(output.port.order));
    arrays.push_back(guarded(fresh, options.guard_pages, /*keep_elements=*/false));
  }
  std::vector<void*> pointers(arrays.size());
  std::ranges::transform(arrays, pointers.begin(), &Array::bytes);

  EffectRelay relay(program, host);
  static_assert(sizeof host.interrupted == sizeof(std::int32_t));
  CallState state = {.threads = threads,
                     .stream = host.stream,
                     .interrupted = reinterpret_cast<const std::int32_t*>(&host.interrupted),
                     .perform = EffectRelay::perform,
                     .host = &relay};
  const Pinning pinning(threads);
  const DefaultFloatMode mode;
  compiled_->entry(pointers.data(), compiled_->arena.get(), &state);

  relay.rethrow();
  if (state.fault != CallState::kNoFault) {
    const NodeId node(state.fault);
    if (program.graph[node].is<op::CheckIndex>()) throw index_fault(program.graph, node, state.fault_value);
    throw overflow_fault(program.graph, node);
  }
  if (host.interrupted != 0) throw interruption();
  return {arrays.end() - std::ssize(program.outputs), arrays.end()};
}

}  // namespace rosetta
