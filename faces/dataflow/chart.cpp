#include "faces/dataflow/chart.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "faces/dataflow/labels.h"
#include "faces/flow/caption.h"
#include "faces/flow/model.h"

namespace rosetta::dataflow {
namespace {

using drawing::Pen;
using drawing::Text;
using flow::Flow;
using flow::Leaves;
using flow::Step;
using flow::ValueId;
using record::Kind;

constexpr std::size_t kMostOpenParts = 220;
// In steps. In a larger flow, element-wise ones are joined into formulas.
constexpr std::size_t kMostSpeltOut = 45;
constexpr std::size_t kLongestFormula = 6;  // steps

std::vector<Text> notes_on(const flow::Value& source) {
  const Text note = source.is_state ? Text("state") : source.given;
  return note.empty() ? std::vector<Text>() : std::vector{note.inked(drawing::Ink::Muted)};
}

class Charter {
 public:
  explicit Charter(Chart& chart)
      : chart_(chart), flow_(chart.flow), record_(*flow_.record), links_(flow_), labeller_(flow_, links_) {}

  void draw() {
    find_returning();
    find_formulas();
    for (const Step& step : flow_.steps) {
      if (step.kind == Step::Kind::Carry) {
        carry(step);
      } else if (keeps_its_name(step)) {
        nodes_[step.results[0]] = node_of(step.operands[0][0]);
      } else if (only_renames(step)) {
        connect(step.inputs(), node_of(step.results[0]), returning_.contains(&step));
      } else if (slices_a_source(step)) {
        slice(step);
      } else if (!inner_.contains(&step)) {
        operation(step);
      }
    }
    for (std::size_t i = 0; i < flow_.values.size(); ++i) {
      const bool is_last_loss =
          flow_.values[i].is_loss && nodes_.contains(ValueId(i)) && links_.readers(ValueId(i)).empty();
      if ((flow_.values[i].shown || is_last_loss) && flow_.values[i].symbol.valid()) output(ValueId(i));
      if (flow_.values[i].next.valid()) feed_back(ValueId(i));
    }
    name_slices();
    move_sources_in();
  }

 private:
  // The steps between a loop's gradient and the end of its body.
  void find_returning() {
    for (const Step& step : flow_.steps) {
      const auto continues = [&](ValueId input) {
        const Step* maker = links_.maker(input);
        return returning_.contains(maker) && loop_of(maker->group) == loop_of(step.group);
      };
      const bool starts = step.is(Kind::Gradient) && trains(*step.expr) && loop_of(step.group).valid();
      if (starts || std::ranges::any_of(step.inputs(), continues)) returning_.insert(&step);
    }
  }

  // As a function's L does when its caller calls it L too.
  bool keeps_its_name(const Step& step) const {
    return step.kind == Step::Kind::Alias && flow_[step.results[0]].field.empty() &&
           flow::value_name(flow_, step.results[0]).plain() ==
               flow::value_name(flow_, step.operands[0][0]).plain();
  }

  // A change of storage order is no operation: the edges show it.
  bool only_renames(const Step& step) const {
    if (step.kind != Step::Kind::Conform) return step.kind == Step::Kind::Alias;
    const flow::Value& result = flow_[step.results[0]];
    return result.symbol.valid() && AxisSet(result.axes) == AxisSet(flow_[step.operands[0][0]].axes);
  }

  // In a large flow, one layer's slice of stacked weights is drawn as a source itself.
  bool slices_a_source(const Step& step) const {
    return flow_.steps.size() > kMostSpeltOut && !labeller_.slice_name(step).empty() &&
           links_.maker(step.operands[0][0]) == nullptr && !flow_[step.results[0]].shown;
  }

  void slice(const Step& step) {
    const flow::Value& whole = flow_[step.operands[0][0]];
    nodes_[step.results[0]] = chart_.nodes.size();
    chart_.nodes.push_back({.title = labeller_.slice_name(step),
                            .pen = whole.trained ? Pen::Parameter : Pen::Input,
                            .symbol = whole.symbol,
                            .group = step.group,
                            .values = step.results});
  }

  bool is_element_wise(const Step& step) const {
    const bool is_activation = step.is(Kind::Call) && step.inputs().size() == 1 && step.results.size() == 1 &&
                               flow::step_axes(flow_, step).empty();
    return is_activation || step.is(Kind::Map);
  }

  // An update is one formula, and so is any run of element-wise steps in a large flow.
  void find_formulas() {
    for (const Step& step : std::views::reverse(flow_.steps)) {
      const bool wanted = returning_.contains(&step) || flow_.steps.size() > kMostSpeltOut;
      if (!is_element_wise(step) || inner_.contains(&step) || !wanted) continue;
      std::vector<const Step*> steps = {&step};
      for (std::size_t i = 0; i < steps.size(); ++i) {
        for (const Leaves& operand : steps[i]->operands) {
          const Step* maker = links_.maker(operand[0]);
          const bool joins = maker != nullptr && is_element_wise(*maker) && maker->results == operand &&
                             maker->group == step.group && !flow_[operand[0]].symbol.valid() &&
                             links_.readers(operand[0]).size() == 1;
          if (joins && steps.size() < kLongestFormula) steps.push_back(maker);
        }
      }
      inner_.insert(steps.begin() + 1, steps.end());
      for (const Step* part : steps) ends_[part] = &step;
      if (steps.size() > 1 || returning_.contains(&step)) formulas_.insert(&step);
    }
  }

