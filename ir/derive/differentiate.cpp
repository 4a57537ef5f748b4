#include "ir/derive/differentiate.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "ir/derive/share.h"
#include "ir/derive/sweep.h"
#include "ir/edit/batch.h"
#include "ir/edit/stabiliser.h"

namespace rosetta::derive {
namespace {

using namespace edit;

// A derivative copies the variables in its slice, so a later one knows its targets by their serials.
using SharesBySerial = std::unordered_map<std::int64_t, Shares>;

// Which variables the derivatives yet to be taken need, among the nodes of the original graph.
class Outlook {
 public:
  Outlook(const Graph& graph, const Nodes& nodes) : oldest_target_above_(graph.size(), kNone) {
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      NodeId oldest = oldest_target_above_[node->index()];
      const Nodes& operands = graph[*node].operands;
      for (std::size_t at = 1; graph[*node].is<op::Gradient>() && at < operands.size(); ++at) {
        targets_.try_emplace(serial_of(graph, operands[at]), Target{operands[at], *node});
        oldest = std::min(oldest, operands[at]);
      }
      for (const NodeId operand : operands) {
        oldest_target_above_[operand.index()] = std::min(oldest_target_above_[operand.index()], oldest);
      }
    }
  }

  // Whether a derivative of this gradient might have the variable as a target.
  [[nodiscard]] bool is_needed_above(NodeId gradient, std::int64_t serial) const {
    const auto target = targets_.find(serial);
    return target != targets_.end() && target->second.last_gradient > gradient &&
           oldest_target_above_[gradient.index()] <= target->second.variable;
  }

 private:
  struct Target {
    NodeId variable;
    NodeId last_gradient;
  };
  static constexpr NodeId kNone{std::numeric_limits<std::int32_t>::max()};

  std::unordered_map<std::int64_t, Target> targets_;
  Nodes oldest_target_above_;
};

class Expansion {
 public:
  Expansion(Program& program, Annotations* annotations, Taping* taping)
      : program_(program),
        graph_(program.graph),
        nodes_(program.graph.reachable(program.roots())),
        outlook_(graph_, nodes_),
        constants_(program),
        algebra_(graph_, constants_, annotations),
        tapes_(graph_, annotations, taping) {}

  void run() {
    Rewriter rewriter(graph_);
    rewriter.run(nodes_, [&](NodeId node, Nodes operands) {
      if (const auto* weave = graph_[node].as<op::Weave>()) {
        Batcher& batcher = batchers_.try_emplace(weave->region, graph_, weave->region).first->second;
        return batcher.along(weave->axis, operands[0]);
      }
      if (!graph_[node].is<op::Gradient>())
        return copied(node, graph_.with_operands(node, std::move(operands)));
      rewriter.replace_results(node, gradient(node, operands[0], {operands.begin() + 1, operands.end()}));
      return node;
    });
    rewriter.move_roots(program_);
  }

 private:
  NodeId copied(NodeId node, NodeId copy) {
    Annotations* annotations = algebra_.annotations();
    if (annotations != nullptr && annotations->named.contains(node)) annotations->named.insert(copy);
    return copy;
  }

  // A target in the middle of a textbook formula keeps it from being stabilised, so such targets go apart.
  Nodes gradient(NodeId original, NodeId scalar, const Nodes& targets) {
    Nodes steps;
    Nodes others;
    for (const NodeId target : targets) (may_be_step(graph_, target) ? steps : others).push_back(target);
    SharesBySerial shares = sweep_to(others, original, scalar);
    shares.merge(sweep_to(steps, original, scalar));

    Nodes gradients;
    for (const NodeId target : targets) {
      const AxisSet& axes = graph_.axes_of(target);
      gradients.push_back(
          algebra_.annotated(target, total(algebra_, axes, shares.at(serial_of(graph_, target)))));
    }
    return gradients;
  }

  SharesBySerial sweep_to(const Nodes& targets, NodeId original, NodeId scalar) {
    SharesBySerial shares;
    for (const NodeId target : targets) shares.try_emplace(serial_of(graph_, target));
    const auto is_target = [&](NodeId node) { return shares.contains(serial_of(graph_, node)); };

    Stabiliser stabiliser(graph_, constants_);
    Rewriter stable(graph_);
    Nodes nodes = slice(scalar, targets);
    stable.run(nodes, [&](NodeId node, Nodes operands) {
      const bool is_spare =
          graph_[node].is<op::Variable>() && !is_target(node) &&
          !outlook_.is_needed_above(original, serial_of(graph_, node)) &&
          !(algebra_.is_textbook() && algebra_.annotations()->kept.contains(serial_of(graph_, node)));
      return copied(node,
                    is_spare ? operands[0] : stabiliser(graph_.with_operands(node, std::move(operands))));
    });

    if (stable(scalar) != scalar) nodes = slice(stable(scalar), targets);
    for (const auto& [variable, g] : sweep(algebra_, tapes_, nodes, stable(scalar), is_target)) {
      shares.at(serial_of(graph_, variable)).push_back({g});
    }
    return shares;
  }

  // The nodes behind the scalar that might depend on a target. It leaves out the past of both, so that a long
  // run of training steps costs each step once.
  Nodes slice(NodeId scalar, const Nodes& targets) {
    if (targets.empty()) return {};
    const NodeId oldest = std::ranges::min(targets);  // their copies are younger
    return graph_.reachable({&scalar, 1}, [&](NodeId node) {
      return youngest_variable(node) >= oldest || !graph_[scalar].free.includes(graph_[node].free);
    });
  }

  // Of those that the node is or reads.
  NodeId youngest_variable(NodeId node) {
    while (youngest_variables_.size() <= node.index()) {
      const NodeId id(youngest_variables_.size());
      NodeId youngest = graph_[id].is<op::Variable>() ? id : NodeId();
      for (const NodeId operand : graph_[id].operands) {
        youngest = std::max(youngest, youngest_variables_[operand.index()]);
      }
      youngest_variables_.push_back(youngest);
    }
    return youngest_variables_[node.index()];
  }

  Program& program_;
  Graph& graph_;
  Nodes nodes_;
  Outlook outlook_;
  Constants constants_;
  Algebra algebra_;
  Tapes tapes_;
  std::map<RegionId, Batcher> batchers_;
  Nodes youngest_variables_;
};

}  // namespace

void differentiate(Program& program, Taping& taping) { Expansion(program, nullptr, &taping).run(); }

void differentiate(Program& program, Annotations* annotations) {
  Expansion(program, annotations, nullptr).run();
}

}  // namespace rosetta::derive
