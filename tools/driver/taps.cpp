#include "tools/driver/taps.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>
#include <utility>

#include "ir/lower.h"
#include "ir/passes/insert_taps.h"
#include "tools/driver/console_host.h"

namespace rosetta::driver {
namespace {

constexpr std::int64_t kMostLosses = 600;

// The longest training loop that is not inside another.
NodeId find_main_trace(const Program& program) {
  std::vector<NodeId> traces = program.graph.reachable(program.roots());
  std::erase_if(traces, [&](NodeId node) { return program.trace_of(program.graph[node]) == nullptr; });
  const auto length = [&](NodeId node) {
    const RegionSet& free = program.graph[node].free;
    const bool is_inner = std::ranges::any_of(traces, [&](NodeId other) {
      return free != program.graph[other].free && free.includes(program.graph[other].free);
    });
    return is_inner ? 0 : program.graph.axes.volume(AxisSet(program.trace_of(program.graph[node])->loops));
  };
  return traces.empty() ? NodeId() : std::ranges::max(traces, {}, length);
}

// The steps at which a loop that may stop early, or train in some iterations only, reports its loss.
std::vector<std::int64_t> rehearse(Program program, EffectId trace, const RunOptions& options) {
  static_cast<void>(passes::insert_taps(program, {}, {}));
  std::vector<std::int64_t> steps;
  const auto note = [&](const TracePoint& point) {
    if (point.effect == &program.effects[trace.index()] && (steps.empty() || point.step > steps.back()))
      steps.push_back(point.step);
  };
  ConsoleHost console(program, std::cerr, {.on_trace = note});
  static_cast<void>(run(program, options, console));
  return steps;
}

bool is_in_counted_loop(const Graph& graph, NodeId node) {
  const RegionSet around = LoopNest(graph).around(node).value_or(RegionSet());
  for (NodeId id = node; id.index() < graph.size(); ++id.value) {
    const auto* loop = graph[id].as<op::Loop>();
    if (loop != nullptr && loop->counted && around.contains(loop->region)) return true;
  }
  return false;
}

// Loops that stand one inside another, outermost first.
struct Nest {
  std::vector<RegionId> regions;
  std::vector<std::string> names;
};

// The nest of each loop, in the order that they end.
std::vector<Nest> nests_of(Graph& graph) {
  const LoopNest loops(graph);
  std::vector<Nest> nests;
  for (NodeId id(0); id.index() < graph.size(); ++id.value) {
    const auto* loop = graph[id].as<op::Loop>();
    if (loop == nullptr) continue;
    const RegionId own = loop->region;
    Nest nest;
    for (const RegionId region : loops.around(graph.add(op::Position{own})).value_or(RegionSet())) {
      const std::string& name = graph.axes[graph.region_axis(region)].name;
      if (name == "if") continue;  // a block, which only the graph takes for a loop
      nest.regions.push_back(region);
      nest.names.push_back(name);
    }
    if (!nest.regions.empty() && nest.regions.back() == own) nests.push_back(std::move(nest));
  }
  return nests;
}

// The twin's loops that stand for those of the original's main trace: the nest with the same names, and as
// many namesakes before it.
std::vector<RegionId> find_main_loops(Program& twin, Program& original) {
  const NodeId main = find_main_trace(original);
  if (!main.valid()) return {};
  const RegionId innermost = original.graph[original.graph[main].operands.back()].free.items().back();
  const std::vector<Nest> nests = nests_of(original.graph);
  const auto own = std::ranges::find(nests, innermost, [](const Nest& nest) { return nest.regions.back(); });
  if (own == nests.end()) return {};
  auto earlier = std::ranges::count(nests.begin(), own, own->names, &Nest::names);
  for (const Nest& nest : nests_of(twin.graph)) {
    if (nest.names == own->names && earlier-- == 0) return nest.regions;
  }
  return {};
}

AxisId namesake(const AxisTable& axes, const Axis& axis) {
  for (AxisId id(0); id.index() < axes.count(); ++id.value) {
    if (axes[id].name == axis.name && axes[id].size == axis.size) return id;
  }
  return {};
}

class Observer : public Host {
 public:
  // Takes snapshots at these steps of these loops.
  Observer(Program& program, const std::vector<Tap>& taps, const std::vector<RegionId>& loops,
           const std::vector<std::int64_t>& moments)
      : program_(program), taps_(taps), console_(program, std::cerr, {}), rehearsed_(moments) {
    std::vector<NodeId> positions;
    AxisOrder axes;
    for (const RegionId loop : loops) {
      positions.push_back(program.graph.add(op::Position{loop}));
      axes.push_back(program.graph.region_axis(loop));
    }
    if (!loops.empty()) choose_moments(axes);
    sites_ = passes::insert_taps(program, taps, positions);
    seen_.snapshots.resize(taps.size());
  }

