#include "codegen/plan/cpu/packs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "codegen/plan/cpu/schedule.h"
#include "codegen/plan/lifetime.h"

namespace rosetta::plan {
namespace {

constexpr double kReuseToRealign = 24;  // uses of each element that pay for a plain copy
constexpr double kReuseToGather = 48;   // and for a transposition that only spares the cache
// The same for one of the plan's own arrays, whose rows are already skewed.
constexpr double kReuseToGatherOwn = 192;
constexpr std::int64_t kFarApart = 1024;  // bytes; the processor does not fetch ahead over longer steps

bool moves_with(const Access& access, int depth) {
  return std::ranges::any_of(
      access.index, [&](const Linear& index) { return index.stride({Var::Kind::Position, depth}) != 0; });
}

// Of the range that an index of a nest's loops runs over, from its least value.
std::optional<Length> length_of(const Nest& nest, const Linear& index) {
  Linear count(1);
  for (const auto& [var, stride] : index.terms()) {
    const NestLoop& loop = nest.loops[var.loop()];
    count = count + ((loop.length ? loop.length->count : Linear(loop.extent)) - Linear(1)) * std::abs(stride);
  }
  return count.terms().empty() ? std::nullopt : std::optional(Length{count});
}

// A copy of what one load reads, and the load's new place in it.
class Pack {
 public:
  // A dimension becomes one for each of its loops, but a window that is not along the lanes stays a range.
  Pack(const Nest& user, const Access& source, LoopId lane) : from_{source.buffer} {
    const Extents extents = user.extents();
    std::map<Linear, Linear> coordinates;
    const auto dimension_for = [&](const Linear& part) {
      const auto [least, greatest] = range_of(part, extents);
      const auto [known, fresh] = coordinates.try_emplace(part);
      if (fresh) {
        const std::int64_t extent = greatest - least + 1;
        known->second = nest_.add_loop({.extent = extent,
                                        .name = user.loops[part.terms()[0].var.loop()].name,
                                        .length = length_of(user, part)});
        read_.index.push_back(part - Linear(least));
      }
      return known->second + Linear(least);
    };
    for (const Linear& index : source.index) {
      const Linear moving = index.only(Var::Kind::Local);
      Linear place = index - moving;
      if (moving.stride(local(lane)) == 0 && !is_injective(moving, extents)) {
        place = place + dimension_for(moving);
      } else {
        for (const auto& [var, stride] : moving.terms()) place = place + dimension_for(Linear(var)) * stride;
      }
      from_.index.push_back(place);
    }
  }

  // Lays the copy out in the order of the user's loops, with the lanes innermost. Returns the user's new
  // access.
  // A `coalescible` loop goes just outside them, so that the two can become one.
  Access place(Plan& plan, const Nest& user, const Schedule& schedule, LoopId coalescible) {
    const DType dtype = plan[from_.buffer].dtype;
    Buffer buffer{.dtype = is_narrow_real(dtype) ? DType::F32 : dtype,
                  .extents = nest_.extents(),
                  .node = plan[from_.buffer].node};
    const auto depth = [&](int dimension) {
      if (read_.index[dimension].plain_local() == schedule.lane && schedule.lane.valid())
        return user.rank() + 1;
      if (coalescible.valid() && read_.index[dimension].plain_local() == coalescible) return user.rank();
      int outermost = user.rank();
      for (const Linear::Term& term : read_.index[dimension].terms()) {
        outermost = std::min(outermost, static_cast<int>(std::ranges::find(schedule.order, term.var.loop()) -
                                                         schedule.order.begin()));
      }
      return outermost;
    };
    read_.buffer = plan.add(std::move(buffer));
    Buffer& copy = plan[read_.buffer];
    std::ranges::stable_sort(copy.order, {}, depth);
    if (!coalescible.valid()) copy.row_multiple = schedule.width;

    Access written{read_.buffer};
    for (const LoopId loop : nest_.loops.ids()) written.index.emplace_back(local(loop));
    const int inner = copy.order.back();
    if (!coalescible.valid() && depth(inner) > user.rank() &&
        copy.extents[inner] > schedule.tile(schedule.lane)) {
      const int kept = user.rank() - std::popcount(user.reduced());
      copy.panel = schedule.tile(schedule.lane);
      copy.panel_depth = static_cast<int>(
          std::ranges::count_if(copy.order, [&](int dimension) { return depth(dimension) < kept; }));
      read_.panel_loop = schedule.lane;
      written.panel_loop = LoopId(inner);
    }
    nest_.stores.push_back(
        {.access = std::move(written), .value = nest_.load(value_type(copy.dtype), from_)});
    nest_.is_pack = true;

    return read_;
  }

