#include "codegen/plan/cpu/layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "codegen/plan/cpu/packs.h"
#include "codegen/plan/cpu/schedule.h"

namespace rosetta::plan {
namespace {

constexpr double kLargeArray = 1 << 15;  // elements
constexpr int kUndecided = -1;

// A nest with its vectors along one loop.
struct Option {
  // A walk that is as good as it can be only if the buffer has this dimension innermost.
  struct Preference {
    BufferId buffer;
    int dimension = 0;
    double penalty = 0;
  };
  LoopId lane;
  double cycles = 0;
  std::vector<Preference> preferences;
};

// The dimension along which a loop takes its shortest steps, or −1.
int dimension_of(const Access& access, LoopId loop) {
  int best = -1;
  for (int dimension = 0; dimension < static_cast<int>(access.index.size()); ++dimension) {
    const std::int64_t stride = std::abs(access.index[dimension].stride(local(loop)));
    if (stride != 0 && (best < 0 || stride < std::abs(access.index[best].stride(local(loop)))))
      best = dimension;
  }
  return best;
}

int innermost(const Buffer& buffer) {
  for (auto dimension = buffer.order.rbegin(); dimension != buffer.order.rend(); ++dimension) {
    if (buffer.extents[*dimension] > 1) return *dimension;
  }
  return kUndecided;
}

// A kernel stays in cache by taking a large array a few slices at a time, which it cannot do along the lanes.
// One that was laid out for Winograd's method is sliced along all but its innermost dimension.
bool is_batch(const Buffer& buffer, int dimension) {
  const bool is_sliced = buffer.keeps_order && !buffer.dense ? dimension != innermost(buffer)
                                                             : dimension == buffer.order.front();
  return buffer.order.size() > 2 && is_sliced && buffer.volume() > kLargeArray;
}

// Loops that every access treats alike will become one, so a short lane loop is made up by the others.
Extents coalesced_extents(const Plan& plan, const Profile& profile, LoopId lane) {
  const Nest& nest = *profile.nest;
  Extents extents = nest.extents();
  if (has(profile.varying, lane)) return extents;
  const auto plain = [](const Walk& walk, LoopId loop) {
    const int dimension = dimension_of(*walk.access, loop);
    return dimension >= 0 && walk.access->index[dimension].plain_local() == loop;
  };
  // A product keeps its batch outermost, so it has only a dimension that is next to the lanes' already, or in
  // a pack.
  const auto adjoins = [&](const Walk& walk, LoopId loop) {
    std::vector<int> others = plan[walk.access->buffer].order;
    std::erase(others, dimension_of(*walk.access, lane));
    return !others.empty() && walk.access->index[others.back()].stride(local(loop)) == 1;
  };
  for (const LoopId loop : nest.loops.ids()) {
    const bool alike = std::ranges::all_of(profile.walks, [&](const Walk& walk) {
      if ((walk.loops & (bit(loop) | bit(lane))) == 0) return true;
      if (!profile.compute_bound) return plain(walk, lane) && plain(walk, loop);
      return plain(walk, lane) && (adjoins(walk, loop) || (can_pack(profile, walk) && plain(walk, loop)));
    });
    if (loop == lane || !alike || has(profile.reduced, loop) != has(profile.reduced, lane)) continue;
    if (profile.compute_bound && extents[lane] >= 4 * profile.width) break;
    extents[lane] *= std::exchange(extents[loop], 1);
  }
  return extents;
}

Option weigh(const Plan& plan, const Profile& actual, LoopId lane) {
  const Nest& nest = *actual.nest;
  const Extents extents = nest.extents();
  const Machine& machine = actual.target->machine;
  Profile ideal = actual;
  Option option{.lane = lane};
  double slowdown = 1;
  for (Walk& walk : ideal.walks) {
    if (is_widened_first(actual, walk, lane)) {
      // Blocks that are also transposed are decoded in short runs, which takes twice as long.
      const double passes = is_quantised(walk.dtype) && walk.strides[lane] > 1 ? 2 : 1;
      option.cycles += machine.widened_element * passes * footprint(walk, extents) * nest.trips;
      walk.dtype = DType::F32;
    }
    const int dimension = dimension_of(*walk.access, lane);
    if (dimension < 0 || has(walk.computed, lane)) continue;
    const Buffer& buffer = plan[walk.access->buffer];
    const bool packs = can_pack(actual, walk);
    // A pack is made once for the whole of a loop that does not change its source.
    const bool once = packs && buffer.home == Buffer::Home::Input &&
                      !address(buffer, *walk.access).has(Var::Kind::Position);
    const double elements = packs ? footprint(walk, extents) : nest.volume(walk.loops);
    const double times = packs && is_packed_for_all_calls(buffer) ? 0
                         : once && !is_narrow_real(buffer.dtype)  ? 1
                                                                  : nest.trips;
    const double penalty = machine.transposed_element * (walk.adds ? 8 : 1) * elements * times;
    option.preferences.push_back({walk.access->buffer, dimension, penalty});
    if (is_batch(buffer, dimension)) {
      option.cycles += machine.lost_locality * footprint(walk, extents) * nest.trips;
      if (!buffer.external() && !buffer.carried) slowdown = machine.lost_fusion;
    }
    const Linear index = walk.access->index[dimension].only(Var::Kind::Local);
    // Along a long row of whole vectors, the store has landed by the time that the window moves on.
    const bool is_ragged =
        index.stride(local(lane)) > 1 || (extents[lane] < 2 * actual.width && extents[lane] != actual.width);
    if (walk.adds && is_ragged && !is_injective(index, extents)) {
      const auto vectors = static_cast<double>(divide_up(extents[lane], actual.width));
      option.cycles += machine.shifted_sum * vectors * nest.volume(walk.loops & ~bit(lane)) * nest.trips;
    }
    walk.strides[lane] = walk.access->index[dimension].stride(local(lane));
    if (packs && std::abs(walk.strides[lane]) > 1) {
      walk.strides[lane] = 1;
      option.cycles += machine.transposed_element * nest.volume(walk.loops) * nest.trips;
    }
  }
  option.cycles +=
      slowdown * best_tile(ideal, lane, coalesced_extents(plan, actual, lane)).cycles * nest.trips;
  return option;
}

class LayoutChooser {
 public:
  LayoutChooser(Plan& plan, const Target& target) : plan_(plan), users_(plan.buffers.size()) {
    for (const Buffer& buffer : plan.buffers) {
      const auto long_dimensions =
          std::ranges::count_if(buffer.extents, [](std::int64_t extent) { return extent > 1; });
      inner_.push_back(buffer.keeps_order || long_dimensions < 2 ? innermost(buffer) : kUndecided);
    }
    for (Nest& nest : plan.all<Nest>()) {
      const Profile profile(plan, nest, target);
      Choice choice{&nest};
      for (const LoopId lane : nest.loops.ids()) {
        if (profile.can_be_lane(lane)) choice.options.push_back(weigh(plan, profile, lane));
      }
      if (choice.options.empty()) continue;
      for (const Walk& walk : profile.walks) users_[walk.access->buffer.index()].insert(choices_.size());
      note_shunned(profile, std::ranges::min(choice.options, {}, &Option::cycles).lane);
      choices_.push_back(std::move(choice));
    }
    for (Choice& choice : choices_) {
      for (Option& option : choice.options) {
        for (const auto& [buffer, dimension, penalty] : option.preferences)
          option.cycles += shunned_.contains({buffer, dimension}) ? penalty : 0;
      }
    }
  }

