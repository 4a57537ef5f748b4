#include "ir/printer.h"

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <vector>

#include "ir/routines.h"

namespace rosetta {
namespace {

// The compiler's own axes often share a name with the user's, so each shows its number too.
std::string axis_text(const Graph& graph, AxisId axis) {
  return axis.valid() ? fmt::format("{}.{}", graph.axes[axis].name, axis.value) : "1";
}

std::string axes_text(const Graph& graph, const AxisOrder& axes) {
  std::vector<std::string> names;
  names.reserve(axes.size());
  for (const AxisId axis : axes) names.push_back(axis_text(graph, axis));
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string type_text(const Graph& graph, const Type& type) {
  constexpr std::array<std::string_view, 4> kElements = {"real", "whole", "token", "several"};
  return fmt::format("{}{}", kElements.at(static_cast<std::size_t>(type.element)),
                     type.axes.empty() ? "" : axes_text(graph, type.axes.items()));
}

std::string affine_text(const Graph& graph, const Affine& index) {
  std::vector<std::string> terms;
  for (const auto& [axis, stride] : index.terms) {
    terms.push_back((stride == 1 ? "" : fmt::format("{}×", stride)) + axis_text(graph, axis));
  }
  if (index.offset != 0 || terms.empty()) terms.push_back(std::to_string(index.offset));
  return fmt::to_string(fmt::join(terms, " + "));
}

// Axes that pass through unchanged are left out.
std::string map_text(const Graph& graph, const IndexMap& map) {
  std::vector<std::string> entries;
  for (const auto& [source, index] : map.entries) {
    if (index == Affine{.terms = {{source}}}) continue;
    entries.push_back(fmt::format("{} → {}", axis_text(graph, source), affine_text(graph, index)));
  }
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

class OperationText {
 public:
  explicit OperationText(const Graph& graph) : graph_(graph) {}

  std::string operator()(const op::Constant& constant) const {
    return std::visit([](auto number) { return fmt::to_string(number); }, constant.value);
  }
  std::string operator()(const op::Size& size) const { return fmt::format("size {}", size.formula.value); }
  std::string operator()(const op::Crop& crop) const {
    return fmt::format("crop {} to {}", axes({crop.from}), axes({crop.to}));
  }
  std::string operator()(const op::Live& live) const { return "live " + axes({live.axis}); }
  std::string operator()(const op::Enter& enter) const { return "enter " + region(enter.region); }
  std::string operator()(const op::Input& input) const { return fmt::format("input {}", input.input.value); }
  std::string operator()(const op::Coordinate& kind) const { return "coordinate " + axes({kind.axis}); }
  std::string operator()(const op::Stream& stream) const { return fmt::format("stream {}", stream.seed); }
  std::string operator()(const op::Start&) const { return "start"; }
  std::string operator()(const op::Map& map) const { return std::string(info(map.op).name); }
  std::string operator()(const op::Reduce& reduce) const {
    return fmt::format("reduce {} {}", info(reduce.op).name, axes(reduce.axes.items()));
  }
  std::string operator()(const op::Scan& scan) const {
    return fmt::format("scan {} {}", info(scan.op).name, axes({scan.axis}));
  }
  std::string operator()(const op::Contract& kind) const { return "contract " + axes(kind.axes.items()); }
  std::string operator()(const op::View& view) const { return "view " + map_text(graph_, view.map); }
  std::string operator()(const op::Spread& spread) const { return "spread " + map_text(graph_, spread.map); }
  std::string operator()(const op::CheckIndex& check) const { return "check_index " + axes({check.axis}); }
  std::string operator()(const op::Gather& gather) const { return "gather " + axes(gather.axes); }
  std::string operator()(const op::Scatter& scatter) const { return "scatter " + axes(scatter.axes); }
  std::string operator()(const op::ScatterExtreme& scatter) const {
    return fmt::format("scatter {} {}", info(scatter.op).name, axes(scatter.axes));
  }
  std::string operator()(const op::Routine& routine) const {
    return fmt::format("{} {}", name_of(routine.kind), axes(routine.axes));
  }
  std::string operator()(const op::Determinant& kind) const { return kind.is_logarithm ? "logdet" : "det"; }
  std::string operator()(const op::Custom& custom) const { return fmt::format("custom {}", custom.index); }
  std::string operator()(const op::Update& update) const { return "update " + axes(update.axes); }
  std::string operator()(const op::Concatenate& kind) const {
    return fmt::format("concatenate {} from {}", axes({kind.axis}), axes(kind.along));
  }
  std::string operator()(const op::Position& kind) const { return "position " + region(kind.region); }
  std::string operator()(const op::Carried& carried) const {
    return fmt::format("carried {} slot {}", region(carried.region), carried.slot);
  }
  std::string operator()(const op::Loop& loop) const {
    return fmt::format("{}loop {} {} {}, {} carried, collected along {}", loop.counted ? "counted " : "",
                       region(loop.region), loop.reversed ? "down" : "over",
                       axes({graph_.region_axis(loop.region)}), loop.slots, axes(loop.stacks));
  }
  std::string operator()(const op::Result& result) const { return fmt::format("result {}", result.index); }
  std::string operator()(const op::Effect& kind) const { return fmt::format("effect {}", kind.effect.value); }
  std::string operator()(const op::Variable& kind) const { return fmt::format("variable {}", kind.serial); }
  std::string operator()(const op::Detach&) const { return "detach"; }
  std::string operator()(const op::Formula& formula) const {
    return fmt::format("{} {}", op::Formula::kNames.at(static_cast<std::size_t>(formula.kind)),
                       axes(formula.axes.items()));
  }
  std::string operator()(const op::Gradient&) const { return "gradient"; }
  std::string operator()(const op::Replay&) const { return "replay"; }
  std::string operator()(const op::Weave& weave) const {
    return fmt::format("weave {} {}", region(weave.region), axes({weave.axis}));
  }

 private:
  [[nodiscard]] std::string axes(const AxisOrder& order) const { return axes_text(graph_, order); }
  static std::string region(RegionId id) { return fmt::format("@{}", id.value); }

  const Graph& graph_;
};

// What the program knows of a node beyond the graph.
std::string remark(const Program& program, const Node& node) {
  std::vector<std::string> words;
  if (const auto* input = node.as<op::Input>())
    words.push_back(program.inputs[input->input.index()].port.name);
  if (const auto* effect = node.as<op::Effect>()) {
    constexpr std::array kKinds = {"print", "save", "trace", "assert"};
    words.emplace_back(kKinds.at(static_cast<std::size_t>(program.effects[effect->effect.index()].kind)));
  }
  for (const RegionId region : node.free) words.push_back(fmt::format("in @{}", region.value));
  std::erase(words, "");
  return words.empty() ? "" : fmt::format("  ⍝ {}", fmt::join(words, ", "));
}

}  // namespace

std::string describe(const Graph& graph, const Operation& operation) {
  return std::visit(OperationText(graph), operation);
}

std::string describe(const Graph& graph, NodeId node) {
  std::string text = fmt::format("%{} : {} = {}", node.value, type_text(graph, graph[node].type),
                                 describe(graph, graph[node].operation));
  for (const NodeId operand : graph[node].operands) text += fmt::format(" %{}", operand.value);
  return text;
}

std::string describe(const Program& program) {
  const Graph& graph = program.graph;
  std::string body;
  AxisSet used;
  for (const NodeId node : graph.reachable(program.roots())) {
    body += describe(graph, node) + remark(program, graph[node]) + '\n';
    for (const AxisId axis : graph.axes_of(node)) used.insert(axis);
    if (const auto* loop = graph[node].as<op::Loop>()) used.insert(graph.region_axis(loop->region));
  }

  std::string text = fmt::format("precision {}\n", program.precision == Precision::F32 ? "f32" : "f64");
  for (const AxisId axis : used) {
    text += fmt::format("axis {} = {}\n", axis_text(graph, axis), graph.axes.size(axis));
  }
  text += body;
  for (const Output& output : program.outputs) {
    text += fmt::format("output {} {} = %{}\n", output.port.name, axes_text(graph, output.port.order),
                        output.node.value);
  }
  return text;
}

}  // namespace rosetta
