#include "faces/dataflow/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "faces/flow/caption.h"

namespace rosetta::dataflow {
namespace {

using drawing::Ink;
using drawing::Pen;
using drawing::Text;
using flow::Flow;
using flow::Leaves;
using flow::Step;
using flow::ValueId;
using record::Kind;

constexpr std::size_t kMostOpenParts = 150;
constexpr std::size_t kMostLines = 6;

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

class Charter {
 public:
  explicit Charter(Chart& chart) : chart_(chart), flow_(chart.flow), record_(*flow_.record), links_(flow_) {}

  void draw() {
    find_returning();
    for (const Step& step : flow_.steps) {
      if (step.kind == Step::Kind::Carry) {
        carry(step);
      } else if (step.kind == Step::Kind::Alias) {
        connect(step.inputs(), node_of(step.results[0]), returning_.contains(&step));
      } else {
        operation(step);
      }
    }
    for (std::size_t i = 0; i < flow_.values.size(); ++i) {
      if (flow_.values[i].shown && flow_.values[i].symbol.valid()) output(ValueId(i));
      if (flow_.values[i].next.valid()) feed_back(ValueId(i));
    }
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
    const std::size_t node = node_of(carried);
    if (!only_starts) connect({before}, node, false);
    if (only_starts && chart_.nodes[node].pen == Pen::Result) chart_.nodes[node].pen = Pen::Input;

    const ValueId next = flow_[carried].next;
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
    const std::vector<Text> tags = operand_tags(step);
    Chart::Node drawn = {.title = title(step, tags), .details = abridged(details(step)), .group = step.group};
    drawn.symbol = step.closed.valid() ? flow_[step.closed].symbol
                   : step.expr         ? step.expr->symbol
                                       : drawn.symbol;
    drawn.pen = step.closed.valid() ? Pen::Call : step.is(Kind::Window) ? Pen::Window : Pen::Operation;
    chart_.nodes.push_back(std::move(drawn));

    for (std::size_t i = 0; i < step.operands.size(); ++i) {
      connect(step.operands[i], node, returning, tags[i], step.is(Kind::Gradient));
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
                .lines = is_last ? type_lines(leaves) : std::vector<Text>(),
                .backwards = returning,
                .feedback = merged});
    }
  }

  // Where order matters and the operands' names cannot show it, letters mark their edges.
  std::vector<Text> operand_tags(const Step& step) const {
    std::vector<Text> tags(step.operands.size());
    if (!step.is(Kind::Map) || flow::commutes(step.expr->fn)) return tags;
    const auto nameless = [&](const Leaves& operand) { return operand_name(operand).empty(); };
    if (std::ranges::count_if(step.operands, nameless) < 2) return tags;
    for (std::size_t i = 0; i < tags.size(); ++i) {
      if (nameless(step.operands[i])) tags[i] = Text(fmt::format("#{}", i + 1)).inked(Ink::Muted);
    }
    return tags;
  }

  Text operand_name(const Leaves& operand) const {
    const flow::Value& first = flow_[operand.front()];
    if (operand.size() == 1) return flow::value_name(flow_, operand.front());
    if (!first.symbol.valid() || first.first_leaf != flow_[operand.back()].first_leaf) return {};
    return drawing::name_text(record_[first.symbol].name, first.symbol);
  }

  Text title(const Step& step, const std::vector<Text>& tags) const {
    if (!step.is(Kind::Map)) return flow::step_title(flow_, step);
    const bool ordered = step.operands.size() > 1 && !flow::commutes(step.expr->fn);
    std::vector<Text> texts = tags;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const bool literal = step.operands[i].size() == 1 && flow_[step.operands[i][0]].is_literal();
      if (texts[i].empty() && (literal || ordered)) texts[i] = operand_name(step.operands[i]);
    }
    return flow::map_text(*step.expr, texts);
  }

  std::vector<Text> details(const Step& step) const {
    std::vector<Text> lines;
    if (step.expr == nullptr) return lines;
    const AxisOrder axes = flow::step_axes(flow_, step);
    if (step.is(Kind::Index) || step.kind == Step::Kind::Update) {
      const std::size_t first = step.operands.size() - axes.size();
      for (std::size_t i = 0; i < axes.size(); ++i) {
        const Text axis = flow::axis_name(record_, axes[i]);
        const Text index = operand_name(step.operands[first + i]);
        lines.push_back(index.empty() || index.plain() == axis.plain() ? axis : axis + Text(" = ") + index);
      }
      return lines;
    }
    for (const record::Window& window : step.expr->windows) lines.push_back(window_text(record_, window));
    for (const record::Renaming& renaming : step.expr->renamings) {
      lines.push_back(flow::axis_list(record_, renaming.from, " × ") + Text(" → ") +
                      flow::axis_list(record_, renaming.to, " × "));
    }
    if (!lines.empty()) return lines;
    for (const AxisId axis : axes) lines.push_back(flow::axis_name(record_, axis).inked(Ink::Summed));
    return lines;
  }

  // One axis to a line; for a tuple, one leaf.
  std::vector<Text> type_lines(const Leaves& leaves) const {
    std::vector<Text> lines;
    for (const ValueId leaf : leaves) {
      std::vector<Text> axes;
      for (const AxisId axis : flow_[leaf].axes) axes.push_back(flow::axis_and_size(record_, axis));
      if (leaves.size() == 1) lines = axes;
      if (leaves.size() > 1 && !axes.empty()) lines.push_back(drawing::joined(axes, ", "));
    }
    return abridged(lines);
  }

  void connect(const Leaves& leaves, std::size_t to, bool returning, const Text& tag = {},
               bool turns = false) {
    std::map<std::size_t, Leaves> by_node;
    for (const ValueId leaf : leaves) {
      if (!flow_[leaf].is_literal()) by_node[node_of(leaf)].push_back(leaf);
    }
    for (const auto& [from, values] : by_node) {
      std::vector<Text> lines = type_lines(values);
      const flow::Value& first = flow_[values[0]];
      if (values.size() == 1 && first.field.size() > 1 && chart_.nodes[from].values.size() > 1) {
        lines.insert(lines.begin(), Text(first.field));
      }
      if (!tag.empty()) lines.insert(lines.begin(), tag);
      const bool backwards = returning && (turns || returning_.contains(links_.maker(values[0])));
      add_edge({.from = from, .to = to, .lines = lines, .backwards = backwards});
    }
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
      const bool is_parameter = value.symbol.valid() && record_[value.symbol].role == record::Role::Parameter;
      chart_.nodes.push_back({
          .title = value.symbol.valid() ? drawing::name_text(record_[value.symbol].name, value.symbol)
                                        : value.literal,
          .pen = is_parameter                  ? Pen::Parameter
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
  std::set<const Step*> returning_;
  std::set<ValueId> merged_;     // drawn as the carried value that they become
  std::set<ValueId> passed_on_;  // carried by an outer loop for an inner one's sake
  std::map<ValueId, std::size_t> nodes_;
  std::map<ValueId, std::size_t> names_;  // by first leaf
  std::set<std::tuple<std::size_t, std::size_t, std::string>> edges_;
};

}  // namespace

Chart make_chart(const record::Record& record, flow::Scope scope) {
  Chart chart = {.flow = flow::build(record, scope)};
  flow::close_groups(chart.flow, kMostOpenParts);
  Charter(chart).draw();
  return chart;
}

}  // namespace rosetta::dataflow
