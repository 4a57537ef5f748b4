#include "xla/stablehlo/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "ir/host.h"
#include "ir/varying.h"
#include "xla/stablehlo/blocks.h"
#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/reductions.h"
#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

using enum ElementType;
using Json = nlohmann::ordered_json;

constexpr std::int64_t kMostElementsInText = 4096;
constexpr std::int64_t kSampledTraces = 200;
constexpr std::int64_t kMostStepsUnseen = 100;  // of a loop whose bound says little of its length

bool is_constant(const Input& input) {
  return input.role == Input::Role::Data && input.data && input.data->count() <= kMostElementsInText;
}

AxisOrder axes_of(const Lengths& lengths) {
  const auto axes = std::views::keys(lengths);
  return {axes.begin(), axes.end()};
}

void append(Tensors& tensors, const Lengths& lengths) {
  for (const auto& [axis, length] : lengths) tensors.push_back(length);
}

// `counted` has the axes whose lengths go with the array.
Json describe(const Tensor& x, const AxisOrder& counted) {
  constexpr std::array kNames = {"bool",   "uint8",  "int8",    "int32",    "int64",   "uint32", "uint64",
                                 "uint16", "uint16", "float16", "bfloat16", "float32", "float64"};
  std::vector<std::string> names;
  for (const AxisId axis : x.order) names.push_back(x.builder->axes[axis].name);
  Json description = {{"axes", names},
                      {"shape", x.builder->axes.shape(x.order)},
                      {"dtype", kNames.at(static_cast<std::size_t>(x.type))}};
  if (among(x.order, AxisSet(counted)).empty()) return description;
  for (const AxisId axis : x.order) {
    const auto found = std::ranges::find(counted, axis);
    description["lengths"].push_back(found == counted.end() ? Json() : Json(found - counted.begin()));
  }
  return description;
}

Json describe(const Port& port, std::string_view role, const Tensor& x, const AxisOrder& counted) {
  Json description = {{"name", port.name}};
  description.update(describe(x, counted));
  description["role"] = role;
  return description;
}

// Why the call's sizes are not those that the argument's default serves, or null.
const Diagnostic* refusal_of_default(const Program& program, InputId argument) {
  const SizeTable& sizes = program.graph.axes.sizes;
  for (const SizeCheck& check : program.size_checks) {
    if (check.unless_passed == argument && !sizes.is_at_most(check.lesser, check.greater))
      return &check.fault;
  }
  return nullptr;
}

// In parts, between which a bad index goes.
Json message_of(const Program& program, NodeId node, const Options& options) {
  constexpr std::string_view kHole = "{the index}";
  const std::string text = options.render(fault_at(program, node, kHole).diagnostic);
  if (!program.graph[node].is<op::CheckIndex>()) return Json::array({text});
  const std::size_t hole = text.find(kHole);
  return Json::array({text.substr(0, hole), text.substr(hole + kHole.size())});
}

}  // namespace

Interface::Interface(const Program& program, const Options& options, Builder& builder)
    : program_(program), options_(options), builder_(builder) {
  std::vector<bool> is_read(program.inputs.size());
  for (const NodeId node : program.graph.reachable(program.roots())) {
    if (const auto* input = program.graph[node].as<op::Input>()) is_read[input->input.index()] = true;
  }
  for (std::size_t at = 0; at < program.inputs.size(); ++at) {
    const Input& input = program.inputs[at];
    if (input.role == Input::Role::Data && (!is_read[at] || is_constant(input))) continue;
    module_.arguments.emplace_back(at);
    arguments_.push_back(
        builder.declare(element_type(input.dtype), stored_order(builder, input.port.order, input.dtype)));
  }
  for (const AxisId axis : callers_axes(program)) {
    if (program.graph.axes.varies(axis)) adjoints_lengths_[axis] = builder.declare(I64);
  }
  builder.open_block();
  status = {builder.constant(I32, 0), builder.constant(F64, 0)};
}

Tensor Interface::input(InputId id) {
  const Input& input = program_.inputs.at(id.index());
  if (is_constant(input)) {
    return builder_.constant(input.data->converted(is_narrow_real(input.dtype) ? DType::F32 : input.dtype),
                             input.port.order);
  }
  return arguments_.at(std::ranges::find(module_.arguments, id) - module_.arguments.begin());
}

Tensor Interface::stream() {
  if (!stream_) stream_ = builder_.declare(I64);
  return *stream_;
}

Tensor Interface::size(SizeId formula) {
  const AxisTable& axes = program_.graph.axes;
  for (const auto& [axis, length] : adjoints_lengths_) {
    if (axes[axis].formula == formula) return length;
  }
  ensure(axes.sizes.least(formula) == axes.sizes.most(formula),
         "the sizes are fixed before a program goes to XLA");
  return builder_.constant(I64, axes.sizes.most(formula));
}

void Interface::check(NodeId node, const Tensor& failed, const std::optional<Tensor>& indices) {
  has_status_ = true;
  module_.faults.push_back(node);
  const Tensor is_first = reduce(ScalarOp::Max, failed, failed.axes()) & compare(status.code, "EQ", 0);
  status.code = select(is_first, like(status.code, std::ssize(module_.faults)), status.code);
  if (!indices) return;
  const Tensor bad = select(failed, converted(*indices, F64), like(status.index, -HUGE_VAL));
  status.index = select(is_first, reduce(ScalarOp::Max, bad, bad.axes()), status.index);
}

