#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/statements/assigning.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

// One of the two blocks, once it is checked. It is a loop that runs once or not at all.
struct Path {
  Region region;
  std::map<std::string, Binding> assigned;
  std::vector<record::StatementId> statements;

  [[nodiscard]] const Binding* find(const std::string& name) const {
    const auto found = assigned.find(name);
    return found == assigned.end() ? nullptr : &found->second;
  }
};

// Checks both blocks from the same bindings, and gives each name that either assigns what the chosen one
// left.
class ConditionalChecker {
 public:
  ConditionalChecker(Context& cx, Scope& scope, const syntax::Conditional& syntax, Span span)
      : cx_(cx), graph_(cx.graph), scope_(scope), syntax_(syntax), span_(span) {}

  record::Statement run(const Operand& condition) {
    remember_targets();
    const std::size_t failures = cx_.reporter.failures();
    const NodeId holds = graph_.map(ScalarOp::NotEqual, {condition.value.tensor()->node, graph_.whole(0)});
    paths_[0] = check_path(syntax_.then, holds);
    paths_[1] = check_path(syntax_.otherwise, graph_.map(ScalarOp::Not, {holds}));
    if (cx_.reporter.failures() > failures) throw AlreadyReported{};

    cx_.at(span_);
    for (const std::string& name : std::views::keys(branch_.before)) merge(name);
    close();
    return {.kind = record::Statement::Kind::If,
            .value = condition.expr,
            .region = paths_[0].region.id,
            .body = std::move(paths_[0].statements),
            .otherwise_region = paths_[1].region.id,
            .otherwise = std::move(paths_[1].statements)};
  }

 private:
  // One array on its way through both loops. A path that leaves it alone has no valid id.
  struct Leaf {
    NodeId value;
    std::array<NodeId, 2> changed;
  };

  struct Merged {
    std::string name;
    Value like;
    Binding model;  // of what else the name keeps
  };

  void remember_targets() {
    Targets targets;
    for (const syntax::Block* block : {&syntax_.then, &syntax_.otherwise}) targets.add(*block, {});
    targets.assigned.merge(targets.collects);  // by loops inside the blocks
    for (const std::string& name : std::views::keys(targets.assigned)) {
      Binding* binding = scope_.local(name);
      if (binding != nullptr) binding->must_be_read = false;  // the other path may read it
      branch_.before[name] = binding != nullptr ? std::optional(*binding) : std::nullopt;
    }
    branch_.opened_at = cx_.tick();
  }

  Path check_path(const syntax::Block& block, NodeId count) {
    cx_.regions.open_branch(count);
    scope_.branches.push_back(&branch_);
    cx_.recorder.open_block();
    check_block(cx_, scope_, block);
    Path path{.statements = cx_.recorder.close_block()};
    scope_.branches.pop_back();
    if (!cx_.recovery.gave_up) cx_.regions.end_iteration(span_);
    path.region = cx_.regions.leave();
    end_axes(cx_, path.region.counts);

    for (auto& [name, before] : branch_.before) {
      const Binding* now = scope_.local(name);
      if (now == nullptr) continue;
      if (now->assigned_at > branch_.opened_at) path.assigned[name] = *now;
      if (!before) {
        scope_.bindings.erase(name);
        continue;
      }
      before->read_at = now->read_at;
      scope_.bindings[name] = *before;
    }
    return path;
  }

  // What a path that does not assign the name leaves in it. A loop around the `if` must then carry that.
  Value unassigned_value(const std::string& name, const Binding& other) {
    const Found found = find_name(scope_, name);
    if (other.collected_by.valid()) {
      if (found && found.binding->collected_by == other.collected_by) return found.binding->value;
      throw Error(
          "bad-collection",
          fmt::format("only one path of this `if` collects `{}`, which would leave a hole in it; collect "
                      "it in an `else` too, or choose with `where`",
                      name),
          other.span);
    }
    if (!found || !found.binding->value.is_data() || ended_axis(cx_, found.binding->value).valid()) return {};
    return read_name(cx_, scope_, {name, span_}).binding->value;
  }