  void run() {
    // The nest with the most to lose chooses first.
    for (std::size_t at = 0; at < choices_.size(); ++at) enqueue(at);
    while (!waiting_.empty()) {
      const std::size_t at = std::prev(waiting_.end())->second;
      waiting_.erase(std::prev(waiting_.end()));
      choices_[at].decided = true;
      for (const Option::Preference& preference : choices_[at].options.front().preferences) adopt(preference);
    }
    for (int round = 0; round < 2; ++round) {
      follow_majorities();
      for (Choice& choice : choices_) rank_options(choice);
    }

    for (const Choice& choice : choices_) choice.nest->layout_lane = choice.options.front().lane;
    for (std::size_t n = 0; n < plan_.buffers.size(); ++n) {
      Buffer& buffer = plan_.buffers[n];
      if (buffer.keeps_order || inner_[n] == kUndecided) continue;
      std::erase(buffer.order, inner_[n]);
      buffer.order.push_back(inner_[n]);
    }
  }

 private:
  struct Choice {
    Nest* nest;
    std::vector<Option> options;  // the best first
    double regret = 0;
    bool decided = false;
  };

  // A product may run its lanes along either side, and so choose late. Whichever it takes, it would have to
  // transpose its results for a nest that had put their batch innermost, as a softmax might the heads.
  void note_shunned(const Profile& profile, LoopId best_lane) {
    for (const Walk& walk : profile.walks) {
      const Buffer& buffer = plan_[walk.access->buffer];
      if (!walk.writes || has(profile.batch, best_lane) || buffer.keeps_order ||
          buffer.volume() <= kLargeArray)
        continue;
      for (const LoopId loop : loops_in(profile.batch))
        shunned_.emplace(walk.access->buffer, dimension_of(*walk.access, loop));
    }
  }

