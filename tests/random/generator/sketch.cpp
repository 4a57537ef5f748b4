#include "generator/sketch.h"

#include <fmt/format.h>

namespace rosetta::generator {
namespace {

std::string drawn(const Sketch::Declaration& input) {
  if (input.axes.empty()) return input.whole ? "3" : "0.3";
  const std::string draw = "uniform[" + input.axes + "]";
  return input.whole ? fmt::format("({0} < 0.5) + 3 × ({0} < 0.5)", draw) : fmt::format("1 − 2 × {}", draw);
}

}  // namespace

std::string Sketch::text(Inputs form) const {
  std::string text = f32 ? "precision f32\n" : "";
  for (const Axis& axis : axes) {
    text += axis.relation.empty() ? fmt::format("axis {} = {}\n", axis.name, axis.size)
                                  : fmt::format("axis {} {}\n", axis.name, axis.relation);
  }
  for (const Declaration& input : inputs) {
    const std::string rest = form == Inputs::Drawn ? " ← " + drawn(input) : input.whole ? " int" : "";
    text += fmt::format("{} : [{}]{}\n", input.name, input.axes, rest);
  }
  for (const Line& line : lines) text += fmt::format("{:{}}{}\n", "", 2 * line.depth, line.text);
  return text + fmt::format("output {}\n", fmt::join(outputs, ", "));
}

}  // namespace rosetta::generator
