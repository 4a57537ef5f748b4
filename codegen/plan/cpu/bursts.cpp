#include "codegen/plan/cpu/bursts.h"

#include <algorithm>
#include <cmath>

namespace rosetta::plan {
namespace {

constexpr std::int64_t kShortestStrip = 4;
constexpr std::int64_t kLongestSharedStrip = 32;  // transfers make do with the pauses of so short a block
constexpr double kBurst = 4;                      // lines; more would fill the queue that loads wait in
constexpr std::int64_t kMostLinesAtOnce = 24;
// A load from the same place in another page waits for stores past the caches, and they for all the
// arithmetic before them. A nest that reads in step with them would wait at every line, were they not written
// in groups.
constexpr std::int64_t kFewestLinesFlushed = 8;
constexpr std::int64_t kShortRun = 4;  // a product's rows may well be so many times fewer than their bound

void choose_loop(ScheduledNest& nest, double lines, bool paces_for_short_runs) {
  Transfers& transfers = nest.transfers;
  const double wanted = lines / kBurst;
  double around = 1;  // the turns of the loops outside
  for (const std::vector<LoopId>* loops : {&nest.outer, &nest.inner}) {
    for (const LoopId loop : *loops) {
      const bool may_be_short = paces_for_short_runs && nest.loops[loop].length && loops == &nest.outer;
      const auto turns = static_cast<double>(divide_up(nest.turns(loop), may_be_short ? kShortRun : 1));
      transfers.ends_early |= may_be_short;
      if (transfers.bursts >= wanted || turns == 1) continue;
      transfers.loop = loop;
      const auto apart = static_cast<std::int64_t>(turns * around / wanted);
      std::vector<ScheduledNest::Strip>& strips = nest.strips[loop];
      const bool shares = !strips.empty() && strips[0].turns <= std::max(kLongestSharedStrip, apart);
      if (!shares && apart >= kShortestStrip) strips.insert(strips.begin(), {.turns = apart});
      // A register tile has no time for them at every turn.
      transfers.at_every_turn =
          strips.empty() || (strips[0].turns > 2 * apart && !(shares && nest.schedule.compute_bound));
      const std::int64_t full =
          std::min<std::int64_t>(nest.loops[loop].extent / nest.schedule.tile(loop), std::llround(turns));
      transfers.bursts =
          around * (transfers.at_every_turn ? turns : static_cast<double>(divide_up(full, strips[0].turns)));
      around *= turns;
      if (apart > 0 && !shares) return;
    }
  }
}

// `behind` has the lines that the nest is to write of each array.
void spread(ScheduledNest& nest, const std::vector<double>& behind) {
  Transfers& transfers = nest.transfers;
  double all = 0;
  for (const Prefetch& region : transfers.prefetches) all += static_cast<double>(region.end - region.first);
  for (const double lines : behind) all += lines;
  choose_loop(nest, all, nest.schedule.compute_bound && behind.empty());

  const auto group = [&](double lines) {
    return std::min(static_cast<std::int64_t>(std::ceil(lines / transfers.bursts)), kMostLinesAtOnce);
  };
  for (Prefetch& region : transfers.prefetches)
    region.group = std::min(group(static_cast<double>(region.end - region.first)), region.run);
  for (const double lines : behind)
    transfers.flushes.push_back({lines / transfers.bursts, std::max(group(lines), kFewestLinesFlushed)});
}

}  // namespace

void choose_bursts(const Plan& plan, Kernel& kernel) {
  for (Kernel::Stage& stage : kernel.stages) {
    std::vector<double> behind;
    for (const WrittenBehind& array : kernel.written_behind) {
      const auto bytes = static_cast<double>(array.lengths[0] * byte_width(plan[array.destination].dtype));
      if (stage.share > 0) behind.push_back(stage.share * (bytes / kCacheLine));
    }
    for (ScheduledNest& nest : stage.variants) spread(nest, behind);
  }
}

}  // namespace rosetta::plan
