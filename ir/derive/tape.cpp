#include "ir/derive/tape.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ir/derive/history.h"
#include "ir/derive/kept.h"

namespace rosetta::derive {
namespace {

using namespace edit;

// Those in which something changes.
std::vector<History> histories_of(const Graph& graph, const Loop& loop) {
  std::vector<History> histories;
  for (std::size_t slot = 0; slot < loop.slots.size(); ++slot) {
    std::optional<History> history = history_of(graph, loop, slot);
    if (history && history->versions.size() > 1) histories.push_back(std::move(*history));
  }
  return histories;
}

double volume(const Graph& graph, const Nodes& nodes) {
  double elements = 0;
  for (const NodeId node : nodes) elements += static_cast<double>(graph.axes.volume(graph.axes_of(node)));
  return elements;
}

double iterations(const Graph& graph, const Loop& loop) {
  return static_cast<double>(graph.axes.size(graph.region_axis(loop.region)));
}

NodeId last_value(Graph& graph, const Loop& loop, std::size_t slot) {
  return graph.result(loop.build(graph), static_cast<int>(slot));
}

// Whether both are results of one slot, in loops that differ only in what they collect.
bool are_same_result(const Graph& graph, const Node& a, const Node& b) {
  if (!a.is<op::Result>() || a.operation != b.operation) return false;
  const Node& one = graph[a.operands[0]];
  const Node& other = graph[b.operands[0]];
  const op::Loop& loop = *one.as<op::Loop>();
  return loop.region == other.as<op::Loop>()->region && loop.slots == other.as<op::Loop>()->slots &&
         std::equal(one.operands.begin(), one.operands.begin() + 2 * loop.slots, other.operands.begin());
}

// Orders the changes of a body. A loop's results need not come straight after it.
NodeId time_of(const Graph& graph, NodeId change) {
  return graph[change].is<op::Result>() ? graph[change].operands[0] : change;
}

}  // namespace

// One reverse loop, as it gets the values of its forward loop.
class Tapes::Connection {
 public:
  Connection(Tapes& tapes, const Loop& forward, Loop& reverse)
      : tapes_(tapes),
        graph_(tapes.graph_),
        forward_(forward),
        reverse_(reverse),
        body_(forward.body(graph_)),
        keeping_{.annotations = tapes.annotations_},
        regions_{{forward.region, reverse.region}},
        moved_(graph_) {
    if (tapes.taping_ != nullptr && tapes.taping_->checkpointed.contains(graph_.region_axis(forward.region)))
      keeping_.only_slots_of = forward.region;
  }

  void connect_adjoint() {
    want(reverse_.outputs());
    if (tapes_.annotations_ == nullptr) choose_undone();
    for (Undoing& undoing : undoings_) prepare(undoing, /*uses_adjoints=*/true);
    finish();
    for (const Undoing& undoing : undoings_) {
      const auto change = tapes_.inner_changes_.find(last_value(graph_, forward_, undoing.history.slot));
      if (change != tapes_.inner_changes_.end())
        change->second.undone = last_value(graph_, reverse_, undoing.slot);
    }
  }

 private:
  struct Undoing {
    History history;
    Nodes earlier;         // for each change, the version before it, made from the version after it
    std::size_t slot = 0;  // of the reverse loop
    Nodes restored;        // the versions that the reverse loop has made so far
  };
  struct Place {
    std::size_t undoing;
    std::size_t version;
  };

  [[nodiscard]] bool is_forward(NodeId node) const {
    return std::ranges::binary_search(body_, node) || tapes_.stacks_.contains(node);
  }
  [[nodiscard]] bool in_iteration(NodeId node) const { return graph_[node].free.contains(forward_.region); }

  // The forward values that the roots read. The nodes on the way are the reverse loop's own, and move there
  // even if they read forward values alone.
  Nodes values_read(const Nodes& roots, Nodes* own = nullptr) const {
    Nodes read;
    const Nodes passed = graph_.reachable(roots, [&](NodeId node) {
      if (in_iteration(node) && is_forward(node)) read.push_back(node);
      return in_iteration(node) && !is_forward(node);
    });
    if (own != nullptr) own->insert(own->end(), passed.begin(), passed.end());
    return read;
  }

