#include "faces/flow/training.h"

#include <algorithm>
#include <set>
#include <span>

#include "faces/flow/caption.h"
#include "faces/flow/prune.h"

namespace rosetta::flow {
namespace {

using record::Kind;
using Marks = std::vector<bool>;  // for each value

bool any_of(const Leaves& leaves, const Marks& marks) {
  return std::ranges::any_of(leaves, [&](ValueId value) { return marks[value.index()]; });
}

// Without marks, every statement that computes something from a name is a headline.
bool has_marked_headlines(const Flow& flow) {
  return std::ranges::any_of(flow.steps, [&](const Step& step) {
    return step.kind == Step::Kind::Primitive && !step.headline && !step.in_condition &&
           std::ranges::any_of(step.inputs(), [&](ValueId input) { return flow[input].symbol.valid(); });
  });
}

class Training {
 public:
  explicit Training(Flow& flow)
      : flow_(flow),
        links_(flow),
        has_marks_(has_marked_headlines(flow)),
        learnt_(flow.values.size()),
        optimiser_(flow.values.size()),
        given_(flow.values.size()),
        needed_(flow.values.size()) {}

  void drop() {
    find_updates();
    if (std::ranges::any_of(updated_, [&](ValueId value) { return is_headline(*links_.maker(value)); }))
      return;
    find_optimiser();
    choose_values();
    name_batches();
    std::vector<Step> gradients;
    std::ranges::copy_if(flow_.steps, std::back_inserter(gradients),
                         [](const Step& step) { return step.is(Kind::Gradient); });
    keep_needed(flow_, needed_, given_);

    const Links links(flow_);
    std::set<GroupId> training;
    for (const Step& gradient : gradients) {
      if (links.maker(gradient.results[0]) != nullptr) continue;
      for (GroupId group = gradient.group; group.valid(); group = flow_[group].parent) training.insert(group);
    }
    std::erase_if(training, [&](GroupId group) { return does_more(group); });
    dissolve(flow_, {training.begin(), training.end()});
    for (std::size_t i = 0; i < given_.size(); ++i) {
      if (!given_[i] || links.maker(ValueId(i)) != nullptr) continue;
      flow_.values[i].shown = false;
      flow_.values[i].next = {};
    }
  }

 private:
  [[nodiscard]] bool is_headline(const Step& step) const { return has_marks_ && step.headline; }
  [[nodiscard]] bool learns(const Step& step) const {
    return step.is(Kind::Gradient) || any_of(step.inputs(), learnt_);
  }

  void find_updates() {
    for (const Step& step : flow_.steps) {
      if (!learns(step)) continue;
      for (const ValueId result : step.results)
        flow_[result].trained ? updated_.push_back(result)
                              : static_cast<void>(learnt_[result.index()] = true);
    }
  }

  // Its state is what an update reads of the step before, other than through the loss.
  void find_optimiser() {
    Marks seen(flow_.values.size());
    for (Leaves waiting = updated_; !waiting.empty();) {
      const ValueId id = waiting.back();
      waiting.pop_back();
      const Value& value = flow_[id];
      if (seen[id.index()] || value.is_loss) continue;
      seen[id.index()] = true;
      if (value.next.valid() && !value.trained) {
        optimiser_[id.index()] = optimiser_[value.next.index()] = true;
        waiting.push_back(value.next);
      }
      const Step* maker = links_.maker(id);
      if (maker != nullptr && (maker->kind != Step::Kind::Carry || !value.trained))
        std::ranges::copy(maker->inputs(), std::back_inserter(waiting));
    }
    for (const Step& step : flow_.steps) {
      if (step.kind == Step::Kind::Alias && any_of(step.inputs(), optimiser_))
        optimiser_[step.results[0].index()] = true;
    }
  }

  void choose_values() {
    for (const Step& step : flow_.steps) {
      const bool is_learning = learns(step);
      for (const ValueId result : step.results) {
        const Value& value = flow_[result];
        const bool headline = is_headline(step) && value.symbol.valid();
        const bool unread = value.symbol.valid() && links_.readers(result).empty();
        // Weights that an operation makes without a gradient are part of the model.
        const bool is_weights = value.trained && (is_learning || step.kind != Step::Kind::Primitive);
        given_[result.index()] = (is_weights && !headline) || optimiser_[result.index()];
        needed_[result.index()] = headline || value.shown || value.is_loss || (unread && !is_learning);
      }
    }
    for (const Value& value : flow_.values) {
      if (value.is_state && value.next.valid() && !learnt_[value.next.index()])
        needed_[value.next.index()] = true;
    }
  }

  // A batch is an index into a data set that no data decide, in the loop that trains.
  void name_batches() {
    std::set<GroupId> loops;
    for (const ValueId weights : updated_) loops.insert(links_.maker(weights)->group);
    Marks computed(flow_.values.size());  // from data or weights
    for (std::size_t i = 0; i < computed.size(); ++i) {
      const Value& value = flow_.values[i];
      computed[i] = value.trained ||
                    (links_.maker(ValueId(i)) == nullptr && value.symbol.valid() && !value.axes.empty());
    }
    for (const Step& step : flow_.steps) {
      for (const ValueId result : step.results) {
        if (any_of(step.inputs(), computed) && !optimiser_[result.index()]) computed[result.index()] = true;
      }
      if (!step.is(Kind::Index) || !step.group.valid() || !flow_[step.group].is_loop() ||
          !loops.contains(step.group) ||
          std::ranges::any_of(std::span(step.operands).subspan(1),
                              [&](const Leaves& index) { return any_of(index, computed); }))
        continue;
      for (std::size_t i = 0; i < step.operands[0].size(); ++i)
        name_batch(step, step.operands[0][i], step.results[i]);
    }
  }

  void name_batch(const Step& step, ValueId data, ValueId batch) {
    if (flow_[data].trained || links_.maker(data) != nullptr || !flow_[data].symbol.valid() ||
        flow_[batch].shown || AxisSet(flow_[batch].axes).includes(AxisSet(step.expr->axes)))
      return;
    std::vector<Text> indices;
    for (const record::ExprId index : std::span(step.expr->operands).subspan(1)) {
      const Text text = formula_text(*flow_.record, index);
      indices.push_back(text.empty() ? Text("…") : text);
    }
    if (!flow_[batch].symbol.valid())
      flow_[batch].literal = value_name(flow_, data) + Text("[") + drawing::joined(indices, ", ") + Text("]");
    given_[batch.index()] = true;
  }

  // Whether it still chooses, carries, collects or stops.
  [[nodiscard]] bool does_more(GroupId group) const {
    if (!flow_[group].is_loop()) return flow_[group].is_block() || flow_[group].tangled;
    return std::ranges::any_of(flow_.steps, [&](const Step& step) {
      if (step.kind == Step::Kind::Collect)
        return step.group == flow_[group].parent && flow_.within(flow_[step.operands[0][0]].group, group);
      return step.group == group && (step.kind == Step::Kind::Carry || step.keyword == "until");
    });
  }

  Flow& flow_;
  Links links_;  // until steps are removed
  bool has_marks_;
  Leaves updated_;  // weights, by a gradient
  Marks learnt_;    // other values that come from one
  Marks optimiser_;
  Marks given_;
  Marks needed_;
};

}  // namespace

void drop_training(Flow& flow) { Training(flow).drop(); }

}  // namespace rosetta::flow
