#include "codegen/library/signature.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "ir/varying.h"

namespace rosetta {
namespace {

using Json = nlohmann::ordered_json;

using Role = Argument::Role;

Argument argument_at(AxisTable& axes, Role role, const Port& port, DType dtype, std::size_t slot) {
  ensure(dtype != DType::U8, "whole arguments have 64 bits");
  Argument argument = {.role = role,
                       .name = port.name,
                       .doc = port.doc,
                       .order = port.order,
                       .shape = axes.shape(port.order),
                       .dtype = dtype,
                       .slot = slot};
  for (const AxisId axis : port.order) {
    argument.axes.push_back(axes[axis].name);
    argument.varies.push_back(axes[axis].formula.valid());
    argument.sizes.push_back(axes.formula({axis}));
  }
  if (std::ranges::count(argument.varies, true) == 0) argument.sizes.clear();
  return argument;
}

void add_sizes(const Program& program, Signature& signature) {
  const AxisTable& axes = program.graph.axes;
  AxisOrder known = callers_axes(program);
  for (const AxisId axis : known)
    signature.callers_sizes.push_back({axes[axis].name, axes[axis].formula, axes.size(axis)});
  for (const Argument& argument : signature.arrays) {
    for (const AxisId axis : argument.order) {
      if (!axes[axis].formula.valid() || std::ranges::count(known, axis) > 0) continue;
      signature.programs_sizes.push_back({axes[axis].name, axes[axis].formula, axes.size(axis)});
      known.push_back(axis);
    }
  }
}

const char* dtype_name(DType dtype) {
  return dtype == DType::F32 ? "float32" : dtype == DType::F64 ? "float64" : "int64";
}

Json manifest_of(const Signature& signature) {
  Json lists = {{"inputs", Json::array()}, {"outputs", Json::array()}};
  for (const Argument& argument : signature.arrays) {
    Json shape = argument.shape;
    for (std::size_t at = 0; at < shape.size(); ++at) {
      if (argument.varies[at]) shape[at] = nullptr;
    }
    lists[argument.role == Role::Input   ? "inputs"
          : argument.role == Role::State ? "state"
                                         : "outputs"]
        .push_back({{"name", argument.name},
                    {"axes", argument.axes},
                    {"shape", shape},
                    {"dtype", dtype_name(argument.dtype)}});
  }
  for (const auto& [sizes, from] :
       {std::pair(&signature.callers_sizes, "caller"), {&signature.programs_sizes, "program"}}) {
    for (const SizeArgument& size : *sizes)
      lists["sizes"].push_back({{"axis", size.axis}, {"most", size.most}, {"from", from}});
  }
  return lists;
}

}  // namespace

std::vector<Argument> Signature::with_role(Role role) const {
  std::vector<Argument> found = arrays;
  std::erase_if(found, [&](const Argument& argument) { return argument.role != role; });
  return found;
}

Signature signature_of(Program& program) {
  std::vector<InputId> given(program.inputs.size());
  for (std::size_t slot = 0; slot < program.inputs.size(); ++slot) {
    const Input& input = program.inputs[slot];
    if (input.role == Input::Role::Given) given[input.argument.index()] = InputId(slot);
  }

  Signature signature;
  for (std::size_t slot = 0; slot < program.inputs.size(); ++slot) {
    const Input& input = program.inputs[slot];
    if (input.role != Input::Role::Argument && input.role != Input::Role::State) continue;
    const Role role = input.role == Input::Role::State ? Role::State : Role::Input;
    Argument& argument =
        signature.arrays.emplace_back(argument_at(program.graph.axes, role, input.port, input.dtype, slot));
    argument.given = given[slot];
    argument.has_default = given[slot].valid() || input.data;
  }
  std::size_t slot = program.inputs.size();
  for (const Output& output : program.outputs) {
    const DType dtype = program.dtype(program.graph[output.node].type.element);
    if (output.role == Output::Role::Result)
      signature.arrays.push_back(argument_at(program.graph.axes, Role::Output, output.port, dtype, slot));
    ++slot;
  }
  std::ranges::stable_sort(signature.arrays, {}, &Argument::role);
  add_sizes(program, signature);
  return signature;
}

std::string manifest(const Signature& signature) { return manifest_of(signature).dump(); }

std::string describe_library(Program& program, std::span<const std::filesystem::path> files,
                             const Target& target) {
  const Signature signature = signature_of(program);
  Json description = manifest_of(signature);
  description["optional"] = Json::array();
  for (const Argument& argument : signature.arrays) {
    if (argument.has_default) description["optional"].push_back(argument.name);
  }
  for (const SizeCheck& check : program.size_checks) {
    for (const SizeArgument& size : signature.callers_sizes) {
      if (!check.unless_passed.valid() || size.size != check.lesser) continue;
      description["default_sizes"][program.inputs[check.unless_passed.index()].port.name][size.axis] =
          program.graph.axes.sizes.most(check.greater);
    }
  }
  description["random"] = std::ranges::any_of(program.graph.reachable(program.roots()), [&](NodeId node) {
    return program.graph[node].is<op::Stream>();
  });
  description["files"] = std::vector<std::string>(files.begin(), files.end());
  description["target"] = {
      {"cpu", target.cpu}, {"features", target.features}, {"caches", {target.l1_bytes, target.l2_bytes}}};
  return description.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace rosetta
