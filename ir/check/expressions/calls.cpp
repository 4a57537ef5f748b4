#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"
#include "ir/check/primitives/primitives.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

void note_dropout(const Application& call, const Value& result) {
  Context& cx = call.cx;
  const auto is_zero = [&](const Tensor& rate) {
    return rate.type.is_scalar() && cx.known_values.obstacle(rate.node).empty() &&
           as_whole(cx.known_values.value(rate.node)) == 0;
  };
  if (cx.options.no_dropout || std::ranges::all_of(leaves(call.left->value), is_zero)) return;
  const Diagnostic unless_trained =
      Fault(
          "dropout-left-on", call.span,
          "no derivative passes through this call of `dropout`, though one does through another, so it would "
          "spoil an evaluation; pass the rate as an argument and give 0 here, or write `p drop X` if you "
          "mean it")
          .error();
  cx.dropouts.note_call(nodes_of(result), cx.reporter.placed(unless_trained));
}

// Checks a function's body afresh, with the arguments of one call.
class Call {
 public:
  Call(Application& call, const Closure& closure)
      : call_(call),
        cx_(call.cx),
        closure_(closure),
        name_(closure.name.empty() ? "{…}" : closure.name),
        scope_{.parent = closure.scope,
               .body = closure.body,
               .takes_omega = closure.header == nullptr,
               .axes_at_definition = closure.axes_at_definition} {}

  Operand run() {
    check_limits();
    check_arity();
    bind_axes();
    cx_.recorder.open_function();
    bind_arguments();

    const std::int64_t draws = cx_.stream.sites;
    const std::size_t failures = cx_.reporter.failures();
    cx_.reporter.calls.push_back({closure_.body, name_, call_.span, call_.left, call_.right});
    cx_.calls.push_back(&scope_);
    const Value result = check_body(cx_, scope_, *closure_.body);
    cx_.calls.pop_back();
    cx_.reporter.calls.pop_back();
    if (cx_.reporter.failures() > failures) {
      abandon_axes(cx_, scope_);
      cx_.recovery.failed_functions.insert(closure_.body);
      throw AlreadyReported{};
    }
    record_call();
    if (recorded_.prelude && cx_.stream.sites == draws) record_provenance(result);
    if (recorded_.prelude && name_ == "dropout") note_dropout(call_, result);
    const Span whole = call_.expr.span;
    return hand_over_axes(cx_, scope_, {result, whole, cx_.recorder.add(std::move(call_.expr), result)});
  }

 private:
  void check_limits() {
    if (cx_.recovery.failed_functions.contains(closure_.body)) throw AlreadyReported{};
    constexpr int kMostNested = 64;
    const auto around = std::ranges::count(cx_.reporter.calls, closure_.body, &CallSite::body);
    const bool is_given_function =
        call_.right->value.holds_function() || (call_.left != nullptr && call_.left->value.holds_function());
    if (is_given_function && around >= kMostNested) {
      throw Error(
          "recursion",
          fmt::format("calls of `{}` stand inside one another more than {} deep; repeat with a `for` loop",
                      name_, kMostNested),
          call_.span);
    }
    if (!is_given_function && around > 0) {
      Fault("recursion", call_.span,
            fmt::format("`{}` calls itself, which a function cannot; repeat with a `for` loop", name_))
          .note(
              "A free name means what it holds at the time of the call. To extend an earlier function, first "
              "give it another name: `old ← f`.")
          .raise();
    }
    if (cx_.reporter.calls.size() == syntax::kMaxNesting) {
      throw Error("too-deep", "calls are nested more than 1,000 deep", call_.span);
    }
  }

  [[noreturn]] void refuse(const std::string& error, const std::string& problem) const {
    const Span header = closure_.header->header;
    Fault(error, call_.span, fmt::format("`{}` {}, as in `{}`", call_.name(), problem, cx_.say.quote(header)))
        .note(header.file == cx_.reporter.prelude ? "" : "It is defined here.", header)
        .raise();
  }

  void check_arity() const {
    if (closure_.header == nullptr || closure_.header->left.has_value() == (call_.left != nullptr)) return;
    if (call_.left == nullptr) refuse("missing-argument", "needs a left argument too");
    refuse("extra-argument", "takes no left argument, only a right one");
  }

