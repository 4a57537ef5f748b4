#include "faces/flow/patterns.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <span>

#include "faces/flow/caption.h"

namespace rosetta::flow {
namespace {

using record::Fn;
using record::Kind;

constexpr double kWidestPattern = 20;  // in ems

// A formula of coordinates and of scalars that no step makes.
struct Pattern {
  Text text;
  AxisSet axes;
  int orderings = 0;  // <, ≤, > and ≥
  int other_tests = 0;

  [[nodiscard]] bool is_triangle() const { return axes.size() == 2 && orderings == 1 && other_tests == 0; }
};

class PatternFolder {
 public:
  explicit PatternFolder(Flow& flow) : flow_(flow), links_(flow), readers_(flow.values.size()) {
    for (std::size_t i = 0; i < readers_.size(); ++i) readers_[i] = links_.readers(ValueId(i)).size();
  }

  void run() {
    for (Step& step : flow_.steps) {
      if (step.results.size() != 1) continue;
      if (const std::optional<Pattern> pattern = pattern_made_by(step)) {
        patterns_[step.results[0]] = *pattern;
      } else if (step.is(Kind::Map)) {
        fold_mask(step);
      } else if (step.is(Kind::Index) || step.kind == Step::Kind::Update) {
        fold_indices(step);
      }
    }
    for (const Step& step : std::views::reverse(flow_.steps)) {
      if (!is_spent(step)) continue;
      for (const ValueId input : step.inputs()) --readers_[input.index()];
    }
    std::erase_if(flow_.steps, [&](const Step& step) { return is_spent(step); });
  }

 private:
  [[nodiscard]] std::optional<Pattern> pattern_of(ValueId id) const {
    const Value& value = flow_[id];
    const auto found = patterns_.find(value.stands_for.valid() ? value.stands_for : id);
    if (found != patterns_.end()) return found->second;
    if (!value.axes.empty() || links_.maker(id) != nullptr) return {};
    return Pattern{value_name(flow_, id)};
  }

  [[nodiscard]] std::optional<Pattern> pattern_made_by(const Step& step) const {
    if (step.is(Kind::Coordinate))
      return Pattern{axis_name(*flow_.record, step.expr->axes[0]), AxisSet(step.expr->axes)};
    const bool hands_on = step.kind == Step::Kind::Alias || step.kind == Step::Kind::Conform;
    if (!hands_on && !step.is(Kind::Map)) return {};
    Pattern made;
    std::vector<Text> texts;
    for (const ValueId input : step.inputs()) {
      const std::optional<Pattern> operand = pattern_of(input);
      if (!operand) return {};
      texts.push_back(operand->text);
      made = {{},
              made.axes | operand->axes,
              made.orderings + operand->orderings,
              made.other_tests + operand->other_tests};
    }
    made.text = hands_on ? texts[0] : map_text(*step.expr, texts);
    const Fn fn = hands_on ? Fn::Same : step.expr->fn;
    made.orderings +=
        fn == Fn::Less || fn == Fn::LessEqual || fn == Fn::Greater || fn == Fn::GreaterEqual ? 1 : 0;
    made.other_tests += fn == Fn::Equal || fn == Fn::NotEqual ? 1 : 0;
    return made.text.width(1) <= kWidestPattern ? std::optional(made) : std::nullopt;
  }

  // `where` takes any pattern. A sum or a product is a mask only with a triangle.
  void fold_mask(Step& step) {
    const Leaves inputs = step.inputs();
    const auto is_array = [&](ValueId input) { return !pattern_of(input); };
    const Fn fn = step.expr->fn;
    if (inputs.size() < 2 || std::ranges::count_if(inputs, is_array) != 1) return;
    const auto at = static_cast<std::size_t>(std::ranges::find_if(inputs, is_array) - inputs.begin());
    const Pattern pattern = pattern_of(inputs[at == 0 ? 1 : 0]).value_or(Pattern());
    const bool is_arithmetic = fn == Fn::Add || fn == Fn::Subtract || fn == Fn::Multiply;
    const bool is_mask = fn == Fn::Where
                             ? at > 0 && pattern.orderings + pattern.other_tests > 0 && !pattern.axes.empty()
                             : is_arithmetic && pattern.is_triangle();
    if (!is_mask || AxisSet(flow_[inputs[at]].axes) != AxisSet(flow_[step.results[0]].axes)) return;

    Text rule;
    if (fn == Fn::Where) {
      const Pattern fill = pattern_of(inputs[3 - at]).value_or(Pattern());
      if (!fill.axes.empty()) return;
      rule = at == 2                     ? fill.text + Text(" where ") + pattern.text
             : fill.text.plain() == "−∞" ? pattern.text
                                         : pattern.text + Text(", else ") + fill.text;
    } else {
      rule = map_text(*step.expr,
                      at == 0 ? std::vector{Text(), pattern.text} : std::vector{pattern.text, Text()});
    }
    for (const ValueId input : inputs) readers_[input.index()] -= input == inputs[at] ? 0 : 1;
    step.kind = Step::Kind::Mask;
    step.operands = {{inputs[at]}};
    step.mask = {rule, pattern.axes.items(), pattern.is_triangle()};
  }

  void fold_indices(const Step& step) {
    for (const Leaves& operand : std::span(step.operands).last(step.expr->axes.size())) {
      Value& index = flow_[operand[0]];
      if (index.symbol.valid() || index.axes.empty() || !patterns_.contains(operand[0]) ||
          readers_[operand[0].index()] != 1)
        continue;
      index.literal = patterns_[operand[0]].text;
      readers_[operand[0].index()] = 0;
    }
  }

  // Whether it has been written into all that read it.
  [[nodiscard]] bool is_spent(const Step& step) const {
    if (step.results.size() != 1) return false;
    const ValueId result = step.results[0];
    return patterns_.contains(result) && readers_[result.index()] == 0 && !links_.readers(result).empty() &&
           !flow_[result].shown;
  }

  Flow& flow_;
  Links links_;
  std::vector<std::size_t> readers_;  // that are left
  std::map<ValueId, Pattern> patterns_;
};

}  // namespace

void fold_patterns(Flow& flow) { PatternFolder(flow).run(); }

}  // namespace rosetta::flow
