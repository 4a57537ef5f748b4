#include "codegen/plan/cpu/cost.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "codegen/plan/cpu/scales.h"

namespace rosetta::plan {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr double kLeastReuse = 4;
constexpr double kFewRows = 32;
constexpr std::int64_t kAliasingBytes = 2048;  // rows this far apart compete for the same few cache sets
constexpr std::int64_t kSmallestBlock = 32;    // elements
constexpr int kDecodingRegisters = 7;          // for masks, offsets and the vectors in hand
constexpr double kLostAtEnd = 0.4;             // of a tile along the lanes
constexpr int kMostTails = 2;                  // each doubles the code
constexpr int kInterleaved = 4;                // vectors; more would not fit in 16 registers

// What one pass over a register tile asks of the processor.
struct Demand {
  double arithmetic = 0;  // instructions
  double memory = 0;      // cycles
  double accesses = 0;
  double drag = 0;  // cycles that are lost even when no unit is the limit

  [[nodiscard]] double cycles(const Machine& machine, double latency) const {
    return std::max({arithmetic / machine.instructions_per_cycle, memory, latency}) + drag + 0.3;
  }
  [[nodiscard]] double instructions() const { return arithmetic + accesses; }
};

// A schedule's tile, with its tails averaged in.
class TileShape {
 public:
  TileShape(const Schedule& schedule, const Extents& extents) {
    for (const LoopId loop : extents.ids()) {
      const std::int64_t cells =
          loop == schedule.lane ? divide_up(extents[loop], schedule.width) : extents[loop];
      const std::int64_t repeats = divide_up(cells, schedule.unroll[loop]);
      repeats_[loop.index()] = static_cast<double>(repeats);
      average_[loop.index()] = static_cast<double>(cells) / static_cast<double>(repeats);
      most_[loop.index()] = static_cast<double>(std::min<std::int64_t>(cells, schedule.unroll[loop]));
      if (most_[loop.index()] > 1) unrolled_ |= bit(loop);
      if (repeats > 1 && extents[loop] % schedule.tile(loop) != 0) tails_ |= bit(loop);
    }
  }

  [[nodiscard]] double cells(LoopMask over) const { return product(over & unrolled_, average_); }
  [[nodiscard]] double most_cells(LoopMask over) const { return product(over & unrolled_, most_); }
  [[nodiscard]] double repeats(LoopMask over) const { return product(over, repeats_); }

  [[nodiscard]] int sides() const { return std::popcount(unrolled_); }
  [[nodiscard]] int tails() const { return std::popcount(tails_); }
  [[nodiscard]] bool has_tail(LoopId loop) const { return has(tails_, loop); }

 private:
  using Sides = std::array<double, 64>;  // for each loop; the search makes too many of these to allocate them

  static double product(LoopMask over, const Sides& sides) {
    double all = 1;
    for (const LoopId loop : loops_in(over)) all *= sides[loop.index()];
    return all;
  }