  void want(const Nodes& roots) {
    for (const NodeId value : values_read(roots, &own_)) wanted_.insert(value);
  }

  [[nodiscard]] Nodes candidates() const {
    return body_of(graph_, Nodes(wanted_.begin(), wanted_.end()), forward_.region);
  }

  // An array is restored if that saves more than the slot for it takes.
  void choose_undone() {
    std::vector<History> histories = histories_of(graph_, forward_);
    if (histories.empty()) return;
    const Nodes values = candidates();
    double kept = volume(graph_, choose_kept(graph_, values, wanted_, keeping_));
    for (History& history : histories) {
      Keeping trial = keeping_;
      bool is_read = false;
      for (History::Version& version : history.versions) {
        add_equal_results(version, values);
        trial.given.insert(version.names.begin(), version.names.end());
        for (const NodeId name : version.names) is_read = is_read || std::ranges::binary_search(values, name);
      }
      if (!is_read) continue;
      const double rest = volume(graph_, choose_kept(graph_, values, wanted_, trial));
      const double repeats =
          std::max(iterations(graph_, forward_), 2.0) * tapes_.runs_of(forward_, history.slot);
      const double saved = kept - rest - history.overwritten;
      if (saved * repeats <= volume(graph_, {forward_.slots[history.slot].next})) continue;
      kept = rest;
      undo(std::move(history));
    }
  }

  void add_equal_results(History::Version& version, const Nodes& values) const {
    for (const NodeId name : Nodes(version.names)) {
      if (!graph_[name].is<op::Result>()) continue;
      std::ranges::copy_if(values, std::back_inserter(version.names), [&](NodeId value) {
        return value != name && are_same_result(graph_, graph_[value], graph_[name]);
      });
    }
  }

  void undo(History history) {
    for (std::size_t version = 0; version < history.versions.size(); ++version) {
      for (const NodeId name : history.versions[version].names) {
        keeping_.given.insert(name);
        places_.try_emplace(name, Place{undoings_.size(), version});
      }
    }
    undoings_.push_back({std::move(history)});
  }

  // Says how to undo each change, and asks for what that needs.
  void prepare(Undoing& undoing, bool uses_adjoints) {
    const std::vector<History::Version>& versions = undoing.history.versions;
    for (const History::Version& version : std::span(versions).first(versions.size() - 1)) {
      const NodeId change = version.change;
      const auto inner = tapes_.inner_changes_.find(change);
      if (uses_adjoints && inner != tapes_.inner_changes_.end() && inner->second.undone.valid() &&
          needs_only_later_versions(inner->second.undone, change)) {
        want({undoing.earlier.emplace_back(inner->second.undone)});
        continue;
      }
      const bool is_loop = graph_[change].is<op::Result>();
      if (!is_loop) tapes_.stacks_.insert(overwritten_slice(graph_, change));
      undoing.earlier.push_back(is_loop ? undone_loop(change) : with_slice_restored(graph_, change));
      for (const NodeId value : values_read(graph_[undoing.earlier.back()].operands)) {
        if (value != change) record(value);
      }
    }
  }

  // Recomputing what an undoing reads might take the very version that it restores, here or in a loop around.
  void record(NodeId value) {
    const Nodes sources =
        graph_.reachable({&value, 1}, [&](NodeId node) { return !graph_[node].free.empty(); });
    if (std::ranges::all_of(sources, [&](NodeId source) { return is_cheap(graph_[source]); })) {
      wanted_.insert(value);
    } else if (keeping_.given.insert(value).second || places_.erase(value) != 0) {
      recorded_.push_back(value);
    }
  }

