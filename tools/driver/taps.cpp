// A tap is one more effect. Each loop gets a new slot for a token, along which the taps and traces of its
// body are chained; the program's own effects and outputs are dropped.
#include "tools/driver/taps.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include "ir/passes/pipeline.h"
#include "tools/driver/console_host.h"

namespace rosetta::driver {
namespace {

constexpr std::int64_t kMostLosses = 600;

// The taps that one effect reports. Its values are the positions of the main loops at `depths`, then each
// tap's cells and, if it is summarised, its least, sum and greatest.
struct Site {
  std::vector<std::size_t> depths;
  std::vector<std::size_t> taps;
};

// Regions are numbered as they open. No valid id stands for the top level.
RegionId innermost(const Node& node) { return node.free.empty() ? RegionId() : node.free.items().back(); }

const Effect* trace_of(const Program& program, const Node& node) {
  const auto* performed = node.as<op::Effect>();
  const Effect* effect = performed != nullptr ? &program.effects[performed->effect.index()] : nullptr;
  return effect != nullptr && effect->kind == Effect::Kind::Trace ? effect : nullptr;
}

// The longest training loop that is not inside another.
NodeId find_main_trace(const Program& program) {
  std::vector<NodeId> traces = program.graph.reachable(program.roots());
  std::erase_if(traces, [&](NodeId node) { return trace_of(program, program.graph[node]) == nullptr; });
  const auto length = [&](NodeId node) {
    const RegionSet& free = program.graph[node].free;
    const bool is_inner = std::ranges::any_of(traces, [&](NodeId other) {
      return free != program.graph[other].free && free.includes(program.graph[other].free);
    });
    return is_inner ? 0 : program.graph.axes.volume(AxisSet(trace_of(program, program.graph[node])->loops));
  };
  return traces.empty() ? NodeId() : std::ranges::max(traces, {}, length);
}

class Tapper {
 public:
  Tapper(Program& program, const std::vector<Tap>& taps, std::vector<NodeId> positions)
      : program_(program),
        graph_(program.graph),
        nest_(graph_),
        taps_(taps),
        positions_(std::move(positions)) {}

  std::map<EffectId, Site> rewrite() {
    for (std::size_t i = 0; i < taps_.size(); ++i) waiting_[innermost(graph_[taps_[i].node])].push_back(i);
    const std::size_t count = graph_.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto* loop = graph_[NodeId(i)].as<op::Loop>()) slots_[loop->region] = loop->slots;
    }
    for (std::size_t i = 0; i < count; ++i) moved_.push_back(rebuild(NodeId(i)));
    report({});
    program_.outputs.clear();
    program_.last_effect = token({});
    return std::move(sites_);
  }

 private:
  NodeId rebuild(NodeId id) {
    const Node& node = graph_[id];
    graph_.span = node.span;
    std::vector<NodeId> operands;
    for (const NodeId operand : node.operands) operands.push_back(moved_[operand.index()]);
    if (node.is<op::Loop>() && nest_.around(id)) return rebuild_loop(node, std::move(operands));
    if (node.is<op::Effect>()) {
      const NodeId before = operands[0];
      if (trace_of(program_, node) != nullptr && nest_.around(id)) {
        operands[0] = token(innermost(node));
        token(innermost(node)) = graph_.add(node.operation, std::move(operands));
      }
      return before;
    }
    if (const auto* result = node.as<op::Result>()) {
      const auto* loop = graph_[node.operands[0]].as<op::Loop>();
      const bool shifts = loop != nullptr && result->index >= loop->slots && nest_.around(node.operands[0]);
      return graph_.result(operands[0], result->index + (shifts ? 1 : 0));
    }
    return graph_.with_operands(id, std::move(operands));
  }

