#include "ir/lower.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "ir/derive/differentiate.h"
#include "ir/edit/rewrite.h"
#include "ir/passes/branch_slots.h"
#include "ir/passes/compact.h"
#include "ir/passes/compensate_sums.h"
#include "ir/passes/crop_masked.h"
#include "ir/passes/fission.h"
#include "ir/passes/formulas.h"
#include "ir/passes/induction.h"
#include "ir/passes/merge_loops.h"
#include "ir/passes/merge_rows.h"
#include "ir/passes/pool_first.h"
#include "ir/passes/prune_loops.h"
#include "ir/passes/replay.h"
#include "ir/passes/scale_last.h"
#include "ir/passes/simplify.h"
#include "ir/passes/sparse_updates.h"
#include "ir/passes/split_loops.h"
#include "ir/passes/variables.h"

namespace rosetta {
namespace {

using namespace passes;
using edit::Nodes;

template <typename... Kinds>
bool has(const Graph& graph) {
  for (std::size_t index = 0; index < graph.size(); ++index) {
    if ((graph[NodeId(index)].is<Kinds>() || ...)) return true;
  }
  return false;
}

struct Pass {
  std::string_view name;
  std::variant<void (*)(Program&), void (*)(Program&, Taping&)> run;
  bool (*has_work)(const Graph& graph) = nullptr;  // null if it always runs
  std::optional<Backend> only_for;
};

constexpr Pass kPasses[] = {
    {"expand-replays", expand_replays, has<op::Replay>},
    {"erase-idle-variables", erase_idle_variables},
    {"pool-first", pool_first, has<op::Reduce>},  // before derivatives, which it makes cheaper too
    {"split-loops", split_loops, has<op::Gradient>},
    {"differentiate", [](Program& program, Taping& taping) { derive::differentiate(program, taping); },
     has<op::Gradient, op::Weave>},
    {"stabilise", stabilise},  // before folding, which would overflow
    {"merge-loops", merge_loops, has<op::Loop>},
    {"prune-loops", prune_loops, has<op::Loop>},
    {"bypass-loops", bypass_loops, has<op::Loop>},
    {"expand-plain-softmaxes", expand_plain_softmaxes, has<op::Formula>, Backend::Xla},
    {"expand-formulas", expand_formulas, has<op::Formula>},
    {"simplify", simplify},
    {"hoist-products", hoist_products, has<op::Loop>},
    {"sink-sums", sink_sums, has<op::Loop>},
    {"sink-products", sink_products, has<op::Loop>},
    {"bypass-loops", bypass_loops, has<op::Loop>},
    {"replace-counters", replace_counters, has<op::Loop>},
    {"compensate-sums", compensate_sums, has<op::Loop>},
    {"prune-loops", prune_loops, has<op::Loop>},
    {"simplify", simplify},
    {"scale-last", scale_last, has<op::Reduce>},
    {"merge-rows", merge_rows, has<op::Contract>, Backend::Native},
    {"update-sparsely", update_sparsely, has<op::Scatter>, Backend::Native},
    {"enter-through-slots", enter_through_slots, has<op::Enter>},
    {"crop-masked", crop_masked, has<op::Coordinate>, Backend::Native},
};

std::vector<Type> root_types(const Program& program) {
  std::vector<Type> types;
  for (const NodeId root : program.roots()) {
    ensure(program.graph[root].free.empty(), "a root lies outside every region");
    types.push_back(program.graph[root].type);
  }
  return types;
}

// The graph checks each node as it is added, and compact() adds them all again.
std::vector<Tape> run_passes(Program& program, std::span<const Pass> passes, Backend backend,
                             const Checkpoints& checkpoints) {
  Taping taping{checkpoints, program.graph.axes.count()};
  const std::vector<Type> types = root_types(program);
  compact(program);
  for (const Pass& pass : passes) {
    if (pass.only_for.value_or(backend) != backend) continue;
    if (pass.has_work != nullptr && !pass.has_work(program.graph)) continue;
    try {
      const Nodes roots = program.roots();
      const std::size_t size = program.graph.size();
      if (const auto* run = std::get_if<0>(&pass.run)) {
        (*run)(program);
      } else {
        std::get<1>(pass.run)(program, taping);
      }
      if (program.graph.size() != size || program.roots() != roots) compact(program);
      ensure(root_types(program) == types, "the roots keep their types");
    } catch (const InternalError& error) {
      throw InternalError(fmt::format("in the pass {}: {}", pass.name, error.what()));
    }
  }
  return find_tapes(program, taping);
}

}  // namespace

std::vector<Tape> expand_derivatives(Program& program) {
  const Pass* last = std::ranges::find(kPasses, "prune-loops", &Pass::name);
  return run_passes(program, {kPasses, last + 1}, Backend::Native, {});
}

std::vector<Tape> lower(Program& program, Backend backend, const Checkpoints& checkpoints) {
  std::vector<Tape> tapes = run_passes(program, kPasses, backend, checkpoints);
  ensure(!has<op::Variable, op::Detach, op::Live, op::Formula, op::Determinant, op::Custom, op::Gradient,
              op::Replay, op::Weave>(program.graph),
         "the passes leave only what an engine can run");
  return tapes;
}

}  // namespace rosetta
