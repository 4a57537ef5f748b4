#include "faces/circuit/gates.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "faces/circuit/kernels.h"
#include "faces/circuit/pictograms.h"
#include "faces/circuit/untangle.h"
#include "faces/flow/caption.h"
#include "faces/flow/model.h"
#include "faces/flow/weights.h"

namespace rosetta::circuit {
namespace {

using drawing::Text;
using flow::Flow;
using flow::GroupId;
using flow::Leaves;
using flow::Step;
using flow::ValueId;
using record::Fn;
using record::Kind;

constexpr std::size_t kMostOpenParts = 220;
constexpr std::size_t kMostEarlySources = 4;
constexpr double kWidestFormula = 20;  // in ems

bool includes(const AxisOrder& all, const AxisOrder& some) { return AxisSet(all).includes(AxisSet(some)); }

bool is_map(const Step& step, Fn fn) { return step.is(Kind::Map) && step.expr->fn == fn; }

class Wiring {
 public:
  Wiring(Gates& result, const cost::Fusion* fusion)
      : flow_(result.flow), gates_(result.gates), fusion_(fusion), links_(flow_) {}

  void wire() {
    for (const Step& step : flow_.steps) add(step);
    add_ends();
    repeat_constants();
    add_sources();
    for (Gate& gate : gates_) {
      if (gate.role == Gate::Role::Operation) complete_glyphs(flow_, gate);
      if (gate.role == Gate::Role::Source) gate.name = flow::value_name(flow_, gate.outputs[0]);
      if (gate.is_in_turn && !flow_[gate.outputs[0]].given.empty())
        gate.name += Text(" = ") + flow_[gate.outputs[0]].given;
      if (gate.role == Gate::Role::End) gate.name = flow::value_name(flow_, gate.inputs[0]);
    }
  }

 private:
  void add(const Step& step) {
    if (step.kind == Step::Kind::Alias || step.kind == Step::Kind::Carry) return alias(step);
    if (is_summed_product(step)) return;  // the sum draws it
    if (!works_leaf_by_leaf(step)) return add_gate(step, step.operands, step.results);

    for (std::size_t leaf = 0; leaf < step.results.size(); ++leaf) {
      std::vector<Leaves> operands;
      for (const Leaves& operand : step.operands)
        operands.push_back({operand[std::min(leaf, operand.size() - 1)]});
      add_gate(step, operands, {step.results[leaf]});
    }
  }

  static bool works_leaf_by_leaf(const Step& step) {
    constexpr std::array kMixing = {Kind::Total, Kind::Join,     Kind::Split,    Kind::Stack, Kind::Unstack,
                                    Kind::Call,  Kind::Gradient, Kind::Jacobian, Kind::Eigen, Kind::Custom};
    if (step.is(Kind::Call)) return step.inputs().size() == 1 && step.results.size() == 1;
    return step.kind != Step::Kind::Closed && step.kind != Step::Kind::Test &&
           std::ranges::none_of(kMixing, [&](Kind kind) { return step.is(kind); });
  }

  // Another name for an array is the same stack of wires.
  void alias(const Step& step) {
    const ValueId original = same(step.operands[0][0]);
    const ValueId other = step.results[0];
    if (flow_[original].is_literal()) return;
    if (step.kind == Step::Kind::Alias && !made_.contains(original)) {
      flow_[other].trained = flow_[original].trained;
      return;
    }
    same_[other] = original;
    if (step.kind == Step::Kind::Carry) carried_into_.try_emplace(original, step.group);
  }

  ValueId same(ValueId value) const { return same_.contains(value) ? same_.at(value) : value; }