  void bind_axes() {
    if (closure_.header == nullptr) return;
    if (closure_.header->axes.empty()) {
      if (call_.brackets() != nullptr) refuse("bad-brackets", "takes no axes with these arguments");
      return;
    }
    const std::vector<syntax::Name>& parameters = closure_.header->axes;
    const AxisArguments* brackets = call_.brackets();
    AxisOrder& axes = call_.expr.axes;
    if (parameters.size() == 1) {
      axes = brackets == nullptr || brackets->all ? real_axes(call_.right->value) : call_.named_axes("");
      if (brackets == nullptr && axes.size() != 1) {
        if (axes.empty()) require_data(cx_, *call_.right);
        refuse_ambiguous_axis(call_, *call_.right, axes);
      }
      scope_.axis_parameters[parameters[0].text] = axes;
      return;
    }
    if (brackets == nullptr || brackets->axes.size() != parameters.size()) {
      refuse("bad-brackets", fmt::format("takes {} axes by name", parameters.size()));
    }
    axes = brackets->axes;
    for (std::size_t at = 0; at < axes.size(); ++at) scope_.axis_parameters[parameters[at].text] = {axes[at]};
  }

  void bind_arguments() {
    const auto bind_argument = [&](const syntax::Pattern* pattern, const std::string& mark,
                                   const Operand& argument) {
      const syntax::Pattern implicit{.place = {.name = {mark}}};
      recorded_.parameters.push_back(
          bind_parameter(cx_, scope_, pattern != nullptr ? *pattern : implicit, argument));
    };
    const syntax::Definition* header = closure_.header;
    if (call_.left != nullptr) bind_argument(header != nullptr ? &*header->left : nullptr, "⍺", *call_.left);
    bind_argument(header != nullptr ? &header->right : nullptr, "⍵", *call_.right);
  }

  void record_call() {
    const Span body = closure_.body->span;
    recorded_.prelude = body.file == cx_.reporter.prelude;
    if (!closure_.name.empty()) {
      recorded_.symbol = cx_.recorder.name(recorded_.prelude ? cx_.predefined : *closure_.scope,
                                           closure_.name, Value(call_.function), {});
    }
    recorded_.axes = call_.expr.axes;
    recorded_.span = closure_.header != nullptr ? cover(closure_.header->header, body) : body;
    call_.expr.kind = record::Kind::Call;
    call_.expr.function = cx_.recorder.close_function(recorded_);
  }

  void record_provenance(const Value& result) {
    std::vector<NodeId> arguments;
    for (const Operand* argument : {call_.left, call_.right}) {
      if (argument == nullptr) continue;
      if (argument->value.tensor() == nullptr) return;
      arguments.push_back(argument->value.tensor()->node);
    }
    if (result.tensor() != nullptr && closure_.header->axes.empty() == call_.expr.axes.empty())
      cx_.recorder.called(name_, call_.expr, std::move(arguments), result);
  }

  Application& call_;
  Context& cx_;
  const Closure& closure_;
  std::string name_;
  Scope scope_;
  record::Function recorded_;
};

// Leaves the region however its body ends.
class OpenWeave {
 public:
  OpenWeave(Context& cx, AxisId axis) : cx_(cx), region_(cx.regions.open_weave(axis)) {}
  OpenWeave(const OpenWeave&) = delete;
  OpenWeave& operator=(const OpenWeave&) = delete;
  ~OpenWeave() { end_axes(cx_, cx_.regions.leave().counts); }

  const Region* operator->() const { return &region_; }

 private:
  Context& cx_;
  const Region& region_;
};

void require_woven_axis(const Application& call, AxisId axis) {
  Tensor shown{.span = call.right->span};
  for (const Operand* argument : {call.left, call.right}) {
    if (argument == nullptr) continue;
    for (const Tensor& leaf : leaves(argument->value)) {
      if (leaf.type.has(axis)) return;
      shown.type = leaf.type;
    }
  }
  require_real(call.cx, "the weave", call.span, shown, {axis});
}

void refuse_ragged_result(const Application& call, const Operand& each) {
  Context& cx = call.cx;
  for (const AxisId axis : real_axes(each.value)) {
    if (!ends_with(cx, axis, cx.regions.all().back())) continue;
    throw Error(
        "varying-axis",
        fmt::format("in a weave each slice stops by itself, so the result cannot have axis {}, whose size "
                    "follows from that; reduce it first",
                    cx.say.name(axis)),
        call.span);
  }
}

