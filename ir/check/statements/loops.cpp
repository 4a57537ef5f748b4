#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/index/indexer.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

// Checks a loop's body once, and binds the names that it assigns to what comes out.
class LoopChecker {
 public:
  LoopChecker(Context& cx, Scope& scope, const syntax::Loop& syntax, Span span)
      : cx_(cx), scope_(scope), syntax_(syntax), span_(span), loop_{.name = syntax.axis} {}

  record::Statement run() {
    const Context::Nested nested(cx_, span_);
    const AxisId axis = read_axis();
    std::vector<std::string> axes = scope_.loop_names();
    axes.push_back(syntax_.axis.text);
    loop_.targets.add(syntax_.body, std::move(axes));
    for (const auto* targets : {&loop_.targets.assigned, &loop_.targets.collects}) {
      for (const auto& target : *targets) names_.insert(target.first);
    }

    const std::size_t depth = cx_.regions.all().size();
    std::optional<Binding> shadowed;
    if (const Binding* function = scope_.local(syntax_.axis.text)) shadowed = *function;
    const auto leave = [&] {
      scope_.bindings.erase(syntax_.axis.text);
      if (shadowed) scope_.bindings[syntax_.axis.text] = *shadowed;
      std::erase(scope_.loops, &loop_);
      if (syntax_.until) cx_.ledger.note_counting(axis, false);
      if (cx_.regions.all().size() > depth) end_axes(cx_, cx_.regions.leave().counts);
    };
    record::Statement made{
        .kind = record::Statement::Kind::Loop, .symbol = cx_.recorder.loop(span_), .axis = axis};
    try {
      enter(axis);
      made.region = loop_.region->id;
      cx_.recorder.open_block();
      check_block(cx_, scope_, syntax_.body);
      made.body = cx_.recorder.close_block();
      if (cx_.recovery.gave_up) throw AlreadyReported{};
      if (syntax_.until) made.value = stop_when_true();
      for (const OpenLoop::Carried& carried : loop_.carried)
        made.carried.push_back(cx_.recorder.name(scope_, carried.name, carried.entry, {}));
      close();
    } catch (...) {
      leave();
      throw;
    }
    leave();
    return made;
  }

 private:
  // What a name holds once the loop is closed: each leaf is a result, or where that is negative, the same in
  // every iteration.
  struct Outcome {
    std::string name;
    Value like;
    std::vector<int> results;
  };

  // It has no size until the loop ends. One from -D is the bound.
  AxisId read_bounded_axis() {
    const syntax::Name& name = syntax_.axis;
    most_ = read_size(cx_, scope_, *syntax_.size, evaluate_data(cx_, scope_, *syntax_.size),
                      "the bound of axis " + name.text);
    bound_ = length(cx_, most_);
    claim_for_counting(cx_, scope_, name.text);
    AxisId axis = axis_named(cx_, scope_, name);
    if (cx_.ledger[axis].overridden) {
      bound_ = length(cx_, most_ = cx_.ledger[axis].size);
      axis = cx_.ledger.renew(axis);
      if (scope_.is_function()) scope_.own_axes[name.text] = axis;
    }
    if (cx_.ledger.find_size(axis)) {
      Fault("resized-axis", name.span,
            fmt::format("`for {0} ≤ …` gives axis {0} its size, but it has one already; use another name",
                        name.text))
          .note(cx_.say.origins({axis}))
          .raise();
    }
    cx_.ledger.mention(axis, name.span);
    if (cx_.regions.weave() != nullptr) cx_.ledger.note_per_slice(axis);
    return axis;
  }

  record::ExprId stop_when_true() {
    const Operand condition = evaluate_condition(cx_, scope_, *syntax_.until, "until");
    Region& region = *loop_.region;
    Graph& graph = cx_.graph;
    const NodeId done = graph.map(ScalarOp::Add, {region.position, graph.whole(1)});
    region.nexts[0] = graph.map(ScalarOp::Where, {condition.value.tensor()->node, done, region.nexts[0]});
    return condition.expr;
  }

