#include "codegen/jit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <optional>

#include "codegen/extensions.h"
#include "codegen/loaded_object.h"
#include "codegen/objects.h"
#include "codegen/threads.h"
#include "ir/varying.h"
#include "support/corner.h"
#include "support/float_mode.h"

namespace rosetta {
namespace {

constexpr std::int64_t kArenaAlignment = 64;

std::vector<std::int64_t> shape_in_call(const AxisTable& axes, const AxisOrder& order,
                                        std::span<const std::int64_t> sizes) {
  std::vector<std::int64_t> shape;
  for (const AxisId axis : order)
    shape.push_back(axes.varies(axis) ? sizes[axes[axis].formula.index()] : axes.size(axis));
  return shape;
}

// Between an array's actual sizes and the greatest, for which compiled code lays it out.
Array reshaped(const Array& array, const std::vector<std::int64_t>& corner, std::vector<std::int64_t> shape) {
  if (array.shape() == shape) return array;
  Array copy(array.dtype(), std::move(shape));
  copy_corner(corner, byte_width(array.dtype()), array.bytes(), array.shape(), copy.bytes(), copy.shape());
  return copy;
}

// The outermost dimension needs no room beyond its actual size.
std::vector<std::int64_t> laid_out(const AxisTable& axes, const AxisOrder& order,
                                   const std::vector<std::int64_t>& actual) {
  std::vector<std::int64_t> shape = axes.shape(order);
  if (!shape.empty()) shape[0] = actual[0];
  return shape;
}

// Carries effects from generated code to the host. An exception cannot unwind through that code, so it waits
// here until the call has returned.
class EffectRelay {
 public:
  EffectRelay(const Program& program, Host& host, std::span<const std::int64_t> sizes)
      : program_(program), host_(host), sizes_(sizes), nodes_(program.effects.size()) {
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
      const std::vector<std::int64_t> shape = shape_in_call(graph.axes, ports[i].order, sizes_);
      const Array stored(program_.dtype(value.type.element), laid_out(graph.axes, ports[i].order, shape),
                         unowned);
      values.push_back(reshaped(stored, shape, shape));
    }
    return values;
  }

  const Program& program_;
  Host& host_;
  std::span<const std::int64_t> sizes_;
  std::vector<NodeId> nodes_;  // by effect
  std::exception_ptr failure_;
};

Array guarded(const Array& array, GuardPages side, bool keep_elements) {
  if (side == GuardPages::None) return array;
  const auto bytes = static_cast<std::size_t>(array.byte_count());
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
    : Executable(program, {make_plan(program, options.target)}, options) {}

Executable::Executable(const Program& program, const Fitted& fitted, const JitOptions& options)
    : compiled_(new Compiled{.program = program, .options = options}) {
  check_runs_here(options.target);
  check_footprint(program, fitted, 1);

  const Planned& planned = fitted.planned;
  int& threads = compiled_->options.threads;
  if (!planned.uses_threads) threads = 1;
  while (threads > 1 && bytes_needed(program, planned, threads) > bytes_allowed(fitted.memory)) --threads;
  compiled_->entry = compiled_->code.emplace(compile_objects(std::array{&planned}, options.target))
                         .function<Entry>(planned.entry.c_str());

  const std::int64_t bytes = planned.arena.total(threads);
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

  const AxisTable& axes = program.graph.axes;
  std::vector<std::int64_t> sizes = sizes_of_call(program, program.chosen);
  if (const SizeCheck* check = failed_check(program, sizes)) throw Error(check->fault);

  std::vector<Array> arrays;
  for (const Input& input : program.inputs) {
    Array& array = arrays.emplace_back();
    if (!input.data) continue;
    const std::vector<std::int64_t> shape = shape_in_call(axes, input.port.order, sizes);
    array =
        guarded(reshaped(input.data->converted(input.dtype), shape, laid_out(axes, input.port.order, shape)),
                options.guard_pages, /*keep_elements=*/true);
  }
  for (const Output& output : program.outputs) {
    const Array fresh(program.dtype(program.graph[output.node].type.element),
                      laid_out(axes, output.port.order, shape_in_call(axes, output.port.order, sizes)));
    arrays.push_back(guarded(fresh, options.guard_pages, /*keep_elements=*/false));
  }
  std::vector<void*> pointers(arrays.size());
  std::ranges::transform(arrays, pointers.begin(), &Array::bytes);

  EffectRelay relay(program, host, sizes);
  static_assert(sizeof host.interrupted == sizeof(std::int32_t));
  CallState state = {.threads = threads,
                     .stream = host.stream,
                     .interrupted = reinterpret_cast<const std::int32_t*>(&host.interrupted),
                     .perform = EffectRelay::perform,
                     .host = &relay,
                     .sizes = sizes.data()};
  const Pinning pinning(threads);
  const DefaultFloatMode mode;
  compiled_->entry(pointers.data(), compiled_->arena.get(), &state);

  relay.rethrow();
  if (state.fault != CallState::kNoFault)
    throw fault_at(program, NodeId(state.fault), fmt::to_string(state.fault_value));
  if (host.interrupted != 0) throw interruption();
  std::vector<Array> results;
  for (std::size_t slot = program.inputs.size(); const Output& output : program.outputs) {
    const std::vector<std::int64_t> shape = shape_in_call(axes, output.port.order, sizes);
    results.push_back(reshaped(arrays[slot++], shape, shape));
  }
  return results;
}

}  // namespace rosetta
