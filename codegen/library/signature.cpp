#include "codegen/library/signature.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace rosetta {
namespace {

using Json = nlohmann::ordered_json;

Argument argument_at(const AxisTable& axes, const Port& port, DType dtype, std::size_t slot) {
  ensure(dtype != DType::U8, "whole arguments have 64 bits");
  Argument argument = {
      .name = port.name, .doc = port.doc, .shape = axes.shape(port.order), .dtype = dtype, .slot = slot};
  for (const AxisId axis : port.order) argument.axes.push_back(axes[axis].name);
  return argument;
}

const char* dtype_name(DType dtype) {
  return dtype == DType::F32 ? "float32" : dtype == DType::F64 ? "float64" : "int64";
}

Json manifest_of(const Signature& signature) {
  Json lists = {{"inputs", Json::array()}, {"outputs", Json::array()}};
  for (const Argument& argument : signature) {
    lists[argument.is_output ? "outputs" : "inputs"].push_back({{"name", argument.name},
                                                                {"axes", argument.axes},
                                                                {"shape", argument.shape},
                                                                {"dtype", dtype_name(argument.dtype)}});
  }
  return lists;
}

}  // namespace

Signature signature_of(const Program& program) {
  std::vector<InputId> given(program.inputs.size());
  for (std::size_t slot = 0; slot < program.inputs.size(); ++slot) {
    const Input& input = program.inputs[slot];
    if (input.role == Input::Role::Given) given[input.argument.index()] = InputId(slot);
  }

  Signature signature;
  for (std::size_t slot = 0; slot < program.inputs.size(); ++slot) {
    const Input& input = program.inputs[slot];
    if (input.role != Input::Role::Argument) continue;
    Argument& argument =
        signature.emplace_back(argument_at(program.graph.axes, input.port, input.dtype, slot));
    argument.given = given[slot];
    argument.has_default = given[slot].valid() || input.data;
  }
  std::size_t slot = program.inputs.size();
  for (const Output& output : program.outputs) {
    const DType dtype = program.dtype(program.graph[output.node].type.element);
    signature.emplace_back(argument_at(program.graph.axes, output.port, dtype, slot++)).is_output = true;
  }
  return signature;
}

std::string manifest(const Signature& signature) { return manifest_of(signature).dump(); }

std::string describe_library(const Program& program, std::span<const std::filesystem::path> files,
                             const Target& target) {
  const Signature signature = signature_of(program);
  Json description = manifest_of(signature);
  description["optional"] = Json::array();
  for (const Argument& argument : signature) {
    if (argument.has_default) description["optional"].push_back(argument.name);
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
