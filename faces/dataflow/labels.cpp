#include "faces/dataflow/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/unicode.h"
#include "faces/flow/caption.h"

namespace rosetta::dataflow {
namespace {

using drawing::Ink;
using drawing::Text;
using flow::Leaves;
using flow::Step;
using flow::ValueId;
using record::Kind;

constexpr std::size_t kMostLines = 6;
constexpr std::size_t kMostNamedInTuple = 3;

std::vector<Text> abridged(std::vector<Text> lines) {
  if (lines.size() <= kMostLines) return lines;
  lines.resize(kMostLines);
  lines.back() = Text("…").inked(Ink::Muted);
  return lines;
}

// "row → 2y + ky − 1"
Text window_text(const record::Record& record, const record::Window& window) {
  const auto term = [&](std::int64_t factor, AxisId axis) {
    return (factor == 1 ? Text() : Text(std::to_string(factor))) + flow::axis_name(record, axis);
  };
  const Text text = flow::axis_name(record, window.source) + Text(" → ") +
                    term(window.stride, window.position) + Text(" + ") + term(window.dilation, window.kernel);
  if (window.offset == 0) return text;
  return text + Text(fmt::format(" {} {}", window.offset < 0 ? "−" : "+", std::abs(window.offset)));
}

// ①, ② and so on.
Text tag(std::ptrdiff_t number) {
  return Text(unicode::encode(static_cast<char32_t>(U'①' + number))).inked(Ink::Muted);
}

std::ptrdiff_t tags_used(const Operation& operation) {
  return std::ranges::count_if(operation.operands,
                               [](const Operation::Operand& one) { return !one.tag.empty(); });
}

Text next_tag(const Operation& operation) { return tag(tags_used(operation)); }

// The only operand that has no name needs no number.
Operation without_lone_tag(Operation operation) {
  if (tags_used(operation) != 1) return operation;
  for (drawing::Run& run : operation.title.runs) {
    if (run.text == tag(0).plain()) run.text = "•";
  }
  for (Operation::Operand& operand : operation.operands) operand.tag = {};
  return operation;
}

}  // namespace

Text Labeller::name_of(const Leaves& operand) const {
  const flow::Value& first = flow_[operand.front()];
  const Step* maker = links_.maker(operand.front());
  if (!first.symbol.valid() && maker != nullptr && maker->is(Kind::Gradient) && maker->results == operand) {
    const Text loss = name_of(maker->operands[0]);
    return loss.empty() ? loss : Text("∇", maker->expr->symbol) + loss;
  }
  if (const Text slice = maker != nullptr ? slice_name(*maker) : Text(); !slice.empty()) return slice;
  if (operand.size() == 1) return flow::value_name(flow_, operand.front());
  if (first.symbol.valid() && first.first_leaf == flow_[operand.back()].first_leaf) {
    return flow::tuple_name(flow_, operand);
  }
  std::vector<Text> names;
  for (const ValueId leaf : operand) names.push_back(flow::value_name(flow_, leaf));
  if (std::ranges::any_of(names, &Text::empty)) return {};
  if (names.size() > kMostNamedInTuple) names = {names.front(), Text("…"), names.back()};
  return Text("(") + drawing::joined(names, ", ") + Text(")");
}

Text Labeller::slice_name(const Step& step) const {
  if (!step.is(Kind::Index) || step.results.size() > 1 || flow_[step.results[0]].symbol.valid() ||
      !flow_[step.operands[0][0]].symbol.valid()) {
    return {};
  }
  std::vector<Text> indices;
  for (const Leaves& index : std::span(step.operands).subspan(1)) {
    if (!flow_[index[0]].is_literal()) return {};
    indices.push_back(flow_[index[0]].literal);
  }
  return flow::value_name(flow_, step.operands[0][0]) + Text("[") + drawing::joined(indices, ", ") +
         Text("]");
}

// The literals among the operands from `first` on, but for indices, which the details have, and a fill of 0.
std::vector<Text> Labeller::numbers(const Step& step, std::size_t first) const {
  const bool indexes = step.is(Kind::Index) || step.is(Kind::Group) || step.kind == Step::Kind::Update;
  std::vector<Text> lines;
  for (std::size_t i = first; i < step.operands.size() - (indexes ? step.expr->axes.size() : 0); ++i) {
    if (step.is(Kind::Map) && step.operands[i].size() == 1) continue;  // it is in the formula
    for (const ValueId leaf : step.operands[i]) {
      const bool fills = step.is(Kind::Window) && i > 0;
      if (flow_[leaf].is_literal() && (!fills || flow_[leaf].literal.plain() != "0"))
        lines.push_back(fills ? Text("fill ") + flow_[leaf].literal : flow_[leaf].literal);
    }
  }
  return lines;
}

Operation Labeller::plain(const Step& step) const {
  Operation operation = {.title = flow::step_title(flow_, step), .details = abridged(details(step))};
  if (!step.keyword.empty()) {
    const flow::Value& condition = flow_[step.operands[0][0]];
    if (condition.is_literal()) operation.title += Text(" ") + condition.literal;
    for (const Leaves& operand : step.operands) {
      constexpr std::array kTags = {"", "then", "else"};
      const std::size_t at = operation.operands.size();
      const Text tag = at == 0 ? Text() : Text(kTags.at(at)).inked(Ink::Muted);
      operation.operands.push_back({operand, tag});
      if (at > 0 && flow_[operand[0]].is_literal())
        operation.details.push_back(tag + Text(" ") + name_of(operand));
    }
    return operation;
  }
  const bool ordered = step.is(Kind::Map) && step.operands.size() > 1 && !flow::commutes(step.expr->fn);
  const auto unnamed =
      std::ranges::count_if(step.operands, [&](const Leaves& one) { return name_of(one).empty(); });
  const bool ambiguous = ordered && (unnamed > 1 || step.operands.size() > 2);
  std::vector<Text> texts;
  for (const Leaves& operand : step.operands) {
    const Text name = ordered || flow_[operand[0]].is_literal() ? name_of(operand) : Text();
    const Text tag = ambiguous && name.empty() ? next_tag(operation) : Text();
    operation.operands.push_back({operand, tag});
    texts.push_back(name + tag);
  }
  if (step.is(Kind::Map)) operation.title = flow::map_text(*step.expr, texts);
  // A number has no edge: "rmsnorm 0.1", or "Σ 1".
  const bool titles = (step.is(Kind::Call) || step.is(Kind::Group)) && texts.size() > 1 && !texts[0].empty();
  if (titles) operation.title += Text(" ") + texts[0];
  std::ranges::copy(abridged(numbers(step, titles ? 1 : 0)), std::back_inserter(operation.details));
  return without_lone_tag(operation);
}

Operation Labeller::formula(const Step& step, const std::set<const Step*>& inner) const {
  Operation operation;
  operation.title = spell(step, inner, operation);
  return without_lone_tag(operation);
}

Text Labeller::spell(const Step& step, const std::set<const Step*>& inner, Operation& operation) const {
  std::vector<Text> texts;
  for (const Leaves& operand : step.operands) {
    const Step* maker = links_.maker(operand[0]);
    if (inner.contains(maker)) {
      texts.push_back(spell(*maker, inner, operation));
      continue;
    }
    const Text name = name_of(operand);
    const Text tag = name.empty() ? next_tag(operation) : Text();
    if (operand.size() > 1 || !flow::is_setting(flow_, links_, operand[0]))
      operation.operands.push_back({operand, tag});
    texts.push_back(name + tag);
  }
  return step.is(Kind::Map) ? flow::map_text(*step.expr, texts)
                            : flow::applied(flow::step_title(flow_, step), texts[0]);
}

std::vector<Text> Labeller::details(const Step& step) const {
  const record::Record& record = *flow_.record;
  std::vector<Text> lines;
  if (step.expr == nullptr) return lines;
  if (step.kind == Step::Kind::Mask) return {step.mask.rule};
  const AxisOrder axes = flow::step_axes(flow_, step);
  if (step.is(Kind::GradeUp) || step.is(Kind::GradeDown)) {
    const Text sorted = flow::axis_name(record, axes[0]).inked(Ink::Summed);
    return {axes[0] == axes[1] ? sorted : sorted + Text(" → ") + flow::axis_name(record, axes[1])};
  }
  if (step.is(Kind::Group))
    lines.push_back(flow::axis_list(record, step.expr->renamings[0].from, ", ").inked(Ink::Summed) +
                    Text(" →"));
  if (step.is(Kind::Index) || step.is(Kind::Group) || step.kind == Step::Kind::Update) {
    const std::size_t first = step.operands.size() - axes.size();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const Text axis = flow::axis_name(record, axes[i]);
      const Text index = name_of(step.operands[first + i]);
      lines.push_back(index.empty() || index.plain() == axis.plain() ? axis : axis + Text(" = ") + index);
    }
    return lines;
  }
  for (const record::Window& window : step.expr->windows) lines.push_back(window_text(record, window));
  for (const record::Renaming& renaming : step.expr->renamings) {
    lines.push_back(flow::axis_list(record, renaming.from, " × ") + Text(" → ") +
                    flow::axis_list(record, renaming.to, " × "));
  }
  if (!lines.empty()) return lines;
  for (const AxisId axis : axes) lines.push_back(flow::axis_name(record, axis).inked(Ink::Summed));
  return lines;
}

std::vector<Text> Labeller::type_lines(const Leaves& leaves) const {
  if (leaves.size() > kMostNamedInTuple)
    return {Text(fmt::format("{} arrays", leaves.size())).inked(Ink::Muted)};
  std::vector<Text> lines;
  for (const ValueId leaf : leaves) {
    std::vector<Text> axes;
    for (const AxisId axis : flow_[leaf].axes) axes.push_back(flow::axis_and_size(*flow_.record, axis));
    if (leaves.size() == 1) lines = axes;
    if (leaves.size() > 1 && !axes.empty()) lines.push_back(drawing::joined(axes, ", "));
  }
  return abridged(lines);
}

}  // namespace rosetta::dataflow