  NodeId rebuild_loop(const Node& node, std::vector<NodeId> operands) {
    op::Loop loop = *node.as<op::Loop>();

    report(loop.region);
    const int slot = loop.slots++;
    operands.insert(operands.begin() + slot + slot, token(loop.region));
    operands.insert(operands.begin() + slot, token(innermost(node)));
    const NodeId rebuilt = graph_.add(loop, std::move(operands));
    token(innermost(node)) = graph_.result(rebuilt, slot);
    return rebuilt;
  }

  // The end of the region's chain so far.
  NodeId& token(RegionId region) {
    NodeId& last = tokens_[region];
    if (last.valid()) return last;
    last = region.valid()
               ? graph_.add(op::Carried{region, slots_.at(region)}, {}, {.element = Element::Token})
               : graph_.add(op::Start{});
    return last;
  }

  void report(RegionId region) {
    std::map<std::vector<std::size_t>, std::vector<std::size_t>> by_depths;
    for (const std::size_t tap : std::exchange(waiting_[region], {})) {
      std::vector<std::size_t> depths;
      for (std::size_t depth = 0; depth < positions_.size(); ++depth) {
        if (nest_.around(taps_[tap].node)->includes(graph_[positions_[depth]].free)) depths.push_back(depth);
      }
      by_depths[depths].push_back(tap);
    }
    for (const auto& [depths, taps] : by_depths) add_effect(region, {depths, taps});
  }

  void add_effect(RegionId region, const Site& site) {
    Effect effect;
    std::vector<NodeId> operands = {token(region)};
    const auto give = [&](NodeId value, AxisOrder order = {}) {
      operands.push_back(value);
      effect.values.push_back({.order = std::move(order)});
    };
    for (const std::size_t depth : site.depths) give(positions_[depth]);
    for (const std::size_t index : site.taps) {
      const Tap& tap = taps_[index];
      const NodeId whole = graph_.broadcast(moved_.at(tap.node.index()), AxisSet(tap.axes));
      AxisOrder order;
      std::vector<IndexMap::Entry> corner;
      for (std::size_t i = 0; i < tap.axes.size(); ++i) {
        const bool cropped = tap.extents[i] < graph_.axes.size(tap.axes[i]);
        order.push_back(cropped ? graph_.axes.add({graph_.axes[tap.axes[i]].name, tap.extents[i]})
                                : tap.axes[i]);
        if (cropped) corner.push_back({tap.axes[i], {.terms = {{order.back()}}}});
      }
      give(corner.empty() ? whole : graph_.view(whole, corner, AxisSet(order)), order);
      if (!tap.summarised) continue;
      const NodeId real =
          graph_.map(ScalarOp::Multiply, {whole, graph_.real(1)});  // a whole sum could overflow
      for (const ScalarOp fold : {ScalarOp::Min, ScalarOp::Add, ScalarOp::Max}) {
        give(graph_.reduce(fold, real, AxisSet(tap.axes)));
      }
    }
    const EffectId id(program_.effects.size());
    program_.effects.push_back(std::move(effect));
    token(region) = graph_.add(op::Effect{id}, std::move(operands));
    sites_[id] = site;
  }

  Program& program_;
  Graph& graph_;
  LoopNest nest_;
  const std::vector<Tap>& taps_;
  std::vector<NodeId> positions_;  // of the main loops
  std::vector<NodeId> moved_;      // for each old node
  std::map<RegionId, int> slots_;  // that each loop had
  std::map<RegionId, NodeId> tokens_;
  std::map<RegionId, std::vector<std::size_t>> waiting_;
  std::map<EffectId, Site> sites_;
};

class Observer : public Host {
 public:
  Observer(Program& program, const std::vector<Tap>& taps, bool progress)
      : program_(program),
        taps_(taps),
        console_(program, std::cerr,
                 {.progress = progress, .on_trace = [this](const TracePoint& point) { note(point); }}) {
    std::vector<NodeId> positions;
    if (const NodeId main = find_main_trace(program); main.valid()) {
      const Node& node = program.graph[main];
      positions.assign(node.operands.begin() + 2, node.operands.end());
      curves_[node.as<op::Effect>()->effect] = 0;
      choose_moments(trace_of(program, node)->loops);
    }
    sites_ = Tapper(program, taps, positions).rewrite();
    seen_.snapshots.resize(taps.size());
  }