// The mean of a scalar over the slices of a weave.
NodeId mean_of_slices(Context& cx, NodeId scalar, RegionId region, AxisId axis) {
  const NodeId all = cx.graph.add(op::Weave{region, axis}, {scalar});
  const NodeId sum = cx.graph.reduce(ScalarOp::Add, ready_to_fold(cx, ScalarOp::Add, all, {axis}), {axis});
  return cx.graph.map(ScalarOp::Divide, {sum, length(cx, axis)});
}

Value weave(Application& call, const Operand& function) {
  Context& cx = call.cx;
  const Context::Nested nested(cx, call.span);
  Function inner = call.function;
  const AxisId axis = inner.weaves.back();
  inner.weaves.pop_back();
  require_woven_axis(call, axis);

  const OpenWeave region(cx, axis);
  const auto slice = [&](const Operand& argument) {
    if (argument.value.text() != nullptr) return argument;
    const Value value = map_leaves(argument.value, [&](const Tensor& x) {
      if (!x.type.has(axis)) return x;
      return Tensor{cx.graph.add(op::Gather{{axis}}, {x.node, region->position}), x.type.without({axis}),
                    x.span};
    });
    record::Expr expr{
        .kind = record::Kind::Slice, .operands = {argument.expr}, .span = argument.span, .axes = {axis}};
    return Operand{value, argument.span, cx.recorder.add(std::move(expr), value)};
  };
  const Operand left = call.left != nullptr ? slice(*call.left) : Operand{};
  const Operand right = slice(*call.right);
  const Operand each = apply(cx, {Value(std::move(inner)), function.span, {}, function.symbol},
                             call.name_span, call.left != nullptr ? &left : nullptr, &right, call.expr.span);
  require_data(cx, each);
  refuse_ragged_result(call, each);

  call.expr.kind = record::Kind::Weave;
  call.expr.operands = {each.expr};
  call.expr.symbol = cx.recorder.primitive(Primitive::Each, false, {});
  call.expr.axes = {axis};
  call.expr.region = region->id;
  if (region->traced.valid()) cx.regions.trace(mean_of_slices(cx, region->traced, region->id, axis));
  cx.regions.end_weave();
  return map_leaves(each.value, [&](const Tensor& y) {
    ArrayType type = y.type.stacked(axis);
    require_distinct(cx, type.real, "the result of the weave", call.span);
    return Tensor{with_padding(cx, cx.graph.add(op::Weave{region->id, axis}, {y.node}), {axis}),
                  std::move(type)};
  });
}

Value dispatch(Application& call, const Operand& function) {
  const auto& callee = call.function.callee;
  if (!call.function.weaves.empty()) return weave(call, function);
  if (call.left != nullptr && !call.function.is(Primitive::Custom)) require_data(call.cx, *call.left);
  if (call.right != nullptr && !call.function.is(Primitive::Exists)) require_data(call.cx, *call.right);
  if (const auto* derivative = std::get_if<Differentiation>(&callee)) return differentiate(call, *derivative);
  if (const auto* builtin = std::get_if<Private>(&callee)) return apply_private(call, *builtin);
  const Builtin& builtin = *call.function.builtin();
  call.expr.symbol = call.cx.recorder.builtin(builtin, call.left != nullptr,
                                              function.symbol.valid() ? Span{} : call.name_span);
  if (const AxisArguments* brackets = call.brackets(); brackets != nullptr && !brackets->groups.empty())
    call.indices = read_indices(call.cx, *brackets->scope, brackets->groups);
  return apply_builtin(call, builtin);
}

}  // namespace

Operand apply(Context& cx, const Operand& function, Span name, const Operand* left, const Operand* right,
              Span whole) {
  Application call{cx, *function.value.function(), function.span, name, left, right, {.span = whole}};
  for (const Operand* argument : {left, right}) {
    if (argument != nullptr) call.expr.operands.push_back(argument->expr);
  }
  cx.at(function.span);
  call.expr.symbol = function.symbol;
  const auto* closure = std::get_if<Closure>(&call.function.callee);
  if (closure != nullptr && call.function.weaves.empty())
    return Call(call, closure->for_call(left != nullptr)).run();
  const Value value = dispatch(call, function);
  return {value, whole, cx.recorder.add(std::move(call.expr), value)};
}

}  // namespace rosetta::check