  void add_gate(const Step& step, std::vector<Leaves> operands, const Leaves& results) {
    Gate gate = {.outputs = results, .symbol = step.symbol, .group = step.group, .step = &step};
    if (step.is(Kind::Reduce) && is_summed_product(links_.maker(operands[0][0]))) {
      operands = links_.maker(operands[0][0])->operands;
    }
    for (Leaves& operand : operands)
      std::ranges::transform(operand, operand.begin(), [&](ValueId v) { return same(v); });

    if (step.is(Kind::Transpose) && is_contracted(results[0])) {  // the cups find their wires in any order
      same_[results[0]] = operands[0][0];
      return;
    }
    if (writes_formula(step, operands, results) || adds_bias(step, operands, results)) return;
    if (is_contraction(step, operands) || spreads_by_weights(step, operands)) {
      contract(gate, step, operands[0][0], operands[1][0]);
    } else if (looks_up_weights(step, operands)) {
      for (std::size_t i = 1; i < operands.size(); ++i) gate.inputs.push_back(operands[i][0]);
      gate.glyphs = {embedding(flow_, gate, name_of(operands[0][0]))};
    } else if (step.kind == Step::Kind::Choose) {
      choice(gate, operands);
    } else if (is_element_wise(step)) {
      element_wise(gate, step, operands);
    } else {
      other(gate, step, operands);
    }
    for (const ValueId result : results) made_[result] = gates_.size();
    gates_.push_back(std::move(gate));
  }

  bool is_contracted(ValueId value) const {
    const auto& readers = links_.readers(value);
    return !flow_[value].symbol.valid() && readers.size() == 1 && readers[0]->is(Kind::Inner);
  }

  // The product in `+/[axes] A × B`.
  bool is_summed_product(const Step* step) const { return step != nullptr && is_summed_product(*step); }
  bool is_summed_product(const Step& step) const {
    if (!is_map(step, Fn::Multiply) || step.results.size() > 1 || flow_[step.results[0]].symbol.valid())
      return false;
    const auto& readers = links_.readers(step.results[0]);
    if (readers.size() != 1 || !readers[0]->is(Kind::Reduce) || readers[0]->expr->fold != Fn::Add)
      return false;
    const AxisOrder& summed = readers[0]->expr->axes;
    return !summed.empty() && std::ranges::all_of(step.inputs(), [&](ValueId factor) {
      return includes(flow_[factor].axes, summed);
    });
  }

  static bool is_contraction(const Step& step, const std::vector<Leaves>& operands) {
    if (step.is(Kind::Inner)) return step.expr->fold == Fn::Add && step.expr->fn == Fn::Multiply;
    return step.is(Kind::Reduce) && operands.size() == 2;
  }

  // An outer product with weights is a contraction over no axes.
  bool spreads_by_weights(const Step& step, const std::vector<Leaves>& operands) const {
    if (!is_map(step, Fn::Multiply) || is_weights(operands[0][0]) == is_weights(operands[1][0])) return false;
    const AxisOrder& left = flow_[operands[0][0]].axes;
    const AxisOrder& right = flow_[operands[1][0]].axes;
    return !left.empty() && !right.empty() &&
           flow_[step.results[0]].axes.size() == left.size() + right.size();
  }

  bool looks_up_weights(const Step& step, const std::vector<Leaves>& operands) const {
    if (!step.is(Kind::Index) || !is_weights(operands[0][0])) return false;
    AxisSet wired;
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (is_written(operands[i][0])) return false;
      wired = wired | AxisSet(flow_[operands[i][0]].axes);
    }
    return !wired.includes(AxisSet(flow_[operands[0][0]].axes) - AxisSet(step.expr->axes));
  }

  bool is_element_wise(const Step& step) const {
    if (!step.is(Kind::Call)) return step.is(Kind::Map);
    const auto is_array = [](const Leaves& operand) { return operand.size() == 1; };
    const bool takes_a_norm =
        (*flow_.record)[(*flow_.record)[step.expr->function].symbol].name == "clip_norm";
    return !takes_a_norm && flow::step_axes(flow_, step).empty() && step.results.size() == 1 &&
           std::ranges::all_of(step.operands, is_array);
  }

  bool is_weights(ValueId value) const { return flow_[value].trained && !made_.contains(value); }