  void name_slices() {
    for (const auto& [first, index] : names_) {
      Chart::Node& node = chart_.nodes[index];
      if (!node.values.empty() && !flow_[node.values[0]].indices.empty())
        node.title = flow::tuple_name(flow_, node.values);
    }
  }

  // A source stands in the innermost box that holds all its readers, so that its edges cross no box's side.
  void move_sources_in() {
    std::map<std::size_t, flow::GroupId> places;
    for (const Chart::Edge& edge : chart_.edges) {
      const flow::GroupId reader = chart_.nodes[edge.to].group;
      places[edge.from] = flow_.common_group(places.try_emplace(edge.from, reader).first->second, reader);
    }
    for (const Chart::Edge& edge : chart_.edges) places.erase(edge.to);
    for (const auto& [node, group] : places) {
      const flow::GroupId home = chart_.nodes[node].group;
      const bool is_chosen = home.valid() && flow_[home].is_block();  // as `y ← 0` in a block is
      if (!chart_.nodes[node].is_operation() && !is_chosen) chart_.nodes[node].group = group;
    }
  }

  // Whether a gradient's target is carried, unlike the `x` of a differential equation.
  bool trains(const record::Expr& gradient) const {
    const std::vector<record::SymbolId> targets = record::assigned(record_, gradient.operands[0]);
    return std::ranges::any_of(flow_.values, [&](const flow::Value& value) {
      return value.next.valid() && std::ranges::count(targets, value.symbol) > 0;
    });
  }

  flow::GroupId loop_of(flow::GroupId group) const {
    while (group.valid() && !flow_[group].is_loop()) group = flow_[group].parent;
    return group;
  }

  // A first value that only starts a loop is not drawn, nor an updated one that only ends it: the carried
  // value stands for all three.
  void carry(const Step& step) {
    const ValueId before = step.operands[0][0];
    const ValueId carried = step.results[0];
    const Step* maker = links_.maker(before);
    const bool only_starts =
        links_.readers(before).size() == 1 && (maker == nullptr || passed_on_.contains(before));
    const auto& readers = links_.readers(carried);
    if (only_starts && readers.size() == 1 && readers[0]->kind == Step::Kind::Carry) {
      passed_on_.insert(carried);
      return;
    }
    const ValueId next = flow_[carried].next;
    const auto updates_it = [&](const Step* reader) {
      return ends_.contains(reader) && formulas_.contains(ends_[reader]) &&
             ends_[reader] == links_.maker(next);
    };
    if (only_starts && next.valid() && !readers.empty() && std::ranges::all_of(readers, updates_it)) {
      running_.insert(carried);
      return;
    }
    const std::size_t node = node_of(carried);
    if (!only_starts && !flow_[before].is_literal()) add_edge({.from = node_of(before), .to = node});
    if (only_starts && chart_.nodes[node].pen == Pen::Result) chart_.nodes[node].pen = Pen::Input;
    if (only_starts) chart_.nodes[node].details = notes_on(flow_[before]);

    const auto in_loop = [&](const Step* reader) { return flow_.within(reader->group, step.group); };
    if (next.valid() && returning_.contains(links_.maker(next)) &&
        std::ranges::none_of(links_.readers(next), in_loop)) {
      nodes_.try_emplace(next, node);
      merged_.insert(next);
    }
  }

  void feed_back(ValueId carried) {
    const ValueId next = flow_[carried].next;
    if (!nodes_.contains(carried) || !nodes_.contains(next) || merged_.contains(next)) return;
    add_edge({.from = nodes_[next], .to = nodes_[carried], .backwards = true, .feedback = true});
  }

  void output(ValueId value) {
    Chart::Node& node = chart_.nodes[node_of(value)];
    if (node.pen == Pen::Result) node.pen = Pen::Output;
  }