  void make_unreadable(const std::string& name, const Binding& assigned, std::string why) {
    Binding& binding = bind(cx_, scope_, {name, assigned.span}, {});
    binding.declared = {};
    binding.collected_by = {};
    binding.unreadable = std::move(why);
  }

  void merge(const std::string& name) {
    const std::array assigned = {paths_[0].find(name), paths_[1].find(name)};
    if (assigned[0] == nullptr && assigned[1] == nullptr) return;
    Binding model = *assigned[assigned[0] == nullptr ? 1 : 0];
    std::array<Operand, 2> values;
    for (const std::size_t path : {0, 1}) {
      if (assigned[path] != nullptr && assigned[path]->collected_by != model.collected_by)
        refuse_collected({name, assigned[path]->span}, model);
      values[path] = assigned[path] != nullptr ? Operand{assigned[path]->value, assigned[path]->span}
                                               : Operand{unassigned_value(name, model), span_};
      model.must_be_read = model.must_be_read && (assigned[path] == nullptr || assigned[path]->must_be_read);
    }
    if (!values[0].value.is_data() || !values[1].value.is_data())
      return make_unreadable(name, model, "one path of an `if` leaves no array or tuple in it");

    const Binding* before = scope_.local(name);
    const auto is_redeclared = [&](const Binding* path) {
      return path != nullptr && path->declared.exists() && path->declared.span != before->declared.span;
    };
    const bool keeps_type = before != nullptr && before->declared.exists() &&
                            (before->declared.by_loop || std::ranges::none_of(assigned, is_redeclared));
    model.declared = keeps_type ? before->declared : Declared{};
    for (Operand& value : values) {
      if (keeps_type)
        value.value = conform(cx_, value, model.declared.like, expected_of(name, model.declared));
    }
    add_leaves(name, values, assigned, std::move(model));
  }

  void add_leaves(const std::string& name, const std::array<Operand, 2>& values,
                  const std::array<const Binding*, 2>& assigned, Binding model) {
    const Function where{Builtin{.f = Primitive::Where}};
    const Application call{cx_, where, span_, span_};
    std::vector<std::array<NodeId, 2>> pairs;
    Value like;
    try {
      like = pair_leaves(cx_, span_, values, [&](std::span<const Tensor> pair) {
        pairs.push_back({pair[0].node, pair[1].node});
        return Tensor{.type = agree(call, pair)};
      });
    } catch (const Error&) {
      if (model.collected_by.valid()) throw;
      return make_unreadable(name, model,
                             fmt::format("the two paths of an `if` leave {} and {} in it, which do not agree",
                                         cx_.say.type(values[0].value), cx_.say.type(values[1].value)));
    }

    const Binding* before = scope_.local(name);
    std::vector<NodeId> olds =
        before != nullptr && before->value.is_data() ? nodes_of(before->value) : std::vector<NodeId>();
    olds.resize(olds.size() == pairs.size() ? olds.size() : 0);
    olds.resize(pairs.size());
    const bool was_read = before != nullptr && before->read_at > branch_.opened_at;
    for (std::size_t at = 0; const Tensor& type : leaves(like)) {
      Leaf& leaf = leaves_.emplace_back();
      for (const std::size_t path : {0, 1}) {
        const bool changes = assigned[path] != nullptr && pairs[at][path] != olds[at];
        (changes ? leaf.changed[path] : leaf.value) = graph_.broadcast(pairs[at][path], type.type.axes());
      }
      if (!leaf.value.valid()) leaf.value = placeholder(leaf.changed[0], was_read ? olds[at] : NodeId());
      ++at;
    }
    merged_.push_back({name, like, std::move(model)});
  }

  // A first value that both paths replace. The old one lets an update work in place.
  NodeId placeholder(NodeId replacement, NodeId old) {
    if (old.valid() && graph_[old].type == graph_[replacement].type) return old;
    return graph_.broadcast(cx_.is_whole(replacement) ? graph_.whole(0) : graph_.real(0),
                            graph_.axes_of(replacement));
  }