  double cost(const Option& option) const {
    double cycles = option.cycles;
    for (const Option::Preference& preference : option.preferences) {
      const int inner = inner_[preference.buffer.index()];
      // Among equals, the order that a buffer has by nature keeps its neighbours' loops coalescing.
      const int likely = inner == kUndecided ? innermost(plan_[preference.buffer]) : inner;
      if (likely != preference.dimension) cycles += preference.penalty * (inner == kUndecided ? 0.02 : 1);
    }
    return cycles;
  }

  void rank_options(Choice& choice) const {
    std::ranges::stable_sort(choice.options, {}, [&](const Option& option) { return cost(option); });
  }

  void enqueue(std::size_t at) {
    Choice& choice = choices_[at];
    waiting_.erase({choice.regret, at});
    rank_options(choice);
    choice.regret = choice.options.size() < 2 ? 0 : cost(choice.options[1]) - cost(choice.options[0]);
    waiting_.emplace(choice.regret, at);
  }

  void adopt(Option::Preference preference) {
    if (inner_[preference.buffer.index()] != kUndecided) return;
    inner_[preference.buffer.index()] = preference.dimension;
    for (const std::size_t user : users_[preference.buffer.index()]) {
      if (!choices_[user].decided) enqueue(user);
    }
  }

  void follow_majorities() {
    std::map<BufferId, std::map<int, double>> votes;
    for (const Choice& choice : choices_) {
      for (const Option::Preference& preference : choice.options.front().preferences)
        votes[preference.buffer][preference.dimension] += preference.penalty;
    }
    for (const auto& [buffer, tally] : votes) {
      if (plan_[buffer].keeps_order) continue;
      inner_[buffer.index()] =
          std::ranges::max_element(tally, {}, [](const auto& vote) { return vote.second; })->first;
    }
  }

  Plan& plan_;
  std::vector<int> inner_;  // each buffer's innermost dimension
  std::vector<std::set<std::size_t>> users_;
  std::set<std::pair<BufferId, int>> shunned_;  // dimensions that had better not be innermost
  std::vector<Choice> choices_;
  std::set<std::pair<double, std::size_t>> waiting_;
};

}  // namespace

void choose_layouts(Plan& plan, const Target& target) { LayoutChooser(plan, target).run(); }

}  // namespace rosetta::plan