  [[nodiscard]] Nest finish(double trips) && {
    nest_.trips = trips;
    return std::move(nest_);
  }

 private:
  Nest nest_;
  Access from_;
  Access read_;
};

// A loop that makes up a short lane loop, since it continues it in every array that is not packed, if any.
LoopId coalescible_loop(const Profile& profile, LoopId lane,
                        const std::function<bool(const Walk&)>& is_packed) {
  const std::int64_t extent = profile.nest->loops[lane].extent;
  if (extent >= 2 * profile.width || has(profile.varying, lane)) return {};
  for (const LoopId loop : profile.nest->loops.ids()) {
    const bool continues = std::ranges::all_of(profile.walks, [&](const Walk& walk) {
      return is_packed(walk) ? has(walk.loops, loop) == has(walk.loops, lane)
                             : walk.strides[loop] == walk.strides[lane] * extent;
    });
    if (continues && has(profile.reduced, loop) == has(profile.reduced, lane)) return loop;
  }
  return {};
}

// In vectors. It does not depend on the rows that pass it, so that plans for all sizes share one copy.
int standard_panel(std::int64_t extent, const Profile& profile) {
  const std::int64_t vectors = divide_up(extent, profile.width);
  const int usual = profile.registers / 8;
  return vectors % usual != 0 && vectors % 3 == 0 ? 3
                                                  : static_cast<int>(std::min<std::int64_t>(usual, vectors));
}

bool is_copyable(const Profile& profile, const Walk& walk) {
  const auto ends_where_it_starts = [&](const Linear& index) {
    return std::ranges::any_of(loops_in(profile.varying),
                               [&](LoopId loop) { return index.stride(local(loop)) < 0; });
  };
  return !profile.nest->condition.valid() && walk.feeds && inputs_of(*walk.access).empty() &&
         std::ranges::none_of(walk.access->index, ends_where_it_starts);
}

// A pack is dead whenever all of its user is.
void share_liveness(const Nest& user, Nest& pack) {
  Nest test = uniform_liveness(user);
  if (!test.live.valid()) return;
  pack.live = ExprId(pack.exprs.size() + test.live.index());
  append(pack, std::move(test));
}

class Packer {
 public:
  Packer(Plan& plan, const Target& target) : plan_(plan), target_(target), lifetimes_(plan) {}

  void run() {
    for (int step = 0; step < static_cast<int>(plan_.steps.size()); ++step) {
      if (std::holds_alternative<LoopBegin>(plan_.steps[step])) open_.push_back(step);
      if (std::holds_alternative<LoopEnd>(plan_.steps[step])) open_.pop_back();
      if (auto* nest = std::get_if<Nest>(&plan_.steps[step])) pack_operands(*nest, step);
    }
    std::vector<Step> steps;
    for (int step = 0; step < static_cast<int>(plan_.steps.size()); ++step) {
      const auto [first, last] = before_.equal_range(step);
      for (auto pack = first; pack != last; ++pack) steps.emplace_back(std::move(pack->second));
      steps.push_back(std::move(plan_.steps[step]));
    }
    plan_.steps = std::move(steps);
  }