  AxisId read_axis() {
    const syntax::Name& name = syntax_.axis;
    const AxisId axis = syntax_.until  ? read_bounded_axis()
                        : syntax_.size ? declare_size(cx_, scope_, name, *syntax_.size)
                                       : axis_named(cx_, scope_, name);
    if (!syntax_.until) most_ = cx_.ledger.coordinates(axis, name.span);
    const Binding* taken = scope_.local(name.text);
    if (taken != nullptr && !taken->value.failed() && taken->value.function() == nullptr) {
      Fault("loop-name", name.span,
            fmt::format(
                "inside `for {0}` the value `{0}` is the coordinate, but that name is taken; rename {1}",
                name.text,
                taken->coordinate_of.valid() ? fmt::format("the inner loop, as in `for {}′`", name.text)
                                             : "the value"))
          .label(taken->span, "taken here")
          .label(name.span, "")
          .raise();
    }
    return axis;
  }

  void enter(AxisId axis) {
    AxisId room = axis;
    if (syntax_.until) {
      cx_.ledger.note_counting(axis, true);
      AxisTable& axes = cx_.graph.axes;
      room = axes.add({.name = syntax_.axis.text});
      axes.set_size(room, axes.sizes.room_for(most_));
    } else if (cx_.ledger.is_padded(axis)) {
      bound_ = length(cx_, axis);
    }
    loop_.region = &cx_.regions.open_loop(axis, most_, room, bound_);
    // A first value before the loop is no mistake, even if the body does not read it.
    for (const std::string& name : names_) {
      if (Binding* binding = scope_.local(name)) binding->must_be_read = false;
    }
    loop_.opened_at = cx_.tick();
    scope_.loops.push_back(&loop_);
    scope_.bindings[syntax_.axis.text] = {.value = Tensor{cx_.graph.variable(loop_.region->position)},
                                          .span = syntax_.axis.span,
                                          .serial = cx_.new_serial(),
                                          .coordinate_of = axis};
  }

  void carry_out(const OpenLoop::Carried& carried) {
    Binding& binding = *scope_.local(carried.name);
    names_.erase(carried.name);
    if (!binding.declared.exists()) {  // a statement that assigns it has failed
      binding.value = {};
      return;
    }
    // Only a declaration in the body can have changed the type.
    const Value next =
        conform(cx_, {binding.value, binding.span}, carried.entry,
                {.subject = fmt::format("`{}` enters the loop as", carried.name), .error = "carried-type"});
    Outcome outcome{carried.name, carried.entry};
    if (binding.declared.by_loop) {
      binding.declared = carried.declared_before;
    } else if (binding.value.tensor()->type.axes() == next.tensor()->type.axes()) {
      outcome.like = binding.value;
    } else {
      binding.declared.like = carried.entry;
    }
    std::size_t slot = carried.first_slot;
    for (const NodeId node : nodes_of(next)) {
      loop_.region->nexts[slot] = node;
      outcome.results.push_back(static_cast<int>(slot++));
    }
    if (loop_.read_first.contains(carried.name)) binding.must_be_read = false;
    outcomes_.push_back(std::move(outcome));
  }

  // A slot that nothing reads, and whose first value is therefore of no account.
  void keep_last(const std::string& name, const Value& value) {
    Region& region = *loop_.region;
    Outcome outcome{name, value};
    for (const Tensor& leaf : leaves(value)) {
      const bool varies = cx_.graph[leaf.node].free.contains(region.id);
      outcome.results.push_back(varies ? static_cast<int>(region.firsts.size()) : -1);
      if (!varies) continue;
      region.firsts.push_back(cx_.graph.broadcast(
          cx_.is_whole(leaf.node) ? cx_.graph.whole(0) : cx_.graph.real(0), leaf.type.axes()));
      region.nexts.push_back(leaf.node);
    }
    outcomes_.push_back(std::move(outcome));
  }

