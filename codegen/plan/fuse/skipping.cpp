#include "codegen/plan/fuse/skipping.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "codegen/plan/fuse/group.h"
#include "codegen/plan/fuse/hidden.h"

namespace rosetta::plan {
namespace {

constexpr std::int64_t kUsualGranule = 64;
constexpr std::int64_t kFewestColumns = 192;

class Skipper {
 public:
  Skipper(Plan& plan, Kernel& kernel, SplitId rows)
      : plan_(plan), kernel_(kernel), stages_(kernel.stages), columns_(stages_.size()), split_(rows) {}

  void run(std::size_t seed, const Diagonal& diagonal) {
    Skipping skipping{.columns = stages_[seed].nest.loops[diagonal.column].extent};
    length_ = stages_[seed].nest.loops[diagonal.column].length;
    if (!follow(seed, diagonal.column, skipping.columns)) return;
    const Linear last_shown = diagonal.last_shown - Linear(local(diagonal.row));
    const HiddenValues hidden(stages_, columns_, split_, last_shown);
    for (std::size_t nest = 0; nest < stages_.size(); ++nest) {
      if (columns_[nest].valid() && !can_stop_early(nest, hidden)) return;
    }

    skipping.shown = last_shown + Linear(kernel_.splits[split_].tile);
    skipping.granule = panels_ == 1 ? kUsualGranule : panels_;
    for (const HiddenValues::Place place : hidden.assumed_moderate())
      skipping.guards.push_back(add_guard(place));
    std::vector<Kernel::Stage> all;
    for (std::size_t nest = 0; nest < stages_.size(); ++nest) {
      const auto [first, last] = before_.equal_range(nest);
      for (auto added = first; added != last; ++added) all.push_back(std::move(added->second));
      if (columns_[nest].valid())
        stages_[nest].nest.loops[columns_[nest]].end = {{Var::Kind::Limit}, skipping.granule};
      all.push_back(std::move(stages_[nest]));
    }
    stages_ = std::move(all);
    kernel_.skipping = std::move(skipping);
    // Each thread then gets as many long tiles as short ones.
    kernel_.splits[split_].from_both_ends = true;
  }

 private:
  // Finds the loop over the columns in each nest that shares a tile of rows × columns with this one.
  bool follow(std::size_t at, LoopId column, std::int64_t extent) {
    if (columns_[at].valid() || !column.valid()) return column.valid() && columns_[at] == column;
    const Kernel::Stage& stage = stages_[at];
    if (stage.nest.running || stage.nest.loops[column].extent != extent ||
        stage.nest.loops[column].length != length_ || stage.loops.find(column).valid() ||
        stage.loops.find({}).valid()) {
      return false;
    }
    columns_[at] = column;
    const std::vector<LoopMask> masks = dependence(stage.nest);
    for (const Reference& reference : references(stage.nest)) {
      const Access& access = *reference.access;
      const LoopMask loops = dependence(access, masks);
      if (access.panel_loop == column) panels_ = std::lcm(panels_, plan_[access.buffer].panel);
      if (!has(loops, column) || (!reference.writes && !has(loops, stage.loops[split_]))) continue;
      const int dimension = cut_dimension(access, column);
      if (dimension < 0 || !follow_buffer(access, dimension, extent)) return false;
    }
    return true;
  }

  // All the kernel's accesses to a buffer must agree on its columns, and just one may write it.
  bool follow_buffer(const Access& known, int dimension, std::int64_t extent) {
    const auto writers = std::ranges::count_if(
        stages_, [&](const Kernel::Stage& stage) { return writes(stage.nest, known.buffer); });
    if (writers != 1) return writers == 0;
    for (std::size_t nest = 0; nest < stages_.size(); ++nest) {
      for (const Reference& reference : references(stages_[nest].nest)) {
        if (reference.access->buffer != known.buffer) continue;
        const Linear& index = reference.access->index[dimension];
        if (!follow(nest, index.plain_local(), extent) || index != Linear(local(columns_[nest])))
          return false;
      }
    }
    return true;
  }