  // Whether the adjoint of an inner loop can run while its changes are still to be undone.
  [[nodiscard]] bool needs_only_later_versions(NodeId adjoint, NodeId change) const {
    bool holds = true;
    static_cast<void>(graph_.reachable({&adjoint, 1}, [&](NodeId node) {
      const auto place = places_.find(node);
      if (place == places_.end())
        return in_iteration(node) && (has_checkpoints() || !is_forward(node) || is_cheap(graph_[node]) ||
                                      changes_a_slice(graph_, graph_[node]));
      const auto [undoing, version] = place->second;
      holds =
          holds && (version == 0 || time_of(graph_, undoings_[undoing].history.versions[version - 1].change) >
                                        time_of(graph_, change));
      return false;
    }));
    return holds;
  }

  // What an inner loop's slot started from, by a loop that does nothing but undo its changes.
  NodeId undone_loop(NodeId result) {
    const Loop inner = Loop::of(graph_, graph_[result].operands[0]);
    Loop undoer = turned_round(graph_, inner);
    Connection connection(tapes_, inner, undoer);
    connection.undo(history_of(graph_, inner, graph_[result].as<op::Result>()->index).value());
    connection.prepare(connection.undoings_[0], /*uses_adjoints=*/false);
    connection.finish();
    undoer.slots.back().first = result;
    return undoer.results(graph_).back();
  }

  [[nodiscard]] bool has_checkpoints() const { return keeping_.only_slots_of.valid(); }

  void finish() {
    const Nodes results = tape();
    if (has_checkpoints()) renew_regions();
    const Nodes outputs = reverse_.outputs();
    for (Undoing& undoing : undoings_) {
      const NodeId last = results[undoing.history.slot];
      tapes_.stacks_.insert(last);
      undoing.slot = reverse_.slots.size();
      const op::Carried carried{reverse_.region, static_cast<int>(undoing.slot)};
      undoing.restored = {graph_.add(carried, {}, graph_[last].type)};
      reverse_.slots.push_back({last, undoing.restored[0], undoing.restored[0]});
    }

    // An array is restored as late as can be, so that the version after is done with and can be overwritten.
    if (!undoings_.empty()) {
      for (const NodeId node : IdSet<NodeId>(own_)) move({node});
    }
    move(outputs);
    reverse_.update(moved_);
    for (Undoing& undoing : undoings_)
      reverse_.slots[undoing.slot].next = restore(undoing, undoing.earlier.size());
    if (forward_.counted && forward_.slots[0].next != forward_.slots[0].carried) {
      tapes_.stacks_.insert(results[0]);
      reverse_.slots[0].first = results[0];
    }
  }

  // Gives the results of the copy that collects the tape.
  Nodes tape() {
    Loop taped = forward_;
    const AxisId axis = tapes_.axis_of(forward_.region);
    // A textbook keeps nothing from the block of an `if`, but works out again what it needs.
    const bool repeats = tapes_.annotations_ != nullptr && is_branch(graph_, forward_);
    Nodes kept = repeats ? Nodes() : choose_kept(graph_, candidates(), wanted_, keeping_);
    kept.insert(kept.end(), recorded_.begin(), recorded_.end());
    for (const NodeId value : kept) taped.collect(value, axis);
    Nodes results = taped.results(graph_);

    moved_.replace(graph_.add(op::Position{forward_.region}), graph_.add(op::Position{reverse_.region}));
    for (const Loop::Slot& slot : forward_.slots) {
      if (repeats && slot.carried.valid() && graph_[slot.carried].type.element != Element::Token) {
        const NodeId first = conformed(graph_, slot.first, graph_[slot.carried].type);
        moved_.replace(slot.carried, graph_.add(op::Enter{reverse_.region}, {first}));
      }
    }
    for (std::size_t at = 0; at < kept.size(); ++at) {
      const NodeId stack = results[results.size() - kept.size() + at];
      tapes_.stacks_.insert(stack);
      moved_.replace(kept[at], present_slice(graph_, stack, axis, reverse_.region));
    }
    return results;
  }