  // Such as data from a file, or a name that a definition reads besides its parameters.
  bool is_constant(ValueId value) const {
    const flow::Value& source = flow_[value];
    return !made_.contains(value) && !source.is_argument && !source.is_state &&
           !carried_into_.contains(value) && !name_of(value).empty() &&
           !(source.group.valid() && flow_[source.group].is_block());
  }

  // A short formula of weights, or of constants that are then repeated, is one name: cos(θ).
  bool writes_formula(const Step& step, const std::vector<Leaves>& operands, const Leaves& results) {
    if (!step.is(Kind::Map) || step.results.size() > 1) return false;
    flow::Value& result = flow_[results[0]];
    const auto& readers = links_.readers(results[0]);
    if (result.symbol.valid() || result.shown || readers.size() != 1 || !readers[0]->is(Kind::Map))
      return false;
    const bool is_repeated = flow_[readers[0]->results[0]].axes.size() > result.axes.size();
    std::vector<Text> texts;
    bool has_weights = false;
    for (const Leaves& operand : operands) {
      if (!is_written(operand[0]) && !(is_repeated && is_constant(operand[0]))) return false;
      has_weights |= is_weights(operand[0]);
      texts.push_back(name_of(operand[0]));
    }
    const Text text = flow::map_text(*step.expr, texts);
    if (!(has_weights || is_repeated) || text.width(1) > kWidestFormula) return false;
    result.literal = text;
    result.trained = has_weights;
    return true;
  }

  // Weights, literals and scalar settings are written into a label instead of getting a wire.
  bool is_written(ValueId value) const {
    const bool is_setting = flow_[value].axes.empty() && !made_.contains(value) &&
                            !carried_into_.contains(value) && !flow_[value].is_state;
    return is_setting || is_weights(value);
  }

  Text name_of(ValueId value) const { return flow::value_name(flow_, value); }

  int kernel_of(ValueId value) const {
    return fusion_ != nullptr && flow_[value].node.valid() ? (*fusion_)[flow_[value].node].kernel : 0;
  }

  bool adds_bias(const Step& step, const std::vector<Leaves>& operands, const Leaves& results) {
    if (!is_map(step, Fn::Add)) return false;
    const bool on_the_left = is_weights(operands[0][0]);
    const ValueId bias = operands[on_the_left ? 0 : 1][0];
    const ValueId product = operands[on_the_left ? 1 : 0][0];
    if (!is_weights(bias) || !made_.contains(product) || flow_[product].symbol.valid()) return false;
    Gate& gate = gates_[made_[product]];
    const bool is_plain_linear = gate.glyphs.size() == 1 && gate.glyphs[0].kind == Glyph::Kind::Linear &&
                                 gate.glyphs[0].label.plain() == "L";
    if (!is_plain_linear || kernel_of(product) != kernel_of(results[0]) ||
        links_.readers(product).size() > 1 || flow_[product].axes != flow_[results[0]].axes)
      return false;

    gate.glyphs[0].label +=
        Text(drawing::Run{"+", drawing::Cut::Bold, {}, drawing::Level::Superscript, step.expr->symbol});
    gate.glyphs[0].note += Text(", ") + name_of(bias);
    gate.outputs = results;
    made_[results[0]] = made_[product];
    return true;
  }

  void contract(Gate& gate, const Step& step, ValueId left, ValueId right) const {
    Text weights;
    gate.inputs =
        flow_[left].axes.size() < flow_[right].axes.size() ? Leaves{right, left} : Leaves{left, right};
    if (is_weights(left) != is_weights(right)) {
      weights = name_of(is_weights(left) ? left : right);
      gate.inputs = {is_weights(left) ? right : left};
    }
    gate.commutes = true;
    gate.glyphs = contraction(flow_, gate, step.is(Kind::Map) ? AxisOrder() : step.expr->axes, weights);
  }