  // What the kernel leaves behind must be whole, so its hidden part is filled with zeros first.
  bool can_stop_early(std::size_t at, const HiddenValues& hidden) {
    const Nest& nest = stages_[at].nest;
    const auto is_zero = [&](ExprId id) { return hidden.at({at, id}) == Hidden::Zero; };
    for (const Expr& expr : nest.exprs) {
      if (expr.kind != Expr::Kind::Reduce || !has(nest.reduced(), columns_[at])) continue;
      const bool lowest = hidden.at({at, expr.operands[0]}) == Hidden::MinusInfinity;
      if (!(expr.op == ScalarOp::Max ? lowest : expr.op == ScalarOp::Add && is_zero(expr.operands[0])))
        return false;
    }
    const std::vector<LoopMask> masks = dependence(nest);
    for (const Store& store : nest.stores) {
      const LoopMask loops = dependence(store.access, masks);
      if (!has(loops, columns_[at]) || kernel_.locals.contains(store.access.buffer)) continue;
      if (!is_zero(store.resumes ? store.resumes->piece : store.value)) return false;
      Kernel::Stage fill = stages_[at].part(loops, NestLoop::Role::Free);
      if (store.resumes) fill.nest.require(store.resumes->is_first_tile);
      fill.on_every_tile = true;
      fill.nest.stores.push_back(
          {.access = store.access, .value = fill.nest.add(constant_expr(nest[store.value].type, 0))});
      tidy(fill.nest);
      before_.emplace(at, std::move(fill));
    }
    return true;
  }

  // Adds a nest that leaves 0 in a new buffer if the value is moderate everywhere, and otherwise NaN.
  BufferId add_guard(HiddenValues::Place place) {
    const Kernel::Stage& whole = stages_[place.nest];
    const ValueType type = whole.nest[place.expr].type;
    const double largest =
        type == ValueType::F32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    Kernel::Stage test = whole.part(dependence(whole.nest)[place.expr.index()], NestLoop::Role::Reduced);
    Nest& nest = test.nest;
    ExprId value = place.expr;
    for (const double factor : {largest / HiddenValues::kModerate, 0.0})
      value = nest.map(ScalarOp::Multiply, type, {value, nest.add(constant_expr(type, factor))});
    const BufferId guard = plan_.add({.home = Buffer::Home::Scratch,
                                      .dtype = type == ValueType::F32 ? DType::F32 : DType::F64,
                                      .node = plan_[whole.nest.stores[0].access.buffer].node});
    nest.stores.push_back({.access = {guard}, .value = nest.reduce(ScalarOp::Add, value)});
    tidy(nest);
    before_.emplace(place.nest, std::move(test));
    return guard;
  }

  Plan& plan_;
  Kernel& kernel_;
  std::vector<Kernel::Stage>& stages_;
  std::vector<LoopId> columns_;
  SplitId split_;                 // of the rows
  std::optional<Length> length_;  // of the columns
  std::int64_t panels_ = 1;
  std::multimap<std::size_t, Kernel::Stage> before_;
};

}  // namespace

SplitId split_for_skipping(const Nest& nest, const Diagonal& diagonal, const PerSplit<LoopId>& loops,
                           const Splits& splits) {
  const SplitId columns = loops.find(diagonal.column);
  const bool has_whole_rows = !columns.valid() || splits[columns].tiles() == 1;
  return has_whole_rows && nest.loops[diagonal.column].extent >= kFewestColumns ? loops.find(diagonal.row)
                                                                                : SplitId();
}

void skip_hidden_columns(Plan& plan, Kernel& kernel) {
  for (std::size_t seed = 0; kernel.repeatable && seed < kernel.stages.size(); ++seed) {
    const Kernel::Stage& stage = kernel.stages[seed];
    const std::optional<Diagonal> diagonal = find_diagonal(stage.nest);
    if (!diagonal) continue;
    const SplitId rows = split_for_skipping(stage.nest, *diagonal, stage.loops, kernel.splits);
    if (rows.valid()) Skipper(plan, kernel, rows).run(seed, *diagonal);
    return;
  }
}

}  // namespace rosetta::plan