  // A loop that is run again shares no node with its first run, which a loop around would take for a forward
  // value.
  void renew_regions() {
    Nodes roots = reverse_.outputs();
    for (const Undoing& undoing : undoings_)
      roots.insert(roots.end(), undoing.earlier.begin(), undoing.earlier.end());
    static_cast<void>(graph_.reachable(roots, [&](NodeId node) {
      if (!is_waiting(node) || places_.contains(node)) return false;
      const auto* loop = graph_[node].as<op::Loop>();
      if (loop != nullptr && !regions_.contains(loop->region))
        regions_[loop->region] = graph_.new_region(graph_.region_axis(loop->region));
      return true;
    }));
  }

  [[nodiscard]] bool is_waiting(NodeId node) const {
    return !moved_.has_met(node) &&
           std::ranges::any_of(graph_[node].free, [&](RegionId region) { return regions_.contains(region); });
  }

  void move(const Nodes& roots) {
    const auto must_move = [&](NodeId node) {
      if (const auto place = places_.find(node); place != places_.end() && !moved_.has_met(node))
        moved_.replace(node, restore(undoings_[place->second.undoing], place->second.version));
      return is_waiting(node);
    };
    moved_.run(graph_.reachable(roots, must_move),
               [&](NodeId node, Nodes operands) { return copied(graph_[node], std::move(operands)); });
  }

  // Effects have happened once already.
  NodeId copied(const Node& node, Nodes operands) {
    if (node.is<op::Effect>()) return operands[0];
    Operation operation = node.operation;
    if (RegionId* region = region_of(operation); region != nullptr && regions_.contains(*region)) {
      if (*region == forward_.region && node.type.element == Element::Token) return graph_.add(op::Start{});
      *region = regions_.at(*region);
    }
    return graph_.add(std::move(operation), std::move(operands), node.type);
  }

  NodeId restore(Undoing& undoing, std::size_t version) {
    while (undoing.restored.size() <= version) {
      const NodeId earlier = undoing.earlier[undoing.restored.size() - 1];
      move({earlier});
      undoing.restored.push_back(moved_(earlier));
    }
    return undoing.restored[version];
  }

  Tapes& tapes_;
  Graph& graph_;
  const Loop& forward_;
  Loop& reverse_;
  Nodes body_;

  NodeSet wanted_;  // the forward values that the reverse loop reads
  Nodes own_;       // and its nodes that depend on them
  Keeping keeping_;
  Nodes recorded_;  // kept for undoings
  std::vector<Undoing> undoings_;
  std::unordered_map<NodeId, Place> places_;  // of each value that is restored

  std::map<RegionId, RegionId> regions_;  // where the nodes of each go
  Rewriter moved_;
};

Loop turned_round(Graph& graph, const Loop& forward) {
  Loop reverse{.region = graph.new_region(graph.region_axis(forward.region)),
               .reversed = !forward.reversed,
               .counted = forward.counted};
  if (forward.counted) {
    const NodeId count = graph.add(op::Carried{reverse.region, 0}, {}, {.element = Element::Whole});
    reverse.slots.push_back({forward.slots[0].first, count, count});
  }
  return reverse;
}

void Tapes::enter(const Loop& forward) {
  if (annotations_ != nullptr) return;
  if (taping_ != nullptr) taping_->differentiated.insert(graph_.region_axis(forward.region));
  for (const History& history : histories_of(graph_, forward)) {
    for (const History::Version& version : history.versions) {
      if (version.change.valid() && graph_[version.change].is<op::Result>())
        inner_changes_[version.change] = {iterations(graph_, forward) * runs_of(forward, history.slot)};
    }
  }
}

void Tapes::connect(const Loop& forward, Loop& reverse) {
  Connection(*this, forward, reverse).connect_adjoint();
}

double Tapes::runs_of(const Loop& loop, std::size_t slot) {
  const auto change = inner_changes_.find(last_value(graph_, loop, slot));
  return change != inner_changes_.end() ? change->second.runs : 1;
}

// One for each region, so that two derivatives through a loop share their tapes.
AxisId Tapes::axis_of(RegionId region) {
  const auto [entry, is_new] = axes_.try_emplace(region);
  if (is_new) entry->second = graph_.axes.twin(graph_.region_axis(region));
  return entry->second;
}

}  // namespace rosetta::derive