  Sides repeats_;
  Sides most_;
  Sides average_;
  LoopMask unrolled_ = 0;
  LoopMask tails_ = 0;
};

// The instructions that widen one vector or scalar. Those of a quantised block share its scale, if the tile
// holds whole blocks.
double widening(const Walk& walk, const Schedule& schedule) {
  if (!is_quantised(walk.dtype)) return is_narrow_real(walk.dtype) ? 1.5 : 0;
  const BlockFormat& format = block_format(walk.dtype);
  const bool knows_places = schedule.lane.valid() && walk.strides[schedule.lane] == 1 &&
                            schedule.tile(schedule.lane) % format.elements == 0;
  const double decoding = 3 + (format.low.bits < 8 ? 1.5 : 0) + (format.high.bits > 0 ? 2 : 0) +
                          (format.group == 0 ? 0
                           : knows_places    ? 1
                                             : 6);
  const double scaling = 5;
  if (!has(walk.loops, schedule.lane)) return decoding + 2 * scaling;
  const LoopId along = walk.strides[schedule.lane] == 1 ? schedule.lane : walk.transposed_loop(schedule);
  const std::int64_t run = along == schedule.lane ? schedule.width
                           : along.valid()        ? schedule.unroll[along]
                                                  : 1;
  const bool is_aligned =
      along.valid() && !has(walk.computed, along) && std::has_single_bit(static_cast<std::uint64_t>(run));
  if (!is_aligned) return (decoding + 2 * scaling) * schedule.width;
  const bool shares_scale = schedule.tile(along) % kSmallestBlock == 0;
  return (decoding + (shares_scale ? scaling * static_cast<double>(run) / kSmallestBlock / 2 : scaling)) *
         schedule.width / static_cast<double>(run);
}

// Adds the cost of moving `count` vectors or scalars.
void charge(Demand& demand, const Profile& profile, const Walk& walk, const Schedule& schedule,
            double count) {
  const Machine& machine = profile.target->machine;
  // A tile of whole quantised blocks reads few bytes of them, and its other operand again and again.
  const bool streams = profile.compute_bound && walk.feeds && schedule.vectors_per_sum == 1;
  const double lanes = schedule.width;
  const double move = walk.writes ? 1 : streams ? machine.streamed_load : 0.5;
  if (walk.adds) count *= 2;
  demand.accesses += count;
  demand.arithmetic += count * widening(walk, schedule);
  demand.drag += count * (has(walk.loops, schedule.lane) ? 0.12 : 0.1);
  if (!has(walk.loops, schedule.lane)) {
    demand.memory += count * (walk.writes ? 1 : 0.5);
    return;
  }
  const std::int64_t stride = has(walk.computed, schedule.lane) ? INT64_MAX : walk.strides[schedule.lane];
  const LoopId transposed = walk.transposed_loop(schedule);
  const double columns = transposed.valid() ? schedule.unroll[transposed] : 1;
  for (const LoopId loop : loops_in(walk.adds ? profile.nest->all_loops() : 0)) {
    // A load that overlaps part of a store still in flight has to wait for it.
    const bool overlaps = std::abs(walk.strides[loop]) < schedule.tile(schedule.lane) &&
                          walk.strides[loop] % schedule.width != 0;
    if (overlaps && loop != schedule.lane && schedule.unroll[loop] > 1) demand.drag += count * 3;
  }
  const bool needs_mask = walk.writes && columns < static_cast<double>(stride);
  if (std::abs(stride) == 1) {
    demand.memory += count * move;
    if (stride < 0) demand.arithmetic += count;
  } else if (stride > 1 && stride <= kWidestShuffledStride && (profile.has_quick_masks || !needs_mask)) {
    demand.memory += count * move * static_cast<double>(stride) / columns;
    demand.arithmetic += count * 2 * static_cast<double>(stride - 1);
  } else if (transposed.valid()) {
    const double padded = std::bit_ceil(static_cast<unsigned>(columns));
    demand.memory += count * move * lanes / columns;
    demand.arithmetic += count * 2 * (padded * std::log2(padded) + lanes - padded) / columns;
    // Such rows drive each other out of the cache, so a line is fetched again for each part that a tile
    // takes.
    if (stride * walk.element_bytes % kAliasingBytes == 0)
      demand.drag += machine.refetch * count * lanes / columns;
  } else {
    demand.memory += count * (walk.writes ? 2 : 1.5) * lanes;
    demand.accesses += count * lanes;
  }
}

bool lacks_vector_form(const Expr& expr) {
  if (expr.kind != Expr::Kind::Map || expr.type != ValueType::Whole) return false;
  return expr.op == ScalarOp::Modulo || is_rounded_quotient(expr.op) ||
         (expr.op == ScalarOp::Multiply && expr.check.valid());
}

double instructions(const Nest& nest, const Expr& expr, const Target& target) {
  const double check = expr.check.valid() ? 5 : 0;
  const double extreme = expr.op == ScalarOp::Max || expr.op == ScalarOp::Min ? 1 : 0;
  switch (expr.kind) {
    case Expr::Kind::Constant:
    case Expr::Kind::Stream:
    case Expr::Kind::Load: return 0;
    case Expr::Kind::Map: return info(expr.op).cost + extreme + check;
    case Expr::Kind::Reduce: return (target.has_fma && nest.sums_products(expr) ? 0 : 1) + extreme + check;
    default: return 1 + check;
  }
}

}  // namespace

int interleave_count(const Expr& expr) {
  const bool is_elementary = expr.kind == Expr::Kind::Map && expr.type != ValueType::Whole &&
                             !is_draw(expr.op) && info(expr.op).cost >= info(ScalarOp::Exp).cost;
  if (!is_elementary) return 1;
  return expr.op == ScalarOp::Power ? kInterleaved / 2
                                    : kInterleaved;  // a power works in twice the precision
}

