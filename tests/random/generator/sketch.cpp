#include "generator/sketch.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string_view>

namespace rosetta::generator {
namespace {

constexpr std::string_view kPlainMark = "⍝:";

std::string drawn(const Sketch::Declaration& input) {
  if (input.axes.empty()) return input.whole ? "3" : "0.3";
  const std::string draw = "uniform[" + input.axes + "]";
  return input.whole ? fmt::format("({0} < 0.5) + 3 × ({0} < 0.5)", draw) : fmt::format("1 − 2 × {}", draw);
}

std::string text_of(const Sketch::Axis& axis, Sketch::Inputs form) {
  if (!axis.declaration.empty()) return axis.declaration;
  if (axis.least == 0 || form == Sketch::Inputs::Drawn)
    return fmt::format("axis {} = {}", axis.name, axis.size);
  return fmt::format("axis {} ≤ {} ⍝ from {} by {}", axis.name, axis.size, axis.least, axis.step);
}

std::string text_of(const Sketch::Declaration& input, Sketch::Inputs form) {
  const std::string rest = form == Sketch::Inputs::Drawn ? " ← " + drawn(input)
                           : !input.stored.empty()       ? fmt::format(" ← load \"{}\"", input.stored)
                           : input.whole                 ? " int"
                                                         : "";
  const std::string text = fmt::format("{} : [{}]{}", input.name, input.axes, rest);
  return input.is_state ? fmt::format("state {0} {1} {0}", text, kPlainMark) : text;
}

}  // namespace

std::string Sketch::text(Inputs form) const {
  std::string text = f32 ? "precision f32\n" : "";
  for (const Axis& axis : axes) text += text_of(axis, form) + '\n';
  for (const Declaration& input : inputs) text += text_of(input, form) + '\n';
  const bool has_state = std::ranges::any_of(inputs, &Declaration::is_state);
  if (has_state) text += fmt::format("{} for {} {{\n", kPlainMark, kCalls);
  for (const Line& line : lines) {
    text += fmt::format("{:{}}{}", "", 2 * line.depth, line.text);
    text += line.plain ? fmt::format(" {} {}\n", kPlainMark, *line.plain) : "\n";
  }
  if (has_state) text += fmt::format("{} }}\n", kPlainMark);
  return text + fmt::format("output {}\n", fmt::join(outputs, ", "));
}

// It has no indentation, since its blocks differ.
std::string plain_form(const std::string& text) {
  if (text.find(kPlainMark) == std::string::npos) return text;
  std::istringstream lines(text);
  std::string plain;
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t mark = line.find(kPlainMark); mark != std::string::npos)
      line.erase(0, mark + kPlainMark.size());
    plain += line.erase(0, line.find_first_not_of(' ')) + '\n';
  }
  return plain;
}

std::vector<Sketch::Axis> bounded_axes(const std::string& text) {
  std::istringstream lines(text);
  std::vector<Sketch::Axis> axes;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Sketch::Axis axis{.least = 1};
    std::string keyword;
    std::string sign;
    if (!(words >> keyword >> axis.name >> sign >> axis.size) || keyword != "axis" || sign != "≤") continue;
    if (words >> sign >> keyword && keyword == "from") words >> axis.least >> keyword >> axis.step;
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace rosetta::generator
