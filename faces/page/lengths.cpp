#include "faces/page/lengths.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "faces/walk.h"

namespace rosetta::page {
namespace {

// A NaN that no arithmetic makes.
constexpr std::uint64_t kAbsent = 0x7FFA'B5E4'7000'0001;

// Steps through a box of coordinates, last axis fastest. False after the last.
bool advance(std::vector<std::int64_t>& at, const std::vector<std::int64_t>& extents) {
  for (std::size_t i = at.size(); i-- > 0; at[i] = 0) {
    if (++at[i] < extents[i]) return true;
  }
  return false;
}

// The cells of a box with `extents`, from those of a larger one. They are absent from `lengths` on.
std::vector<double> cropped(const std::vector<double>& cells, const std::vector<std::int64_t>& old_extents,
                            const std::vector<std::int64_t>& extents,
                            const std::vector<std::int64_t>& lengths) {
  std::vector<double> kept;
  std::vector<std::int64_t> at(extents.size());
  for (bool more = true; more; more = advance(at, extents)) {
    std::int64_t place = 0;
    bool is_there = !cells.empty();
    for (std::size_t i = 0; i < at.size(); ++i) {
      place = place * old_extents[i] + at[i];
      is_there = is_there && at[i] < lengths[i];
    }
    kept.push_back(is_there ? cells[place] : std::bit_cast<double>(kAbsent));
  }
  return kept;
}

}  // namespace

bool is_absent(double cell) { return std::bit_cast<std::uint64_t>(cell) == kAbsent; }

Lengths::Lengths(const flow::Flow& flow, const Graph& graph, std::vector<Tap>& taps)
    : flow_(flow), written_(flow.record->axes), run_(graph.axes) {
  IdSet<SizeId> wanted;
  for (const Tap& tap : taps) {
    for (const AxisId axis : tap.axes) {
      if (is_counted(written_, axis))
        wanted = wanted | IdSet<SizeId>(written_.sizes.counts(written_[axis].formula));
    }
  }
  std::map<RegionId, SizeId> counts;
  for (const record::Statement& loop : flow.record->statements) {
    if (loop.kind == record::Statement::Kind::Loop && loop.value.valid() &&
        wanted.contains(written_[loop.axis].formula))
      counts[loop.region] = written_[loop.axis].formula;
  }
  for (NodeId id(0); !counts.empty() && id.index() < graph.size(); ++id.value) {
    if (graph[id].operation != Operation(op::Result{0})) continue;
    const auto* loop = graph[graph[id].operands[0]].as<op::Loop>();
    if (const auto count = counts.extract(loop != nullptr ? loop->region : RegionId())) {
      taps_[count.mapped()] = taps.size();
      taps.push_back({.node = id});
    }
  }
}

std::int64_t Lengths::length(SizeId size, const Sightings& sightings, std::size_t moment) const {
  const SizeRule& rule = run_.sizes[size];
  if (rule.is_arithmetic()) {
    return combine_sizes(rule.kind, length(SizeId(rule.a), sightings, moment),
                         length(SizeId(rule.b), sightings, moment));
  }
  if (!taps_.contains(size)) return run_.sizes.most(size);
  const std::vector<Snapshot>& seen = sightings.snapshots[taps_.at(size)];
  if (seen.empty()) return 0;
  const std::vector<double>& count = seen[std::min(moment, seen.size() - 1)].cells;
  return count.empty() ? 0 : static_cast<std::int64_t>(count[0]);
}

std::vector<std::int64_t> Lengths::lengths(const Tap& tap, const Sightings& sightings,
                                           std::size_t moment) const {
  std::vector<std::int64_t> all;
  all.reserve(tap.axes.size());
  for (const AxisId axis : tap.axes)
    all.push_back(is_counted(written_, axis) ? length(written_[axis].formula, sightings, moment)
                                             : run_.size(axis));
  return all;
}

std::vector<double> Lengths::present(const Tap& tap, const std::vector<double>& cells,
                                     const Sightings& sightings, std::size_t moment) const {
  return cropped(cells, tap.extents, tap.extents, lengths(tap, sightings, moment));
}

void Lengths::fit(Panel& panel, std::vector<Snapshot>& snapshots, const Sightings& sightings) const {
  Tap& tap = panel.tap;
  std::vector<std::int64_t> longest(tap.axes.size(), 1);
  for (std::size_t moment = 0; moment < snapshots.size(); ++moment)
    std::ranges::transform(longest, lengths(tap, sightings, moment), longest.begin(), std::ranges::max);
  const std::vector<std::int64_t> old_extents = tap.extents;
  std::int64_t volume = 1;
  for (std::size_t i = 0; i < longest.size(); ++i) {
    tap.extents[i] = std::min(tap.extents[i], longest[i]);
    volume *= longest[i];
  }
  arrange(panel, volume, flow_[panel.value].symbol.valid());
  for (std::size_t moment = 0; moment < snapshots.size(); ++moment)
    snapshots[moment].cells =
        cropped(snapshots[moment].cells, old_extents, tap.extents, lengths(tap, sightings, moment));
}

void Lengths::fit(std::vector<Panel>& panels, Sightings& sightings) const {
  std::vector<Panel> kept;
  std::vector<std::vector<Snapshot>> snapshots;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    if (sightings.snapshots[i].empty()) continue;
    kept.push_back(std::move(panels[i]));
    snapshots.push_back(std::move(sightings.snapshots[i]));
    fit(kept.back(), snapshots.back(), sightings);
  }
  panels = std::move(kept);
  sightings.snapshots = std::move(snapshots);
}

}  // namespace rosetta::page