Profile::Profile(const Plan& plan, const Nest& of, const Target& processor)
    : nest(&of),
      target(&processor),
      walks(walks_of(plan, of)),
      scaled(processor.has_fma ? scaled_walks(plan, of, walks) : std::vector<std::size_t>()),
      reduced(of.reduced()),
      varying(of.varying()),
      registers(processor.vector_registers),
      has_quick_masks(processor.has_avx512) {
  const std::vector<LoopMask> masks = dependence(of);

  if (of.condition.valid()) tested = masks[of.condition.index()];

  bool single = false;
  for (std::size_t at = 0; at < of.exprs.size(); ++at) {
    const Expr& expr = of.exprs[at];
    single = single || expr.type == ValueType::F32;
    reductions += expr.kind == Expr::Kind::Reduce ? 1 : 0;
    if (expr.kind == Expr::Kind::Reduce && !of.sums_products(expr)) temporaries = 2;
    const LoopMask loops = expr.kind == Expr::Kind::Reduce ? of.all_loops() : masks[at] & ~kAfterReduction;
    if (loops == 0) continue;
    auto same = std::ranges::find(work, loops, &Work::loops);
    if (same == work.end()) same = work.insert(same, {loops});
    (lacks_vector_form(expr) ? same->per_lane : same->vector) += instructions(of, expr, processor);
    if (interleave_count(expr) > 1) same->chained += info(expr.op).cost;
  }
  width = processor.vector_bytes / (single ? 4 : 8);

  compute_bound = !of.running && reuses_operands(of, walks, kLeastReuse);
  if (compute_bound) batch = of.all_loops() & ~reduced;
  for (const Walk& walk : walks) batch &= walk.feeds ? walk.loops : batch;
  for (const LoopId loop : of.loops.ids()) {
    const bool is_named = !processor.forced.lane.empty() && of.loops[loop].name == processor.forced.lane;
    if (compute_bound && is_named && can_be_lane(loop)) forced_lane = loop;
  }
}

int Profile::width_for(std::int64_t extent) const {
  const auto enough = std::bit_ceil(static_cast<std::uint64_t>(std::min<std::int64_t>(extent, width)));
  return std::min(width, std::max(4, static_cast<int>(enough)));
}

bool Profile::can_be_lane(LoopId loop) const {
  if (forced_lane.valid()) return loop == forced_lane;
  if (has(tested | (nest->running ? reduced : 0), loop)) return false;
  if (nest->loops[loop].role != NestLoop::Role::Overlapping) return true;
  // The lanes of one store must not meet.
  return std::ranges::all_of(walks, [&](const Walk& walk) {
    return !walk.writes || (walk.strides[loop] != 0 && !has(walk.computed, loop));
  });
}

int Profile::longest_block(LoopId loop) const {
  int longest = 0;
  for (const Walk& walk : walks) {
    if (is_quantised(walk.dtype) && walk.strides[loop] == 1)
      longest = std::max(longest, block_format(walk.dtype).elements);
  }
  return longest;
}