  void element_wise(Gate& gate, const Step& step, const std::vector<Leaves>& operands) const {
    const auto may_be_written = [&](ValueId value) {
      return is_written(value) ||
             (is_constant(value) && flow_[value].axes.size() < flow_[gate.outputs[0]].axes.size());
    };
    AxisSet wired;
    for (const Leaves& operand : operands) {
      if (!may_be_written(operand[0])) wired = wired | AxisSet(flow_[operand[0]].axes);
    }
    std::vector<bool> written;
    for (const Leaves& operand : operands) {
      written.push_back(may_be_written(operand[0]) && wired.includes(AxisSet(flow_[operand[0]].axes)));
    }
    if (std::ranges::count(written, false) == 0) {  // something has to flow
      const auto named = std::ranges::find_if(
          operands, [&](const Leaves& operand) { return !flow_[operand[0]].is_literal(); });
      written[named == operands.end() ? 0 : named - operands.begin()] = false;
    }
    std::vector<Text> texts;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      texts.push_back(written[i] ? name_of(operands[i][0]) : Text());
      if (!written[i]) gate.inputs.push_back(operands[i][0]);
    }
    // A condition that has fewer wires than what it chooses from is plain on either side.
    const bool is_plain_choice = is_map(step, Fn::Where) && gate.inputs.size() == 2 && !written[0] &&
                                 flow_[gate.inputs[0]].axes.size() < flow_[gate.inputs[1]].axes.size();
    gate.commutes = is_plain_choice || (step.is(Kind::Map) && flow::commutes(step.expr->fn));
    gate.function = step.is(Kind::Map) ? flow::map_text(*step.expr, texts) : flow::step_title(flow_, step);
    if (step.is(Kind::Map) && !gate.commutes && operands.size() == 2 && gate.inputs.size() == 2) {
      for (std::size_t i = 0; i < 2; ++i) texts[i] = name_of(gate.inputs[i]);
      const bool can_tell = texts[0].plain() != texts[1].plain();
      std::ranges::replace_if(texts, &Text::empty, Text("•"));
      if (can_tell) gate.swapped_function = flow::map_text(*step.expr, texts);
    }
    if (!step.is(Kind::Call) || written.size() != 2) return;
    if (written[0]) gate.function += Text(" ") + texts[0];
    if (written[1]) gate.function = flow::applied(gate.function, Text("·, ") + texts[1]);
  }