  void operation(const Step& step) {
    const bool returning = returning_.contains(&step);
    const std::size_t node = chart_.nodes.size();
    const bool is_formula = formulas_.contains(&step);
    const Operation words = is_formula ? labeller_.formula(step, inner_) : labeller_.plain(step);
    const Pen pen = step.closed.valid() ? Pen::Call : step.is(Kind::Window) ? Pen::Window : Pen::Operation;
    chart_.nodes.push_back({.title = words.title,
                            .details = words.details,
                            .pen = pen,
                            .symbol = step.symbol,
                            .group = step.group,
                            .call = step.closed.valid() ? flow_.function_name(step.closed) : ""});

    for (Operation::Operand operand : words.operands) {
      // A formula names what it updates, so the edge that leads to the next iteration is enough.
      std::erase_if(operand.leaves, [&](ValueId leaf) {
        const ValueId next = flow_[leaf].next;
        if (running_.contains(leaf))
          add_edge({.from = node_of(next), .to = node, .backwards = !returning, .feedback = true});
        return running_.contains(leaf) ||
               (is_formula && merged_.contains(next) && links_.maker(next) == &step);
      });
      connect(operand.leaves, node, returning, operand.tag, step.is(Kind::Gradient));
    }
    std::map<std::size_t, Leaves> named;
    for (const ValueId result : step.results) {
      if (flow_[result].symbol.valid()) {
        named[node_of(result)].push_back(result);
      } else {
        nodes_[result] = node;
        chart_.nodes[node].values.push_back(result);
      }
    }
    for (const auto& [name, leaves] : named) {
      const bool merged = merged_.contains(leaves[0]);
      const bool is_last = !merged && links_.readers(leaves[0]).empty();
      add_edge({.from = node,
                .to = name,
                .lines = is_last ? labeller_.type_lines(leaves) : std::vector<Text>(),
                .backwards = returning,
                .feedback = merged});
    }
  }

  void connect(const Leaves& leaves, std::size_t to, bool returning, const Text& tag = {},
               bool turns = false) {
    std::map<std::size_t, Leaves> by_node;
    for (const ValueId leaf : leaves) {
      if (flow_[leaf].is_literal()) continue;
      by_node[leaves.size() == 1 && is_stored_field(leaf) ? field_node(leaf) : node_of(leaf)].push_back(leaf);
    }
    for (const auto& [from, values] : by_node) {
      std::vector<Text> lines = labeller_.type_lines(values);
      const flow::Value& first = flow_[values[0]];
      if (values.size() == 1 && !first.field.empty() && !fields_.contains(values[0])) {
        lines.insert(lines.begin(), Text(first.field));
      }
      if (!tag.empty()) lines.insert(lines.begin(), tag);
      const bool backwards = returning && (turns || returning_.contains(links_.maker(values[0])));
      add_edge({.from = from, .to = to, .lines = lines, .backwards = backwards});
    }
  }

  // One array of a tuple of parameters is drawn where it is used, or its edges would cross the whole figure.
  bool is_stored_field(ValueId value) const {
    return flow_[value].trained && !flow_[value].field.empty() &&
           (merged_.contains(value) || links_.maker(value) == nullptr ||
            links_.maker(value)->kind == Step::Kind::Carry);
  }

  std::size_t field_node(ValueId value) {
    const auto [entry, is_new] = fields_.try_emplace(value, chart_.nodes.size());
    if (is_new) {
      chart_.nodes.push_back({.title = flow::value_name(flow_, value),
                              .pen = Pen::Parameter,
                              .symbol = flow_[value].symbol,
                              .values = merged_.contains(value) ? Leaves() : Leaves{value}});
      if (nodes_.contains(value)) std::erase(chart_.nodes[nodes_[value]].values, value);
    }
    return entry->second;
  }

  void add_edge(Chart::Edge edge) {
    const std::string words = drawing::joined(edge.lines, "\n").plain();
    if (edge.from == edge.to || !edges_.emplace(edge.from, edge.to, words).second) return;
    chart_.edges.push_back(std::move(edge));
  }

  std::size_t node_of(ValueId id) {
    if (const auto found = nodes_.find(id); found != nodes_.end()) return found->second;
    const flow::Value& value = flow_[id];
    const auto [entry, is_new] =
        names_.try_emplace(value.symbol.valid() ? value.first_leaf : id, chart_.nodes.size());
    if (is_new) {
      chart_.nodes.push_back({
          .title = value.symbol.valid() ? drawing::name_text(record_[value.symbol].name, value.symbol)
                                        : value.literal,
          .details = notes_on(value),
          .pen = value.trained                 ? Pen::Parameter
                 : links_.maker(id) == nullptr ? Pen::Input
                                               : Pen::Result,
          .symbol = value.symbol,
          .group = value.group,
      });
    }
    chart_.nodes[entry->second].values.push_back(id);
    return nodes_[id] = entry->second;
  }

  Chart& chart_;
  const Flow& flow_;
  const record::Record& record_;
  flow::Links links_;
  Labeller labeller_;
  std::set<const Step*> formulas_;           // the last step of each
  std::map<const Step*, const Step*> ends_;  // for each of their steps, the last
  std::set<const Step*> inner_;              // their other steps
  std::set<const Step*> returning_;
  std::set<ValueId> merged_;     // drawn as the carried value that they become
  std::set<ValueId> running_;    // read only by their own update, and drawn as what they become
  std::set<ValueId> passed_on_;  // carried by an outer loop for an inner one's sake
  std::map<ValueId, std::size_t> nodes_;
  std::map<ValueId, std::size_t> fields_;
  std::map<ValueId, std::size_t> names_;  // by first leaf
  std::set<std::tuple<std::size_t, std::size_t, std::string>> edges_;
};

}  // namespace

Chart make_chart(const record::Record& record, const flow::View& view) {
  Chart chart;
  chart.flow = flow::model(record, view, kMostOpenParts);
  Charter(chart).draw();
  return chart;
}

}  // namespace rosetta::dataflow