  // Takes them along the program's own main trace.
  Observer(Program& program, const std::vector<Tap>& taps, const RunOptions& options, bool progress)
      : program_(program),
        taps_(taps),
        console_(program, std::cerr,
                 {.progress = progress, .on_trace = [this](const TracePoint& point) { note(point); }}) {
    std::vector<NodeId> positions;
    if (const NodeId main = find_main_trace(program); main.valid()) {
      const Node& node = program.graph[main];
      positions.assign(node.operands.begin() + 2, node.operands.end());
      const EffectId trace = node.as<op::Effect>()->effect;
      const AxisOrder loops = program.trace_of(node)->loops;
      if (is_in_counted_loop(program.graph, main)) rehearsed_ = rehearse(program, trace, options);
      if (rehearsed_ && rehearsed_->empty()) {
        positions.clear();
      } else {
        curves_[trace] = 0;
        choose_moments(loops);
      }
    }
    sites_ = passes::insert_taps(program, taps, positions);
    seen_.snapshots.resize(taps.size());
  }

  void perform(const Effect& effect, std::span<const Array> values) override {
    if (effect.kind == Effect::Kind::Trace) return console_.perform(effect, values);
    const passes::TapSite& site = sites_.at(id_of(effect));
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
    const std::int64_t last = (rehearsed_ ? std::ssize(*rehearsed_) : sizes[0] * strides[0]) - 1;
    const std::int64_t intervals = std::min(last, kMostSnapshots - 1);
    for (std::int64_t i = 0; i <= intervals; ++i) {
      const std::int64_t place = i == 0 ? 0 : last / intervals * i + last % intervals * i / intervals;
      const std::int64_t step = rehearsed_ ? (*rehearsed_)[place] : place;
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
    LossCurve& curve = seen_.curves[entry->second];
    if (!curve.steps.empty() && point.step <= curve.steps.back()) return;
    const bool is_rehearsed = entry->second == 0 && rehearsed_.has_value();
    const std::int64_t count = is_rehearsed ? std::ssize(*rehearsed_) : point.steps;
    const std::int64_t place =
        is_rehearsed ? std::ranges::lower_bound(*rehearsed_, point.step) - rehearsed_->begin() : point.step;
    const std::int64_t stride = (count + kMostLosses - 1) / kMostLosses;
    if (place % stride != 0 && place + 1 < count && !is_moment) return;
    curve.steps.push_back(point.step);
    curve.losses.push_back(point.loss);
  }

  void keep(const passes::TapSite& site, std::span<const Array> values, std::size_t moment,
            std::size_t moments) {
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
  std::map<EffectId, passes::TapSite> sites_;
  std::map<EffectId, std::size_t> curves_;
  std::vector<std::vector<std::int64_t>> coordinates_;  // in the main loops, at each moment
  std::optional<std::vector<std::int64_t>> rehearsed_;  // the main curve's steps, unless it takes them all
  Sightings seen_;
};

}  // namespace

Sightings observe(Program& program, const std::vector<Tap>& taps, const RunOptions& options, bool progress) {
  Observer observer(program, taps, options, progress);
  static_cast<void>(run(program, options, observer));
  return observer.take();
}

Sightings observe_twin(Program& twin, Program& original, const std::vector<Tap>& taps,
                       const RunOptions& options, bool progress) {
  if (!find_main_trace(original).valid()) return observe(twin, taps, options, progress);
  std::vector<RegionId> loops = find_main_loops(twin, original);
  const AxisTable axes = original.graph.axes;
  Sightings losses = observe(original, {}, options, progress);
  if (losses.moments.empty()) loops.clear();
  for (LossCurve& curve : losses.curves) {
    for (AxisId& loop : curve.loops) loop = namesake(twin.graph.axes, axes[loop]);
  }
  // The twin may lack a loop that served only to find a gradient that nothing reads.
  std::erase_if(losses.curves,
                [](const LossCurve& curve) { return !std::ranges::all_of(curve.loops, &AxisId::valid); });
  Observer observer(twin, taps, loops, losses.moments);
  static_cast<void>(run(twin, options, observer));
  Sightings seen = observer.take();
  seen.curves = std::move(losses.curves);
  return seen;
}

}  // namespace rosetta::driver
