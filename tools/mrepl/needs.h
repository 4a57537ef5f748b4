#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ir/check/session.h"

namespace rosetta::repl {

enum class Need : std::uint8_t {
  None,
  Value,   // its remembered array will do
  Recipe,  // its operation, and so its operands
  Over,    // the token of an effect that has happened
};

// Which nodes of a session's graph are needed, and how.
class Needs {
 public:
  // Effects among the first `old_nodes` have happened.
  Needs(const Graph& graph, std::function<bool(NodeId)> is_remembered, std::size_t old_nodes);

  // If this node is needed at all, its array will not do.
  void open(NodeId node) { opened_[node.index()] = true; }
  // Opens all that depends on these variables, so that a derivative can be taken by any of them.
  void open_dependents(std::span<const NodeId> variables, const Session::UnseenSources& unseen);
  // Opens the way down to an exponential, if this could be a part of a textbook formula.
  void open_formula(NodeId node);

  // By node. It opens what the derivatives and formulas that it meets call for.
  [[nodiscard]] std::vector<Need> of(std::span<const NodeId> roots);

 private:
  bool open_formula(NodeId node, int layers, int length);
  void open_for(const Node& node);
  void open_paths(const Node& gradient);
  [[nodiscard]] std::span<const NodeId> unseen_sources(NodeId node) const;

  const Graph& graph_;
  std::function<bool(NodeId)> is_remembered_;
  std::size_t old_nodes_;
  const Session::UnseenSources* unseen_ = nullptr;
  std::vector<bool> opened_;
  std::vector<bool> dependents_opened_;
};

}  // namespace rosetta::repl