  void perform(const Effect& effect, std::span<const Array> values) override {
    if (effect.kind == Effect::Kind::Trace) return console_.perform(effect, values);
    const Site& site = sites_.at(id_of(effect));
    if (site.depths.empty()) return keep(site, values, 0, 1);
    for (std::size_t moment = 0; moment < coordinates_.size(); ++moment) {
      bool is_now = true;
      for (std::size_t i = 0; i < site.depths.size(); ++i) {
        is_now = is_now && coordinates_[moment][site.depths[i]] == values[i].whole_at(0);
      }
      if (is_now) keep(site, values.subspan(site.depths.size()), moment, coordinates_.size());
    }
  }

  Sightings take() { return std::move(seen_); }

 private:
  EffectId id_of(const Effect& effect) const { return EffectId(&effect - program_.effects.data()); }

  void choose_moments(const AxisOrder& loops) {
    seen_.curves.push_back({.loops = loops});
    const std::vector<std::int64_t> sizes = program_.graph.axes.shape(loops);
    const std::vector<std::int64_t> strides = dense_strides(sizes);
    const std::int64_t last = sizes[0] * strides[0] - 1;
    const std::int64_t intervals = std::min(last, kMostSnapshots - 1);
    for (std::int64_t i = 0; i <= intervals; ++i) {
      const std::int64_t step = i == 0 ? 0 : last / intervals * i + last % intervals * i / intervals;
      seen_.moments.push_back(step);
      coordinates_.emplace_back();
      for (std::size_t depth = 0; depth < sizes.size(); ++depth) {
        coordinates_.back().push_back(step / strides[depth] % sizes[depth]);
      }
    }
  }

  void note(const TracePoint& point) {
    const auto [entry, is_new] = curves_.try_emplace(id_of(*point.effect), seen_.curves.size());
    if (is_new) seen_.curves.push_back({.loops = point.effect->loops});
    const bool is_moment = entry->second == 0 && std::ranges::binary_search(seen_.moments, point.step);
    const std::int64_t stride = (point.steps + kMostLosses - 1) / kMostLosses;
    LossCurve& curve = seen_.curves[entry->second];
    const bool is_again = !curve.steps.empty() && point.step <= curve.steps.back();
    if (is_again || (point.step % stride != 0 && point.step + 1 < point.steps && !is_moment)) return;
    curve.steps.push_back(point.step);
    curve.losses.push_back(point.loss);
  }

  void keep(const Site& site, std::span<const Array> values, std::size_t moment, std::size_t moments) {
    auto value = values.begin();
    for (const std::size_t tap : site.taps) {
      seen_.snapshots[tap].resize(moments);
      Snapshot& snapshot = seen_.snapshots[tap][moment];
      const Array cells = (value++)->converted(DType::F64);
      snapshot.cells.assign(cells.elements<double>().begin(), cells.elements<double>().end());
      if (!taps_[tap].summarised) continue;
      const auto count = static_cast<double>(program_.graph.axes.volume(AxisSet(taps_[tap].axes)));
      snapshot.summary = {value[0].real_at(0), value[1].real_at(0) / count, value[2].real_at(0)};
      value += 3;
    }
  }

  const Program& program_;
  const std::vector<Tap>& taps_;
  ConsoleHost console_;
  std::map<EffectId, Site> sites_;
  std::map<EffectId, std::size_t> curves_;
  std::vector<std::vector<std::int64_t>> coordinates_;  // in the main loops, at each moment
  Sightings seen_;
};

}  // namespace

Sightings observe(Program& program, const std::vector<Tap>& taps, const RunOptions& options, bool progress) {
  Observer observer(program, taps, progress);
  lower(program);
  static_cast<void>(run(program, options, observer));
  return observer.take();
}

}  // namespace rosetta::driver