 private:
  // The step that a copy for this one can go before, and how often it then runs.
  std::pair<int, double> earliest_place(const Access& source, int step, double trips) const {
    if (is_narrow_real(plan_[source.buffer].dtype)) return {step, trips};  // so that it may join its reader
    for (int depth = static_cast<int>(open_.size()) - 1; depth >= 0; --depth) {
      const int begin = open_[depth];
      const bool changes = std::ranges::any_of(lifetimes_.uses(source.buffer), [&](const Use& use) {
        return use.writes && use.step > begin && use.step < lifetimes_.end_of(begin);
      });
      const bool may_resize = std::any_of(&plan_.steps[begin], &plan_.steps[step], [](const Step& between) {
        return std::holds_alternative<SetSize>(between);
      });
      const bool may_not_run = std::get<LoopBegin>(plan_.steps[begin]).count == 1;
      if (changes || may_resize || may_not_run || moves_with(source, depth)) break;
      step = begin;
      trips /= static_cast<double>(std::get<LoopBegin>(plan_.steps[begin]).count);
    }
    return {step, trips};
  }

  bool pays(const Nest& nest, const Walk& walk, const Schedule& schedule, double reuse) const {
    const Buffer& buffer = plan_[walk.access->buffer];
    if (is_narrow_real(buffer.dtype) && (reuse >= kReuseToWiden || !has(walk.loops, schedule.lane)))
      return true;
    std::int64_t step = INT64_MAX;  // the shortest that the reduction takes
    double run = 1;                 // the terms that it reads before it takes a long one
    for (const LoopId loop : loops_in(nest.reduced() & walk.loops)) {
      const std::int64_t bytes = std::abs(walk.strides[loop]) * walk.element_bytes;
      step = std::min(step, bytes);
      if (bytes < kFarApart) run *= static_cast<double>(nest.loops[loop].extent);
    }
    if (!has(walk.loops, schedule.lane)) {
      return reuse >= (buffer.dense ? kReuseToGather : kReuseToGatherOwn) && run < 16 &&
             nest.volume(nest.reduced()) > 16 * run;
    }
    if (walk.strides[schedule.lane] != 1) return true;
    if (slides(nest, walk, schedule.lane) || has(nest.reduced(), schedule.lane) || reuse < kReuseToRealign)
      return false;
    return buffer.dense || (step > kFarApart && reuse >= kReuseToGather);
  }

  // A copy that is made once for all calls costs nothing, but that of a window would only be larger.
  bool pays_if_prepared(const Nest& nest, const Walk& walk, LoopId lane) const {
    return is_narrow_real(plan_[walk.access->buffer].dtype) || walk.strides[lane] != 1 ||
           !slides(nest, walk, lane);
  }

  static bool slides(const Nest& nest, const Walk& walk, LoopId lane) {
    return std::ranges::any_of(walk.access->index, [&](const Linear& index) {
      return index.stride(local(lane)) != 0 && !is_injective(index, nest.extents());
    });
  }

  bool is_prepared(const Profile& profile, const Walk& walk, LoopId lane) const {
    return can_pack(profile, walk) && is_packed_for_all_calls(plan_[walk.access->buffer]) &&
           (walk.loops & profile.varying) == 0 && has(walk.loops, lane) && !has(profile.reduced, lane);
  }

  // Outside a product, a small operand that many results share, as they do a depthwise kernel, would be
  // shuffled into vectors again for each register tile.
  void pack_taps(Nest& nest, const Profile& profile, int step) {
    const LoopId lane = nest.layout_lane;
    const Extents extents = nest.extents();
    std::vector<const Access*> packed;
    for (const Walk& walk : profile.walks) {
      if (is_copyable(profile, walk) && walk.strides[lane] > 1 && !slides(nest, walk, lane) &&
          nest.volume(nest.all_loops() & ~walk.loops) >= kReuseToRealign)
        packed.push_back(walk.access);
    }
    if (packed.empty()) return;
    Schedule schedule{
        .lane = lane, .width = profile.width_for(extents[lane]), .unroll = PerLoop<int>(extents.size(), 1)};
    schedule.unroll[lane] =
        static_cast<int>(divide_up(extents[lane], schedule.width));  // so it has no panels
    schedule.order = nest.loops.all_ids();
    replace_by_packs(nest, step, packed, schedule, {});
  }

  void replace_by_packs(Nest& nest, int step, const std::vector<const Access*>& packed,
                        const Schedule& schedule, LoopId coalescible) {
    for_each_access(nest, [&](Access& access) {
      if (std::ranges::count(packed, &access) == 0) return;
      const bool is_constant = is_packed_for_all_calls(plan_[access.buffer]);
      const auto [place, trips] = earliest_place(access, step, nest.trips);
      Pack pack(nest, access, schedule.lane);
      access = pack.place(plan_, nest, schedule, coalescible);
      Nest copy = std::move(pack).finish(trips);
      if (place == step && !is_constant) share_liveness(nest, copy);
      before_.emplace(place, std::move(copy));
    });
  }