double Profile::cycles(const Schedule& schedule, const Extents& extents) const {
  const Machine& machine = target->machine;
  const TileShape tile(schedule, extents);
  const LoopMask lane = bit(schedule.lane);
  const LoopMask kept = nest->all_loops() & ~reduced;
  Demand inside;
  Demand after;
  for (const Work& part : work) {
    const double each = part.vector + part.per_lane * ((part.loops & lane) ? 1.2 * schedule.width : 1);
    const double hoisted = reduced == 0 && !(part.loops & lane) ? tile.repeats(lane) : 1;
    Demand& demand = (part.loops & reduced) ? inside : after;
    demand.arithmetic += each * tile.cells(part.loops) / hoisted;
    demand.drag +=
        machine.chain_wait * part.chained * std::ceil(tile.cells(part.loops) / kInterleaved) / hoisted;
  }

  double operands = 0;
  double streamed = 0;  // the most numerous operand passes through one register
  for (const Walk& walk : walks) {
    const LoopId panel_loop = walk.access->panel_loop;
    if (walk.panel && extents[panel_loop] > walk.panel && walk.panel % schedule.tile(panel_loop) != 0)
      return kImpossible;
    Demand& demand = (walk.loops & reduced) ? inside : after;
    charge(demand, *this, walk, schedule, tile.cells(walk.loops));
    if (!compute_bound || !walk.feeds) continue;
    const double cells = tile.most_cells(walk.loops);
    operands += cells;
    // Vectors that so few rows use are still arriving from afar, so a taller tile is worth more.
    if ((walk.loops & lane) && nest->volume(kept & ~walk.loops) <= kFewRows) inside.drag += 0.03 * cells;
    streamed = std::max(streamed, cells);
    for (const LoopId loop : nest->loops.ids()) {
      const bool aliases =
          walk.strides[loop] != 0 && walk.strides[loop] * walk.element_bytes % kAliasingBytes == 0;
      // Among equals, rows that are near one another win.
      if (schedule.unroll[loop] > 1)
        inside.drag += 0.002 * std::bit_width(static_cast<std::uint64_t>(std::abs(walk.strides[loop])));
      if (aliases && schedule.unroll[loop] >= machine.cache_ways) inside.drag += 0.1 * cells;
    }
  }

  // Both sides of a tile of dot products are vectors, which the second-level cache is slow to give.
  const double reread = operands * tile.repeats(reduced) * target->vector_bytes;
  if ((lane & reduced) && reread > static_cast<double>(target->l1_bytes))
    inside.memory += operands * (machine.far_dot_load - machine.streamed_load);

  const LoopMask chained = schedule.chained(reduced, extents);
  // Vectors that share a scale share a register too, and one multiplication.
  const double sharing = scaled.empty() ? 1 : vectors_per_scale(*nest, walks[scaled[0]], schedule);
  inside.arithmetic -= reductions * tile.cells(nest->all_loops()) * (1 - 1 / sharing);
  const double per_sum = sharing * schedule.vectors_per_sum;
  const double accumulators = reductions * tile.most_cells(~chained) / per_sum;
  // Their products make a chain, which takes a few others to overlap.
  inside.drag += (sharing - 1) * std::max(0.0, machine.add_latency - accumulators);
  const double spare = sharing > 1 ? kDecodingRegisters + schedule.unroll[schedule.lane]
                       : schedule.vectors_per_sum > 1
                           ? kDecodingRegisters + (operands - streamed) / schedule.unroll[schedule.lane]
                       : compute_bound ? operands - streamed + 2 + temporaries
                                       : 4;
  if (accumulators > 1 + reductions && accumulators + spare > registers) return kImpossible;
  if (tile.tails() > kMostTails) return kImpossible;
  for (const LoopId loop : nest->loops.ids()) {
    const std::optional<NestLoop::End>& end = nest->loops[loop].end;
    if (end && !nest->loops[loop].length && end->granule % schedule.tile(loop) != 0) return kImpossible;
  }
  const double folding =
      tile.cells(reduced & ~chained) / per_sum - 1 + ((lane & reduced) ? 3 * std::log2(schedule.width) : 0);
  after.arithmetic += reductions * tile.cells(kept) * folding;

  const double steps = tile.repeats(reduced);
  const double chain = machine.add_latency * tile.cells(chained) * schedule.vectors_per_sum;
  // The processor overlaps short chains of additions by itself.
  const double reducing =
      reduced == 0
          ? 0
          : steps * inside.cycles(machine, steps * schedule.vectors_per_sum > 8 ? chain : chain / 4) +
                (steps > 1 ? 6 : 0) + (steps > machine.predicted_steps ? machine.restart : 0);
  double running = tile.repeats(kept) * (reducing + after.cycles(machine, 0));
  // A loop that ends at run time usually ends inside a tile, whose rest is done less well.
  for (const LoopId loop : loops_in(varying)) {
    const double lost = loop == schedule.lane       ? kLostAtEnd * static_cast<double>(schedule.tile(loop))
                        : schedule.unroll[loop] > 1 ? 1
                                                    : 0;
    running *= 1 + lost / static_cast<double>(std::max(nest->loops[loop].extent, schedule.tile(loop)));
  }
  // Code takes time to compile, and room in the instruction cache.
  const double code = (inside.instructions() + after.instructions()) * (1 << tile.tails());
  // An awkward tile also restricts the tiles that the kernel can have.
  const int awkwardness = (tile.has_tail(schedule.lane) ? 2 : 0) + std::max(0, tile.sides() - 2);
  return running * (1 + code * (compute_bound ? 2e-5 : 4e-4) + 0.01 * awkwardness) + 2 * code / nest->trips;
}

}  // namespace rosetta::plan