std::int64_t Interface::steps_between_traces(const Effect& trace) const {
  std::int64_t steps = 1;
  for (const AxisId axis : trace.loops)
    steps = combine_sizes(SizeRule::Kind::Product, steps, builder_.axes.size(axis));
  return std::min(steps / kSampledTraces, may_stop_early ? kMostStepsUnseen : steps);
}

void Interface::perform(EffectId id, Tensors values, const Lengths& lengths) {
  const Effect& effect = program_.effects.at(id.index());
  const bool is_trace = effect.kind == Effect::Kind::Trace;
  if (is_trace && options_.traces == Traces::None) return;
  has_status_ = true;
  Hook hook = {"effect", {status.code, status.index}, id, axes_of(lengths)};
  for (std::size_t at = 0; at < values.size(); ++at) {
    hook.arguments.push_back(arranged(values[at], effect.values.at(at).order));
  }
  append(hook.arguments, lengths);
  const std::int64_t stride = is_trace ? steps_between_traces(effect) : 0;
  if (options_.traces == Traces::All || stride < 2) {
    status.code = call(hook);
    return;
  }
  const Tensor steps_left = like(values.back(), builder_.axes.size(effect.loops.back()) - 1) - values.back();
  const Tensor is_due =
      compare(pointwise("stablehlo.remainder", {steps_left, like(steps_left, stride)}), "EQ", 0);
  status.code = branch(is_due, [&] { return call(hook); }, [&] { return status.code; });
}

Tensor Interface::is_on_gpu() { return call({"gpu", {builder_.constant(Pred, 0)}}); }

Tensor Interface::shard(const Tensor& x) {
  const auto is_sharded = [&](AxisId axis) {
    return std::ranges::count(options_.sharded, builder_.axes[axis].name) != 0;
  };
  return std::ranges::any_of(x.order, is_sharded) ? call({"shard", {x}}) : x;
}

Tensor Interface::call(const Hook& hook) {
  const Tensor& first = hook.arguments[0];
  const auto is_same = [&](const Hook& other) {
    return other.kind == hook.kind && other.arguments[0].order == first.order &&
           other.arguments[0].type == first.type;
  };
  auto same = hook.effect.valid() ? hooks_.end() : std::ranges::find_if(hooks_, is_same);
  if (same == hooks_.end()) same = hooks_.insert(same, hook);
  return builder_.emit("func.call", hook.arguments, first.type, first.order,
                       fmt::format("callee = @hook{}", same - hooks_.begin()));
}

std::string Interface::manifest(const Tensors& outputs, const AxisOrder& counted) const {
  constexpr std::array kRoles = {"argument", "data", "given", "state"};
  Json all = {{"inputs", Json::array()},       {"lengths_in", adjoints_lengths_.size()},
              {"stream", stream_.has_value()}, {"outputs", Json::array()},
              {"lengths_out", counted.size()}, {"status", has_status_},
              {"faults", Json::array()},       {"hooks", Json::array()}};
  for (std::size_t at = 0; at < arguments_.size(); ++at) {
    const Input& input = program_.inputs[module_.arguments[at].index()];
    Json description = describe(input.port, kRoles.at(static_cast<std::size_t>(input.role)), arguments_[at],
                                axes_of(adjoints_lengths_));
    if (is_narrow_real(input.dtype)) description["holds"] = name_of(input.dtype);
    if (input.role == Input::Role::Given) {
      description["name"] = program_.inputs[input.argument.index()].port.name;
      if (const Diagnostic* refusal = refusal_of_default(program_, input.argument))
        description["refusal"] = options_.render(*refusal);
    }
    all["inputs"].push_back(description);
  }
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const Output& output = program_.outputs[at];
    all["outputs"].push_back(describe(output.port, output.role == Output::Role::Result ? "result" : "state",
                                      outputs[at], counted));
  }
  for (const NodeId node : module_.faults) all["faults"].push_back(message_of(program_, node, options_));
  for (const Hook& hook : hooks_) {
    Json description = {{"kind", hook.kind}, {"arguments", Json::array()}};
    for (const Tensor& argument : hook.arguments)
      description["arguments"].push_back(describe(argument, hook.counted));
    if (hook.effect.valid())
      description.update({{"effect", hook.effect.index()}, {"lengths", hook.counted.size()}});
    all["hooks"].push_back(description);
  }
  return all.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Module Interface::finish(Tensors outputs, const Lengths& lengths) {
  module_.text = fmt::format("// {}\n", manifest(outputs, axes_of(lengths)));
  append(arguments_, adjoints_lengths_);
  append(outputs, lengths);
  if (stream_) arguments_.push_back(*stream_);
  if (has_status_) outputs.insert(outputs.end(), {status.code, status.index});
  module_.text += builder_.close_function("public @main", arguments_, outputs);
  for (std::size_t at = 0; at < hooks_.size(); ++at) {
    Tensors parameters;
    for (const Tensor& x : hooks_[at].arguments) parameters.push_back(builder_.declare(x.type, x.order));
    builder_.open_block();
    module_.text += builder_.close_function(fmt::format("private @hook{}", at), parameters, {parameters[0]});
  }
  return std::move(module_);
}

}  // namespace rosetta::stablehlo
