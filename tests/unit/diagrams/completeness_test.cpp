// Every operation on the way to an output or a loss is drawn, with all its inputs.

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "faces/circuit/circuit.h"
#include "faces/circuit/gates.h"
#include "faces/dataflow/chart.h"
#include "faces/flow/caption.h"
#include "faces/subject.h"
#include "figures.h"

namespace rosetta {
namespace {

using circuit::Gate;
using flow::Flow;
using flow::Selection;
using flow::Step;
using flow::ValueId;
using Words = std::vector<std::string>;
using figures::words_on;
using testing::Contains;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

bool hands_on(const Step& step) { return step.kind == Step::Kind::Alias || step.kind == Step::Kind::Carry; }

// A window's padding is 0 unless it says otherwise.
bool goes_without_saying(const Flow& flow, const Step& step, ValueId input) {
  return step.is(record::Kind::Window) && flow[input].literal.plain() == "0";
}

// What comes from a gradient, in this iteration or an earlier one.
std::set<ValueId> find_learnt(const Flow& flow) {
  std::set<ValueId> learnt;
  const auto is_learnt = [&](ValueId value) { return learnt.contains(value) && !flow[value].trained; };
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (std::size_t i = 0; i < flow.values.size(); ++i) {
      if (flow.values[i].next.valid() && is_learnt(flow.values[i].next)) learnt.emplace(i);
    }
    for (const Step& step : flow.steps) {
      if (step.is(record::Kind::Gradient) || std::ranges::any_of(step.inputs(), is_learnt))
        learnt.insert(step.results.begin(), step.results.end());
    }
  }
  return learnt;
}

// The operations that outputs and losses come from. Weights are taken as they are, however they were learnt.
// So are the optimiser's state and each batch of a data set, if `drawn` has no step for them.
std::vector<const Step*> on_the_way(const Flow& flow, const flow::Links& links, const Flow& drawn) {
  const std::set<ValueId> learnt = find_learnt(flow);
  const flow::Links drawn_links(drawn);
  std::vector<ValueId> waiting;
  for (const Step& step : flow.steps) {
    if (step.is(record::Kind::Gradient)) waiting.push_back(step.operands[0][0]);
  }
  const bool trains = !waiting.empty();
  for (std::size_t i = 0; i < flow.values.size(); ++i) {
    const bool is_trained = flow.values[i].trained || learnt.contains(ValueId(i));
    if (flow.values[i].shown && (drawn.values[i].shown || !is_trained)) waiting.emplace_back(i);
  }
  const auto is_given = [&](const Step& step, ValueId value) {
    if (flow[value].trained) return learnt.contains(value) || step.expr == nullptr;
    if (!trains || drawn_links.maker(value) != nullptr || drawn_links.readers(value).empty()) return false;
    const bool is_batch = step.is(record::Kind::Index) && links.maker(step.operands[0][0]) == nullptr;
    return is_batch || (step.kind == Step::Kind::Carry && learnt.contains(value));
  };
  std::vector<const Step*> steps;
  for (std::set<const Step*> seen; !waiting.empty();) {
    const ValueId value = waiting.back();
    waiting.pop_back();
    const Step* step = links.maker(value);
    if (step == nullptr || is_given(*step, value) || !seen.insert(step).second) continue;
    if (!hands_on(*step)) steps.push_back(step);
    std::ranges::copy(step->inputs(), std::back_inserter(waiting));
    if (step->kind == Step::Kind::Carry && flow[value].next.valid()) waiting.push_back(flow[value].next);
  }
  return steps;
}

flow::Calls definitions_in(const Flow& flow) {
  flow::Calls calls;
  for (const flow::Group& group : flow.groups) {
    if (group.is_definition) calls.insert(group.call);
  }
  return calls;
}

// Compares a circuit's gates with the flow before anything was left out of it or closed.
class CircuitAudit {
 public:
  explicit CircuitAudit(const record::Record& record)
      : drawn_(circuit::make_gates(record, {})),
        whole_(flow::build(record, {}, definitions_in(drawn_.flow))),
        links_(whole_) {
    for (const Gate& gate : drawn_.gates) {
      for (const ValueId output : gate.outputs) makers_[output] = &gate;
    }
  }

  [[nodiscard]] Words omissions(int& operations) const {
    Words found;
    for (const Step* step : on_the_way(whole_, links_, drawn_.flow)) {
      ++operations;
      const std::string title = flow::step_title(whole_, *step).plain();
      const std::set<const Gate*> gates = gates_of(*step);
      if (gates.empty() && !selects_weights(*step)) found.push_back(title + " is not drawn");
      for (const ValueId input : gates.empty() ? flow::Leaves() : step->inputs()) {
        if (!goes_without_saying(whole_, *step, input) &&
            std::ranges::none_of(gates, [&](const Gate* gate) { return takes(*gate, input); }))
          found.push_back(title + " lacks " + flow::value_name(whole_, input).plain());
      }
    }
    return found;
  }