  void close() {
    for (const std::size_t path : {0, 1}) {
      Region& region = paths_[path].region;
      int slot = static_cast<int>(region.firsts.size());
      for (const Leaf& leaf : leaves_) {
        if (!leaf.changed[path].valid()) continue;
        region.firsts.push_back(leaf.value);
        region.nexts.push_back(leaf.changed[path]);
      }
      const NodeId closed = cx_.regions.close(region, {});
      cx_.flow.note_closed(closed);
      for (Leaf& leaf : leaves_) {
        if (leaf.changed[path].valid()) leaf.value = graph_.result(closed, slot++);
      }
    }
    auto leaf = leaves_.begin();
    for (const auto& [name, like, model] : merged_) {
      const Value value =
          map_leaves(like, [&](const Tensor& type) { return Tensor{(leaf++)->value, type.type}; });
      Binding& binding = bind(cx_, scope_, {name, model.span}, value, model.collected_by);
      binding.declared = model.declared;
      binding.collection = model.collection;
      binding.must_be_read = model.must_be_read;
    }
  }

  Context& cx_;
  Graph& graph_;
  Scope& scope_;
  const syntax::Conditional& syntax_;
  Span span_;
  OpenBranch branch_;
  std::array<Path, 2> paths_;
  std::vector<Leaf> leaves_;
  std::vector<Merged> merged_;
};

}  // namespace

Operand evaluate_condition(Context& cx, Scope& scope, const syntax::Block& condition,
                           const std::string& keyword) {
  const syntax::Statement& statement = condition.statements.front();
  const syntax::Phrase& phrase = std::get<syntax::Expression>(statement.form).value;
  cx.at(statement.span);
  cx.review.read(scope, statement);
  declare_plain_sizes(cx, scope, phrase);
  Operand value = evaluate_data(cx, scope, phrase);
  if (value.value.tensor() != nullptr && value.value.tensor()->type.is_scalar()) return value;
  Fault("not-scalar", value.span,
        fmt::format(
            "`{}` takes a scalar, but `{}` {}; reduce it with `∧/` or `∨/`, or choose with `where`", keyword,
            cx.say.quote(value.span),
            value.value.tuple() != nullptr ? "is a tuple" : "has " + cx.say.axes(real_axes(value.value))))
      .label(value.span, cx.say.type(value.value))
      .raise();
}

record::Statement check_conditional(Context& cx, Scope& scope, const syntax::Conditional& conditional,
                                    Span span) {
  const Context::Nested nested(cx, span);
  const Operand condition = evaluate_condition(cx, scope, conditional.condition, "if");
  const NodeId node = condition.value.tensor()->node;
  if (!cx.known_values.obstacle(node).empty())
    return ConditionalChecker(cx, scope, conditional, span).run(condition);
  const bool holds = as_whole(cx.known_values.value(node)) != 0;
  check_block(cx, scope, holds ? conditional.then : conditional.otherwise);
  return {record::Statement::Kind::Setting};
}

record::Statement check_assertion(Context& cx, Scope& scope, const syntax::Assertion& assertion, Span span) {
  if (const Found found = find_name(scope, "assert"); found && found.binding->value.function() != nullptr) {
    throw Error("syntax",
                "at the start of a statement `assert` is a keyword; rename the function, or bracket its call",
                span);
  }
  declare_plain_sizes(cx, scope, assertion.condition);
  const Operand condition = evaluate_data(cx, scope, assertion.condition);
  const std::string text = assertion.text ? interpolate(cx, scope, *assertion.text) : "";
  const Diagnostic fault{
      "assertion", assertion.text ? text : fmt::format("`{}` does not hold", cx.say.quote(condition.span)),
      span};
  cx.at(span);
  for (const NodeId leaf : nodes_of(condition.value)) assert_that(cx, leaf, fault);
  if (scope.is_function()) {
    cx.recorder.happened({.kind = record::Provenance::Event::Kind::Effect, .text = text},
                         {{"(assert)", condition.value}});  // no value has such a name
  }
  return {.kind = record::Statement::Kind::Assert, .value = condition.expr, .text = text};
}

}  // namespace rosetta::check