  // Its wires are the condition's and then the two blocks', from the top.
  void choice(Gate& gate, const std::vector<Leaves>& operands) const {
    constexpr std::array kWords = {"if", " then", " else"};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const ValueId operand = operands[i][0];
      const bool is_wired = i > 0 || !is_written(operand);
      gate.function += Text(kWords.at(i), gate.symbol);
      is_wired ? gate.inputs.push_back(operand)
               : static_cast<void>(gate.function += Text(" ") + name_of(operand));
    }
  }

  void other(Gate& gate, const Step& step, const std::vector<Leaves>& operands) const {
    const bool indexes = step.is(Kind::Index) || step.is(Kind::Group) || step.kind == Step::Kind::Update;
    const std::size_t first_index = operands.size() - (indexes ? step.expr->axes.size() : 0);
    std::vector<Text> indices;
    Leaves written;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (i >= first_index) indices.push_back(index_text(operands[i][0]));
      // Such as the ε of `ε rmsnorm X`.
      const bool is_option = step.is(Kind::Call) && i + 1 < operands.size() && operands[i].size() == 1 &&
                             is_written(operands[i][0]) && !is_weights(operands[i][0]);
      if (is_option) indices.push_back(name_of(operands[i][0]));
      const bool is_setting = i >= first_index || (step.is(Kind::Window) && i > 0) || is_option;
      for (const ValueId leaf : operands[i]) {
        const bool is_named_index =
            i >= first_index &&
            (is_constant(leaf) || (step.kind == Step::Kind::Update && flow_[leaf].symbol.valid()));
        const bool unwired = step.closed.valid()
                                 ? is_written(leaf) || is_free_in(step, leaf)
                                 : is_setting && (is_written(leaf) || is_named_index) && !is_weights(leaf);
        (unwired ? written : gate.inputs).push_back(leaf);
      }
    }
    gate.commutes =
        gate.inputs.size() == 2 && AxisSet(flow_[gate.inputs[0]].axes) != AxisSet(flow_[gate.inputs[1]].axes);
    gate.glyphs = pictograms(flow_, step, gate, indices);
    if (step.closed.valid()) gate.glyphs[0].note = names_of(written);
    if (step.is(Kind::Window) && !written.empty() && name_of(written[0]).plain() != "0") {
      Text& note = gate.glyphs.back().note;
      note += Text(note.empty() ? "fill " : ", fill ") + name_of(written[0]);
    }
  }

  // A function reads it by name, beside an argument that has wires.
  bool is_free_in(const Step& closed, ValueId value) const {
    const Leaves& arguments = flow_[closed.closed].arguments;
    return flow_[value].symbol.valid() &&
           std::ranges::none_of(arguments, [&](ValueId argument) { return same(argument) == value; }) &&
           std::ranges::any_of(arguments, [&](ValueId argument) { return !is_written(same(argument)); });
  }

  // Several arrays of one tuple go by its name.
  Text names_of(const Leaves& values) const {
    constexpr std::size_t kMostNamed = 6;
    std::vector<Text> names;
    std::set<std::string> seen;
    for (const ValueId value : values) {
      Leaves tuple = values;
      std::erase_if(tuple, [&](ValueId other) {
        return other != value &&
               (!flow_[value].symbol.valid() || flow_[other].first_leaf != flow_[value].first_leaf);
      });
      const Text name = flow::tuple_name(flow_, tuple);
      if (!name.empty() && seen.insert(name.plain()).second) names.push_back(name);
    }
    if (names.size() > kMostNamed) {
      names.resize(kMostNamed);
      names.back() = Text("…");
    }
    return drawing::joined(names, ", ");
  }

  Text index_text(ValueId index) const {
    const Text name = name_of(index);
    return name.empty() ? flow::axis_list(*flow_.record, flow_[index].axes, ", ").inked(drawing::Ink::Shape)
                        : name;
  }

  // Results run to the end of the diagram, and carried values to the end of their loop.
  void add_ends() {
    std::map<std::pair<ValueId, GroupId>, bool> ends;  // and whether each is only carried
    for (std::size_t i = 0; i < flow_.values.size(); ++i) {
      const flow::Value& value = flow_.values[i];
      const ValueId shown = same(ValueId(i));
      const bool is_result = value.shown || (value.is_loss && links_.readers(ValueId(i)).empty());
      if (is_result && (made_.contains(shown) || gates_.empty()))
        ends[{shown, flow_.definition_around(value.group)}] = false;
      if (value.next.valid() && made_.contains(same(value.next)))
        ends.try_emplace({same(value.next), value.group}, true);
    }
    std::map<ValueId, GroupId> reach;  // the innermost group that holds all of a value's readers
    const auto read = [&](ValueId value, GroupId group) {
      reach[value] = flow_.common_group(reach.try_emplace(value, group).first->second, group);
    };
    for (const Gate& gate : gates_) {
      for (const ValueId input : gate.inputs) read(input, gate.group);
    }
    for (const auto& [end, is_carried] : ends) {
      const auto [value, group] = end;
      const bool leaves_anyway = reach.contains(value) && !flow_.within(reach[value], group);
      if (!leaves_anyway)
        gates_.push_back(
            {.role = Gate::Role::End, .inputs = {value}, .is_carried = is_carried, .group = group});
      read(value, group);
    }
  }

  // Where there are many sources, a constant enters again for each gate that reads it.
  void repeat_constants() {
    std::map<GroupId, std::set<ValueId>> sources;
    for (const Gate& gate : gates_) {
      for (const ValueId input : gate.inputs) {
        if (!made_.contains(input)) sources[flow_.definition_around(gate.group)].insert(input);
      }
    }
    std::set<ValueId> read;
    for (Gate& gate : gates_) {
      if (sources[flow_.definition_around(gate.group)].size() <= kMostEarlySources) continue;
      for (ValueId& input : gate.inputs) {
        if (!is_constant(input) || read.insert(input).second) continue;
        flow::Value copy = flow_[input];
        copy.stands_for = std::exchange(input, ValueId(flow_.values.size()));
        flow_.values.push_back(std::move(copy));
      }
    }
  }

  // A few arrays all enter at the left. Of many, each enters as late as it can, but before any loop that
  // carries it.
  void add_sources() {
    std::map<ValueId, GroupId> places;
    for (const auto& [value, loop] : carried_into_) places[value] = flow_[loop].parent;
    std::set<ValueId> read;
    for (const Gate& gate : gates_) {
      for (const ValueId input : gate.inputs) {
        places[input] = flow_.common_group(places.try_emplace(input, gate.group).first->second, gate.group);
        if (!made_.contains(input)) read.insert(input);
      }
    }
    std::map<GroupId, std::size_t> counts;  // in each definition, and in the rest
    for (const ValueId value : read) ++counts[flow_.definition_around(flow_[value].group)];
    std::vector<Gate> sources;
    for (const ValueId value : read) {
      const GroupId home = flow_[value].group;
      const bool early =
          counts[flow_.definition_around(home)] <= kMostEarlySources && !flow_[value].is_literal();
      if (home.valid() && flow_[home].is_block()) {
        const auto place = std::ranges::find_if(gates_, [&](const Gate& gate) {
          return flow_.within(gate.group, home) || std::ranges::count(gate.inputs, value) > 0;
        });
        gates_.insert(place,
                      {.role = Gate::Role::Source, .outputs = {value}, .is_in_turn = true, .group = home});
        continue;
      }
      const GroupId group =
          early ? flow_.common_group(home, places[value]) : outside_arguments(value, places[value]);
      sources.push_back(
          {.role = Gate::Role::Source, .outputs = {value}, .enters_early = early, .group = group});
    }
    gates_.insert(gates_.begin(), sources.begin(), sources.end());
  }

  // What a call or loop takes first comes from outside its box.
  GroupId outside_arguments(ValueId value, GroupId group) const {
    const auto opens = [&](GroupId box) {
      const auto first =
          std::ranges::find_if(gates_, [&](const Gate& gate) { return flow_.within(gate.group, box); });
      return first != gates_.end() && std::ranges::count(first->inputs, value) > 0;
    };
    while (!flow_.within(flow_[value].group, group) && opens(group)) group = flow_[group].parent;
    return group;
  }

  Flow& flow_;
  std::vector<Gate>& gates_;
  const cost::Fusion* fusion_;
  flow::Links links_;
  std::map<ValueId, std::size_t> made_;  // by this gate
  std::map<ValueId, ValueId> same_;
  std::map<ValueId, GroupId> carried_into_;
};

}  // namespace

AxisOrder wires_of(const flow::Value& value) { return value.axes.empty() ? AxisOrder{AxisId()} : value.axes; }

Gates make_gates(const record::Record& record, const flow::View& view, const cost::Fusion* fusion) {
  Gates result = {.flow = flow::model(record, view, kMostOpenParts)};
  Flow& flow = result.flow;
  flow::fold_slices_of_weights(flow, true);
  std::size_t arrays = 0;
  for (const Step& step : flow.steps) arrays += std::max(step.results.size(), step.inputs().size() / 2);
  flow::check_size("circuit", arrays, 2 * kMostOpenParts);
  Wiring(result, fusion).wire();
  untangle(result);
  if (fusion != nullptr) assign_kernels(result, *fusion);
  return result;
}

}  // namespace rosetta::circuit