 private:
  // A slice of weights is written as weights.
  bool selects_weights(const Step& step) const {
    return !step.results.empty() && drawn_.flow[step.results[0]].trained &&
           (step.is(record::Kind::Index) || step.is(record::Kind::Rename) ||
            step.is(record::Kind::Transpose));
  }

  const Step* closing(flow::GroupId group) const {
    const auto found = std::ranges::find_if(drawn_.flow.steps, [&](const Step& step) {
      return step.closed.valid() && whole_.within(group, step.closed);
    });
    return found == drawn_.flow.steps.end() ? nullptr : &*found;
  }

  // Its own, or that of the closed call that it is in, or of the one step that it is a part of, as the
  // product is of a cup.
  std::set<const Gate*> gates_of(const Step& step) const {
    const Step* closed = closing(step.group);
    std::set<const Gate*> gates;
    for (const ValueId result : (closed != nullptr ? *closed : step).results) {
      if (makers_.contains(result) && makers_.at(result)->role == Gate::Role::Operation)
        gates.insert(makers_.at(result));
    }
    if (!gates.empty() || closed != nullptr || step.results.size() != 1 || selects_weights(step))
      return gates;
    const auto& readers = links_.readers(step.results[0]);
    const bool is_part = step.is(record::Kind::Map) || step.is(record::Kind::Inner) ||
                         step.is(record::Kind::Reduce) || step.is(record::Kind::Transpose);
    return is_part && readers.size() == 1 && !whole_[step.results[0]].symbol.valid() ? gates_of(*readers[0])
                                                                                     : gates;
  }

  // On a wire, by name, or as a part of itself.
  bool takes(const Gate& gate, ValueId value) const {
    std::string words = words_on(gate);
    for (const ValueId input : gate.inputs) {
      if (input == value || drawn_.flow[input].stands_for == value) return true;
      words.insert(0, drawn_.flow[input].literal.plain() + " ");
    }
    const Step* maker = links_.maker(value);
    const Step* closed = closing(maker != nullptr ? maker->group : whole_[value].group);
    if (closed != nullptr && closed->results == gate.outputs) return true;
    const flow::Value& shown = drawn_.flow[value];
    const std::string name =
        shown.symbol.valid() ? drawing::name_text((*whole_.record)[shown.symbol].name, shown.symbol).plain()
                             : shown.literal.plain();
    if (!name.empty() && (words.find(name) != std::string::npos || words.ends_with("…"))) return true;
    if (maker == nullptr) return false;
    if (hands_on(*maker) || (selects_weights(*maker) && !shown.symbol.valid())) {
      const auto place = std::ranges::find(maker->results, value) - maker->results.begin();
      return takes(gate, maker->operands[0][place]);
    }
    return gates_of(*maker).contains(&gate);
  }