  void pack_operands(Nest& nest, int step) {
    const LoopId lane = nest.layout_lane;
    const Profile actual(plan_, nest, target_);
    if (!lane.valid()) return;
    if (!actual.compute_bound) return pack_taps(nest, actual, step);
    Profile ideal = actual;
    for (Walk& walk : ideal.walks) {
      if (!can_pack(actual, walk)) continue;
      if (is_widened_first(actual, walk, lane)) walk.dtype = DType::F32;
      if (has(walk.loops, lane)) walk.strides[lane] = 1;
    }
    const Extents extents = nest.extents();
    Schedule schedule = best_tile(ideal, lane, extents).schedule;
    if (std::ranges::any_of(actual.walks, [&](const Walk& walk) { return is_prepared(actual, walk, lane); }))
      schedule.unroll[lane] = standard_panel(extents[lane], actual);
    schedule.order = loop_order(ideal, schedule, target_);
    // A copy of a broadcast operand has the longest reduced loop innermost.
    Schedule along_reduction = schedule;
    std::stable_sort(along_reduction.order.end() - std::popcount(actual.reduced), along_reduction.order.end(),
                     [&](LoopId a, LoopId b) { return extents[a] < extents[b]; });

    std::vector<const Access*> packed;
    for (const Walk& walk : actual.walks) {
      if (walk.writes) align_rows(plan_[walk.access->buffer], false, actual.width);
      if (!can_pack(actual, walk)) {
        if (nest.condition.valid() && walk.feeds && has(walk.loops, lane))
          align_rows(plan_[walk.access->buffer], true, actual.width);
        continue;
      }
      const auto place = earliest_place(*walk.access, step, nest.trips);
      const double reuse =
          nest.volume(nest.all_loops()) / footprint(walk, extents) * nest.trips / place.second;
      if (!(is_prepared(actual, walk, lane) ? pays_if_prepared(nest, walk, lane)
                                            : pays(nest, walk, schedule, reuse))) {
        align_rows(plan_[walk.access->buffer], has(walk.loops, lane), actual.width);
        continue;
      }
      packed.push_back(walk.access);
      if (!has(walk.loops, lane)) schedule.order = along_reduction.order;
    }
    if (has(actual.reduced, lane))
      schedule.unroll[lane] = static_cast<int>(divide_up(extents[lane], schedule.width));
    const LoopId coalescible = coalescible_loop(
        actual, lane, [&](const Walk& walk) { return std::ranges::count(packed, walk.access) > 0; });
    replace_by_packs(nest, step, packed, schedule, coalescible);
  }

  // Vectors then never straddle cache lines, and rows do not crowd into one cache set.
  static void align_rows(Buffer& buffer, bool vectors, int width) {
    if (buffer.dense || buffer.order.size() < 2) return;
    const std::int64_t row = buffer.extents[buffer.order.back()];
    if (round_up(row, width) <= row + (vectors ? row / 8 : 0)) buffer.row_multiple = width;
  }

  Plan& plan_;
  const Target& target_;
  Lifetimes lifetimes_;
  std::vector<int> open_;  // the steps that begin the loops around this one
  std::multimap<int, Nest> before_;
};

}  // namespace

bool can_pack(const Profile& profile, const Walk& walk) {
  return profile.compute_bound && is_copyable(profile, walk);
}

bool is_widened_first(const Profile& profile, const Walk& walk, LoopId lane) {
  const Nest& nest = *profile.nest;
  return can_pack(profile, walk) && is_narrow_real(walk.dtype) &&
         (walk.strides[lane] > 1 || !has(walk.loops, lane) ||
          nest.volume(nest.all_loops() & ~walk.loops) >= kReuseToWiden);
}

void add_packs(Plan& plan, const Target& target) { Packer(plan, target).run(); }

}  // namespace rosetta::plan
