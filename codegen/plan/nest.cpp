#include "codegen/plan/nest.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <utility>

#include "base/error.h"

namespace rosetta::plan {
namespace {

void add_values(const Linear& linear, std::vector<ExprId>& values) {
  for (const Linear::Term& term : linear.terms()) {
    if (term.var.kind == Var::Kind::Value) values.emplace_back(term.var.index);
  }
}

LoopMask dependence(const Linear& linear, const std::vector<LoopMask>& of_exprs) {
  LoopMask mask = 0;
  for (const Linear::Term& term : linear.terms()) {
    if (term.var.kind == Var::Kind::Local) mask |= bit(term.var.loop());
    if (term.var.kind == Var::Kind::Value) mask |= of_exprs[term.var.index];
  }
  return mask;
}

using Renaming = std::function<ExprId(ExprId)>;

template <typename SomeAccess, typename Visit>
void for_each_index(SomeAccess& access, const Visit& visit) {
  for (auto& index : access.index) visit(index);
  if (access.index.empty()) visit(access.flat);
}

void rename_values(Access& access, const Renaming& renamed) {
  for_each_index(access, [&](Linear& index) {
    if (!index.has(Var::Kind::Value)) return;
    index = index.substituted([&](Var var) {
      if (var.kind == Var::Kind::Value) var.index = renamed(ExprId(var.index)).value;
      return Linear(var);
    });
  });
}

void rename_values(Expr& expr, const Renaming& renamed) {
  for (ExprId& operand : expr.operands) operand = renamed(operand);
  rename_values(expr.access, renamed);
}

void rename_values(Store& store, const Renaming& renamed) {
  store.value = renamed(store.value);
  rename_values(store.access, renamed);
  if (store.resumes) store.resumes = {renamed(store.resumes->is_first_tile), renamed(store.resumes->piece)};
}

void mark_inputs(const Nest& nest, std::vector<bool>& marked) {
  for (std::size_t at = nest.exprs.size(); at-- > 0;) {
    if (!marked[at]) continue;
    for (const ExprId input : inputs_of(nest.exprs[at])) marked[input.index()] = true;
  }
}

void mark(const Store& store, std::vector<bool>& marked) {
  marked[store.value.index()] = true;
  for (const ExprId input : inputs_of(store.access)) marked[input.index()] = true;
}

}  // namespace

ValueType value_type(DType dtype) {
  if (is_whole(dtype)) return ValueType::Whole;
  return dtype == DType::F64 ? ValueType::F64 : ValueType::F32;
}

Expr constant_expr(ValueType type, double value) {
  return {.type = type,
          .constant = is_real(type) ? std::bit_cast<std::int64_t>(value) : static_cast<std::int64_t>(value)};
}

Expr identity_expr(ValueType type, ScalarOp reduction) {
  if (reduction == ScalarOp::Add) return constant_expr(type, 0);
  if (reduction == ScalarOp::Multiply) return constant_expr(type, 1);
  const bool lowest = reduction == ScalarOp::Max;
  if (type == ValueType::Whole) return {.constant = lowest ? INT64_MIN : INT64_MAX};
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return constant_expr(type, lowest ? -kInfinity : kInfinity);
}

LoopMask Nest::loops_that_are(NestLoop::Role role) const {
  LoopMask mask = 0;
  for (const LoopId loop : loops.ids()) {
    if (loops[loop].role == role) mask |= bit(loop);
  }
  return mask;
}

LoopMask Nest::varying() const {
  LoopMask mask = 0;
  for (const LoopId loop : loops.ids()) {
    if (loops[loop].length) mask |= bit(loop);
  }
  return mask;
}

double Nest::volume(LoopMask over) const {
  double product = 1;
  for (const LoopId loop : loops_in(over & all_loops())) product *= static_cast<double>(loops[loop].extent);
  return product;
}

Extents Nest::extents() const {
  Extents all;
  for (const NestLoop& loop : loops) all.push_back(loop.extent);
  return all;
}

bool Nest::reduces() const {
  return std::ranges::any_of(exprs, [](const Expr& expr) { return expr.kind == Expr::Kind::Reduce; });
}

const Expr* Nest::sole_reduction() const {
  const Expr& stored = (*this)[stores[0].value];
  return stores.size() == 1 && !stores[0].adds && !running && stored.kind == Expr::Kind::Reduce ? &stored
                                                                                                : nullptr;
}

bool Nest::sums_products(const Expr& reduce) const {
  const Expr& term = (*this)[reduce.operands[0]];
  return reduce.op == ScalarOp::Add && reduce.type != ValueType::Whole && !running &&
         term.kind == Expr::Kind::Map && term.op == ScalarOp::Multiply;
}

Linear Nest::add_loop(NestLoop loop) {
  if (loop.extent == 1) return {};
  ensure(rank() < 62, "an index space has at most 2⁶² elements");
  loops.push_back(std::move(loop));
  return Linear(local(LoopId(rank() - 1)));
}

ExprId Nest::add(Expr expr) {
  exprs.push_back(std::move(expr));
  return ExprId(exprs.size() - 1);
}

ExprId Nest::load(ValueType type, Access access) {
  return add({.kind = Expr::Kind::Load, .type = type, .access = std::move(access)});
}

ExprId Nest::map(ScalarOp op, ValueType type, std::vector<ExprId> operands, NodeId check) {
  return add(
      {.kind = Expr::Kind::Map, .type = type, .op = op, .operands = std::move(operands), .check = check});
}

ExprId Nest::reduce(ScalarOp op, ExprId term, NodeId check) {
  return add(
      {.kind = Expr::Kind::Reduce, .type = (*this)[term].type, .op = op, .operands = {term}, .check = check});
}

ExprId Nest::compare(ScalarOp op, Linear linear) {
  return add({.kind = Expr::Kind::Compare, .type = ValueType::Bool, .op = op, .linear = std::move(linear)});
}

ExprId Nest::converted(ExprId value, ValueType type) {
  if ((*this)[value].type == type) return value;
  // A truth that was widened converts as well from what it was.
  const Expr& expr = (*this)[value];
  if (expr.kind == Expr::Kind::Convert && (*this)[expr.operands[0]].type == ValueType::Bool) {
    return converted(expr.operands[0], type);
  }
  return add({.kind = Expr::Kind::Convert, .type = type, .operands = {value}});
}

void Nest::require(ExprId truth) {
  condition = condition.valid() ? map(ScalarOp::And, ValueType::Bool, {condition, truth}) : truth;
}

std::vector<Reference> references(const Nest& nest) {
  std::vector<Reference> found;
  for (const Expr& expr : nest.exprs) {
    if (expr.kind == Expr::Kind::Load) found.push_back({&expr.access});
  }
  for (const Store& store : nest.stores) found.push_back({&store.access, true, store.adds});
  return found;
}

bool writes(const Nest& nest, BufferId buffer) {
  return std::ranges::any_of(nest.stores, [&](const Store& store) { return store.access.buffer == buffer; });
}

bool reads(const Nest& nest, BufferId buffer) {
  return std::ranges::any_of(nest.exprs, [&](const Expr& expr) {
    return expr.kind == Expr::Kind::Load && expr.access.buffer == buffer;
  });
}

void for_each_access(Nest& nest, const std::function<void(Access&)>& change) {
  for (Expr& expr : nest.exprs) {
    if (expr.kind == Expr::Kind::Load) change(expr.access);
  }
  for (Store& store : nest.stores) change(store.access);
}

void for_each_linear(Nest& nest, const std::function<void(Linear&)>& change) {
  for (Expr& expr : nest.exprs) {
    if (expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Compare) change(expr.linear);
  }
  for_each_access(nest, [&](Access& access) { for_each_index(access, change); });
}

std::vector<ExprId> inputs_of(const Access& access) {
  std::vector<ExprId> inputs;
  for_each_index(access, [&](const Linear& index) { add_values(index, inputs); });
  return inputs;
}

std::vector<ExprId> inputs_of(const Expr& expr) {
  return expr.kind == Expr::Kind::Load ? inputs_of(expr.access) : expr.operands;
}

std::vector<LoopMask> dependence(const Nest& nest) {
  std::vector<LoopMask> masks;
  masks.reserve(nest.exprs.size());
  for (const Expr& expr : nest.exprs) {
    LoopMask mask = dependence(expr.linear, masks) | dependence(expr.access, masks);
    for (const ExprId operand : expr.operands) mask |= masks[operand.index()];
    if (expr.kind == Expr::Kind::Reduce) {
      mask = kAfterReduction | (nest.running ? nest.all_loops() : nest.all_loops() & ~nest.reduced());
    }
    masks.push_back(mask);
  }
  return masks;
}

LoopMask dependence(const Access& access, const std::vector<LoopMask>& of_exprs) {
  LoopMask mask = 0;
  for_each_index(access, [&](const Linear& index) { mask |= dependence(index, of_exprs); });
  return mask;
}

std::vector<bool> needed_inside(const Nest& nest, const std::vector<LoopMask>& of_exprs) {
  std::vector<bool> needed(nest.exprs.size());
  for (const Expr& expr : nest.exprs) {
    if (expr.kind == Expr::Kind::Reduce) needed[expr.operands[0].index()] = true;
  }
  for (const Store& store : nest.stores) {
    if (dependence(store.access, of_exprs) & nest.reduced()) mark(store, needed);
  }
  mark_inputs(nest, needed);
  return needed;
}

void tidy(Nest& nest, const std::function<ExprId(ExprId)>& forward) {
  std::vector<ExprId> to(nest.exprs.size());
  const Renaming renamed = [&](ExprId id) { return to[id.index()]; };
  Nest shared;
  std::map<Expr, ExprId> seen;
  for (std::size_t at = 0; at < nest.exprs.size(); ++at) {
    Expr expr = nest.exprs[at];
    const ExprId earlier = forward ? forward(ExprId(at)) : ExprId{};
    if (earlier.valid()) {
      to[at] = shared.converted(renamed(earlier), expr.type);
      continue;
    }
    rename_values(expr, renamed);
    if (expr.kind == Expr::Kind::Convert) {
      const ExprId operand = expr.operands[0];
      const bool widened_truth = shared[operand].kind == Expr::Kind::Convert &&
                                 shared[shared[operand].operands[0]].type == ValueType::Bool;
      if (widened_truth) {
        to[at] = shared.converted(operand, expr.type);
        continue;
      }
    }
    const auto [place, fresh] = seen.try_emplace(expr);
    if (fresh) place->second = shared.add(std::move(expr));
    to[at] = place->second;
  }
  std::vector<bool> needed(shared.exprs.size());
  for (Store& store : nest.stores) {
    rename_values(store, renamed);
    mark(store, needed);
  }
  for (ExprId* truth : {&nest.condition, &nest.live}) {
    if (truth->valid()) needed[(*truth = renamed(*truth)).index()] = true;
  }
  mark_inputs(shared, needed);

  nest.exprs.clear();
  to.assign(shared.exprs.size(), {});
  for (std::size_t at = 0; at < shared.exprs.size(); ++at) {
    if (!needed[at]) continue;
    rename_values(shared.exprs[at], renamed);
    to[at] = nest.add(std::move(shared.exprs[at]));
  }
  for (Store& store : nest.stores) rename_values(store, renamed);
  for (ExprId* truth : {&nest.condition, &nest.live}) {
    if (truth->valid()) *truth = renamed(*truth);
  }
}

Nest uniform_liveness(const Nest& nest) {
  if (!nest.live.valid() || dependence(nest)[nest.live.index()] != 0) return {};
  Nest test{.exprs = nest.exprs, .live = nest.live};
  tidy(test);
  return test;
}

void append(Nest& nest, Nest other) {
  const std::size_t first = nest.exprs.size();
  const Renaming shifted = [&](ExprId id) { return ExprId(first + id.index()); };
  for (Expr& expr : other.exprs) {
    rename_values(expr, shifted);
    nest.add(std::move(expr));
  }
  for (Store& store : other.stores) {
    rename_values(store, shifted);
    nest.stores.push_back(std::move(store));
  }
}

void renumber_loops(Nest& nest, const PerLoop<LoopId>& to) {
  const auto moved = [&](LoopId loop) { return loop.valid() ? to[loop] : loop; };
  for_each_linear(nest, [&](Linear& linear) {
    linear = linear.at([&](LoopId loop) { return to[loop].valid() ? Linear(local(to[loop])) : Linear(); });
  });
  for_each_access(nest, [&](Access& access) { access.panel_loop = moved(access.panel_loop); });

  PerLoop<NestLoop> loops(to.empty() ? 0 : std::ranges::max(to).value + 1);
  for (const LoopId loop : nest.loops.ids()) {
    if (to[loop].valid()) loops[to[loop]] = nest.loops[loop];
  }
  nest.loops = std::move(loops);
  nest.layout_lane = moved(nest.layout_lane);
}

PerLoop<LoopId> keep_loops(Nest& nest, LoopMask kept) {
  PerLoop<LoopId> to(nest.rank());
  std::size_t count = 0;
  for (const LoopId loop : loops_in(kept)) to[loop] = LoopId(count++);
  renumber_loops(nest, to);
  return to;
}

void coalesce_loops(Nest& nest) {
  LoopMask panelled = 0;
  for (const Reference& reference : references(nest)) panelled |= bit(reference.access->panel_loop);
  std::vector<const Linear*> linears;
  for_each_linear(nest, [&](Linear& linear) { linears.push_back(&linear); });
  const auto continues = [&](LoopId outer, LoopId inner) {
    const NestLoop& a = nest.loops[outer];
    const NestLoop& b = nest.loops[inner];
    if (a.end || b.end || b.length || (a.length && a.length->unit != 1)) return false;
    if (a.extent == 1 || b.extent == 1 ||
        (a.role == NestLoop::Role::Reduced) != (b.role == NestLoop::Role::Reduced) ||
        (panelled & (bit(outer) | bit(inner))))
      return false;
    return std::ranges::all_of(linears, [&](const Linear* linear) {
      return linear->stride(local(outer)) == linear->stride(local(inner)) * b.extent;
    });
  };
  const auto absorb_one = [&](LoopId inner) {
    for (const LoopId outer : nest.loops.ids()) {
      if (outer == inner || !continues(outer, inner)) continue;
      if (const std::optional<Length>& rows = nest.loops[outer].length)
        nest.loops[inner].length = {rows->count * nest.loops[inner].extent};
      nest.loops[inner].extent *= std::exchange(nest.loops[outer].extent, 1);
      nest.loops[inner].role = std::max(nest.loops[inner].role, nest.loops[outer].role);
      nest.loops[inner].name = nest.loops[outer].name + "×" + nest.loops[inner].name;
      return true;
    }
    return false;
  };
  for (const LoopId inner : nest.loops.ids()) {
    while (absorb_one(inner)) continue;
  }
  LoopMask kept = 0;
  for (const LoopId loop : nest.loops.ids()) {
    if (nest.loops[loop].extent != 1) kept |= bit(loop);
  }
  keep_loops(nest, kept);
}

}  // namespace rosetta::plan