  circuit::Gates drawn_;
  Flow whole_;
  flow::Links links_;
  std::map<ValueId, const Gate*> makers_;
};

// In a dataflow, each array that a step reads has an edge to it, and each number is written on it.
Words dataflow_omissions(const record::Record& record) {
  const dataflow::Chart chart = dataflow::make_chart(record, Selection::Program);
  const auto holds = [&](std::size_t node, ValueId value) {
    return std::ranges::count(chart.nodes[node].values, value) > 0;
  };
  const auto nodes_of = [&](ValueId value) {
    std::set<std::size_t> nodes;
    for (std::size_t node = 0; node < chart.nodes.size(); ++node) {
      if (holds(node, value)) nodes.insert(node);
    }
    return nodes;
  };
  Words found;
  const flow::Links links(chart.flow);
  for (const Step* step : on_the_way(chart.flow, links, chart.flow)) {
    const std::string title = flow::step_title(chart.flow, *step).plain();
    const ValueId result = step->results[0];
    std::set<std::size_t> near = nodes_of(result);
    // A step that has no node is a part of a formula, or an update that ends at what it updates.
    if (near.empty()) {
      const bool is_next = std::ranges::count(chart.flow.values, result, &flow::Value::next) > 0;
      if (!step->is(record::Kind::Map) && !step->is(record::Kind::Call) && !is_next)
        found.push_back(title + " is not drawn");
      continue;
    }
    // One layer's weights are a source.
    if (step->is(record::Kind::Index) &&
        std::ranges::count(chart.edges, *near.begin(), &dataflow::Chart::Edge::to) == 0)
      continue;
    // A name has a node of its own, after its operation's.
    for (const dataflow::Chart::Edge& edge : chart.edges) {
      if (chart.flow[result].symbol.valid() && holds(edge.to, result) &&
          chart.nodes[edge.from].is_operation())
        near.insert(edge.from);
    }
    std::string words;
    for (const std::size_t node : near)
      words +=
          chart.nodes[node].title.plain() + " " + drawing::joined(chart.nodes[node].details, " ").plain();
    for (const ValueId input : step->inputs()) {
      const flow::Value& value = chart.flow[input];
      const bool is_written = words.find(value.literal.plain()) != std::string::npos ||
                              words.find("…") != std::string::npos ||
                              goes_without_saying(chart.flow, *step, input);
      const auto brings = [&](const dataflow::Chart::Edge& edge) {
        const bool is_its_tuple =
            !value.field.empty() &&
            chart.nodes[edge.from].title.plain() == drawing::name_text(record[value.symbol].name).plain();
        return (holds(edge.from, input) || is_its_tuple) && near.contains(edge.to);
      };
      const bool is_joined = nodes_of(input).empty() || std::ranges::any_of(chart.edges, brings) ||
                             std::ranges::count(chart.flow.values, result, &flow::Value::next) > 0;
      if (value.is_literal() ? !is_written : !is_joined)
        found.push_back(title + " lacks " + flow::value_name(chart.flow, input).plain());
    }
  }
  return found;
}

TEST(Figures, DrawEveryOperationOnTheWayToAnOutputWithAllItsInputs) {
  std::vector<figures::Sample> samples = figures::samples();
  for (const char* path :
       {"examples/heat-equation.m", "examples/char-transformer/train.m", "examples/gaussian-process.m",
        "examples/penguins/penguins.m", "examples/trainer/step.m", "examples/graph-network.m"})
    samples.push_back({path, figures::checked_file(path)});
  int operations = 0;
  for (const figures::Sample& sample : samples) {
    EXPECT_THAT(CircuitAudit(*sample.checked.record).omissions(operations), IsEmpty()) << sample.name;
    EXPECT_THAT(dataflow_omissions(*sample.checked.record), IsEmpty()) << sample.name;
  }
  EXPECT_GT(operations, 1000);
}

Words operations_of(const std::string& source, const Words& only = {}) {
  const Checked checked = figures::checked(source);
  return figures::operations(subject(*checked.record, *checked.record, only),
                             only.empty() ? Selection::Program : Selection::Headlines);
}

TEST(Circuit, ShowsTheModelOfAGradientInAWeaveOrOutsideAnyLoop) {
  const std::string data = "X : [b=4, i=3]\nW : [i] ← 0\n";
  EXPECT_THAT(operations_of(data + "for step = 2 { W ← W − mean[b] {∇W sin (W +.× ⍵)}¨[b] X }"),
              UnorderedElementsAre("LW(X)", "sin()"));
  EXPECT_THAT(operations_of(data + "L ← +/[b] X +.× W\nW ← W − ∇W L"), Contains("LW(X)"));
}

TEST(Circuit, AClosedCallHasItsArgumentsOnWiresAndItsWeightsAndNumbersBeneath) {
  EXPECT_THAT(operations_of(R"(
W : [i=3] ← 1
a f x ← a × sin (x × W)
for step = 2 {
  x ← uniform[i]
  W ← W − ∇W +/ ∇x +/ 1 f x
}
x ← ⍳[i]
y ← 2 f x
)"),
              Contains("f2,W(x)"));
}

TEST(Circuit, LeavesOutHowStateIsFirstMade) {
  EXPECT_THAT(operations_of("W ← 0.1 × normal[i=3]\nstate S ← W\nS ← sin S"), UnorderedElementsAre("sin(S)"));
}

TEST(Figures, OnlyDrawsAFunctionOnceUnderItsOwnNames) {
  const std::string source = R"(
g Z ← tanh Z
A f Z ← g (A +.× Z)
X : [i=3] ⋄ M : [i, j=2]
X ← g cos X
for step = 2 { Y ← M f X ⋄ Y ← Y + M f sin X }
)";
  EXPECT_THAT(operations_of(source, {"f"}), UnorderedElementsAre("f:(AZ)", "f:tanh()"));
  const Checked checked = figures::checked(source);
  const record::Record record = subject(*checked.record, *checked.record, {"f"});
  Words titles;
  for (const auto& node : dataflow::make_chart(record, Selection::Headlines).nodes)
    titles.push_back(node.title.plain());
  EXPECT_THAT(titles, UnorderedElementsAre("A", "Z", "Σ ×", "tanh", "f"));
}

TEST(Figures, EachFunctionOfTheSamplesCanBeDrawnAlone) {
  int drawn = 0;
  for (const figures::Sample& sample : figures::samples()) {
    const record::Record& whole = *sample.checked.record;
    const auto function = std::ranges::find_if(
        whole.functions, [](const record::Function& one) { return !one.prelude && one.symbol.valid(); });
    if (function == whole.functions.end()) continue;
    SCOPED_TRACE(sample.name);
    const record::Record record = subject(whole, whole, {whole[function->symbol].name});
    EXPECT_EQ(figures::find_collision(circuit::draw(record, Selection::Headlines).canvas), "");
    drawn += dataflow::make_chart(record, Selection::Headlines).nodes.empty() ? 0 : 1;
  }
  EXPECT_GT(drawn, 20);
}

}  // namespace
}  // namespace rosetta