  void bind_exits(const Outcome& outcome, NodeId closed, AxisId axis) {
    using Kind = Flow::Exit::Kind;
    Graph& graph = cx_.graph;
    const int slots = graph[closed].as<op::Loop>()->slots;
    Binding& binding = *scope_.local(outcome.name);
    auto result = outcome.results.begin();
    binding.value = map_leaves(outcome.like, [&](const Tensor& leaf) {
      const int index = *result++;
      const NodeId inner = index < 0 ? leaf.node : graph[closed].operands[slots + index];
      NodeId node = index < 0 ? inner : graph.result(closed, index);
      if (index >= slots) node = with_padding(cx_, node, {axis});
      const Value exit = fresh(cx_, Tensor{node, leaf.type}, binding);
      const Kind kind = graph[inner].is<op::Variable>() ? Kind::Assigned : Kind::Converted;
      cx_.flow.note_exit(exit.tensor()->node, {index >= slots ? Kind::Collected : kind, closed, inner});
      return exit;
    });
    if (!binding.collected_by.valid()) cx_.recorder.bound(scope_, outcome.name, binding.value);
  }

  void close() {
    cx_.at(span_);
    cx_.regions.end_iteration(span_);
    for (const OpenLoop::Carried& carried : loop_.carried) carry_out(carried);
    std::vector<std::string> collected_names;
    for (const std::string& name : names_) {
      const Binding* binding = scope_.local(name);
      if (binding == nullptr || leaves(binding->value).empty() || binding->assigned_at < loop_.opened_at)
        continue;
      if (binding->collected_by == loop_.region->id) {
        collected_names.push_back(name);
      } else {
        keep_last(name, binding->value);
      }
    }
    std::vector<NodeId> collected;
    for (const std::string& name : collected_names) collect(name, collected);

    Region region = cx_.regions.leave();
    end_axes(cx_, region.counts);
    const SizeId count = syntax_.until ? cx_.graph.axes.sizes.counted(most_) : SizeId();
    if (count.valid()) {
      cx_.ledger.note_counting(region.axis, false);
      cx_.ledger.set_size(region.axis, count, syntax_.axis.span);
    }
    const NodeId closed = cx_.regions.close(region, collected);
    cx_.flow.note_closed(closed);
    if (count.valid()) {
      cx_.counts[count] = cx_.graph.result(closed, 0);
      cx_.regions.note_count(count);
    }
    for (const Outcome& outcome : outcomes_) bind_exits(outcome, closed, region.axis);
    for (const std::string& name : collected_names) {
      const Binding& binding = *scope_.local(name);
      if (binding.collected_by.valid()) continue;
      cx_.recorder.collected(scope_, name, binding.value);
      if (cx_.indexer != nullptr) cx_.indexer->value(scope_, {name, binding.span}, binding.value);
    }
  }

  // The stack is one slice for the next loop of its collection, if there is another.
  void collect(const std::string& name, std::vector<NodeId>& collected) {
    Binding& binding = *scope_.local(name);
    std::vector<RegionId>& loops = binding.collection.loops;
    loops.pop_back();
    binding.collected_by = loops.empty() ? RegionId() : loops.back();
    Outcome& outcome = outcomes_.emplace_back(Outcome{name});
    outcome.like = map_leaves(binding.value, [&](const Tensor& slice) {
      outcome.results.push_back(static_cast<int>(loop_.region->firsts.size() + collected.size()));
      collected.push_back(slice.node);
      ArrayType type = slice.type.stacked(loop_.region->axis);
      if (loops.empty()) std::ranges::copy(binding.collection.axes, type.real.begin());
      return Tensor{slice.node, std::move(type)};
    });
  }

  Context& cx_;
  Scope& scope_;
  const syntax::Loop& syntax_;
  Span span_;
  OpenLoop loop_;
  SizeId most_;                  // of its iterations
  NodeId bound_;                 // the same, if the loop is counted
  std::set<std::string> names_;  // all that the body assigns or collects
  std::vector<Outcome> outcomes_;
};

}  // namespace

record::Statement check_loop(Context& cx, Scope& scope, const syntax::Loop& loop, Span span) {
  return LoopChecker(cx, scope, loop, span).run();
}

}  // namespace rosetta::check
