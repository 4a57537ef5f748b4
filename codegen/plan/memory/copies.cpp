#include "codegen/plan/memory/copies.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "codegen/plan/lifetime.h"

namespace rosetta::plan {
namespace {

// Buffers that have become one.
struct Class {
  std::map<int, int> live;  // disjoint intervals, first to last
  std::set<int> steps;      // that use any of them
  bool added_to = false;
};

class CopyDropper {
 public:
  explicit CopyDropper(Plan& plan)
      : plan_(plan), lifetimes_(plan), leader_(plan.buffers.size()), classes_(plan.buffers.size()) {
    for (std::size_t n = 0; n < plan.buffers.size(); ++n) {
      leader_[n] = BufferId(n);
      describe(BufferId(n));
    }
  }

  void run() {
    // Copies that run most often get the first choice.
    std::vector<const Nest*> copies;
    for (const Nest& nest : plan_.all<Nest>()) {
      if (is_whole_copy(nest)) copies.push_back(&nest);
    }
    std::ranges::stable_sort(copies, std::greater<>(), &Nest::trips);
    for (const Nest* copy : copies)
      unite(find(copy->exprs[0].access.buffer), find(copy->stores[0].access.buffer));

    for (Nest& nest : plan_.all<Nest>())
      for_each_access(nest, [&](Access& access) { access.buffer = find(access.buffer); });
    for (Perform& perform : plan_.all<Perform>()) {
      for (BufferId& value : perform.values) value = find(value);
    }
    for (Call& call : plan_.all<Call>()) {
      for (Call::Array& operand : call.operands) operand.buffer = find(operand.buffer);
      call.result.buffer = find(call.result.buffer);
    }
    for (SetSize& set : plan_.all<SetSize>()) set.value = find(set.value);
    for (LoopBegin& loop : plan_.all<LoopBegin>())
      loop.counter = loop.counter.valid() ? find(loop.counter) : loop.counter;
    for (LoopEnd& loop : plan_.all<LoopEnd>())
      loop.counter = loop.counter.valid() ? find(loop.counter) : loop.counter;
    std::erase_if(plan_.steps, [&](const Step& step) {
      const auto* nest = std::get_if<Nest>(&step);
      return nest && is_whole_copy(*nest) && nest->exprs[0].access == nest->stores[0].access;
    });
  }

 private:
  bool is_whole_copy(const Nest& nest) const {
    if (nest.exprs.size() != 1 || nest.exprs[0].kind != Expr::Kind::Load || nest.stores[0].adds) return false;
    const Access& from = nest.exprs[0].access;
    const Access& to = nest.stores[0].access;
    const Buffer& source = plan_[from.buffer];
    const bool moves =
        std::ranges::any_of(to.index, [](const Linear& index) { return index.has(Var::Kind::Position); });
    return !moves && from.index == to.index && source.extents == plan_[to.buffer].extents &&
           source.sizes == plan_[to.buffer].sizes && source.dtype == plan_[to.buffer].dtype &&
           nest.volume(nest.all_loops()) == source.volume();
  }

  void describe(BufferId buffer) {
    Class& own = classes_[buffer.index()];
    const std::vector<Use>& uses = lifetimes_.uses(buffer);
    for (const Use& use : uses) {
      own.steps.insert(use.step);
      const auto* nest = std::get_if<Nest>(&plan_.steps[use.step]);
      if (use.writes && nest) own.added_to |= nest->stores[0].adds;
    }
    LiveRange whole = lifetimes_.whole(buffer);
    if (plan_[buffer].home == Buffer::Home::Output) whole.last = 2 * static_cast<int>(plan_.steps.size());
    if (plan_[buffer].home == Buffer::Home::State) {
      // The call's one write comes after all its reads.
      if (uses.size() > 1) own.live[-1] = lifetimes_.through_loops(uses[uses.size() - 2].time());
      own.live[uses.back().time()] = 2 * static_cast<int>(plan_.steps.size());
      return;
    }
    if (!plan_[buffer].carried) {
      own.live[whole.first] = whole.last;
      return;
    }
    // A slot is written twice. It is free from its last read in the body until the second time.
    const auto advance =
        std::find_if(uses.begin() + 1, uses.end(), [](const Use& use) { return use.writes; });
    const int start = 2 * lifetimes_.loop_around(advance->step);
    const int last_read = std::prev(advance)->time();
    own.live[whole.first] = last_read <= start ? start + 1 : lifetimes_.between(start + 2, last_read).last;
    own.live[advance->time()] = whole.last;
  }

  BufferId find(BufferId buffer) {
    while (leader_[buffer.index()] != buffer) {
      buffer = leader_[buffer.index()] = leader_[leader_[buffer.index()].index()];
    }
    return buffer;
  }

  static bool overlap(const Class& small, const Class& large) {
    return std::ranges::any_of(small.live, [&](const auto& interval) {
      const auto after = large.live.upper_bound(interval.second);
      return after != large.live.begin() && std::prev(after)->second >= interval.first;
    });
  }

  // A nest may overwrite what it reads only if it reads each element just where it writes it.
  bool works_in_place(int step, BufferId a, BufferId b) {
    const auto* nest = std::get_if<Nest>(&plan_.steps[step]);
    const auto joined = [&](const Access& access) {
      return find(access.buffer) == a || find(access.buffer) == b;
    };
    if (const auto* call = std::get_if<Call>(&plan_.steps[step])) return !joined({call->result.buffer});
    if (!nest || !joined(nest->stores[0].access)) return true;
    return std::ranges::all_of(nest->exprs, [&](const Expr& expr) {
      if (expr.kind != Expr::Kind::Load || !joined(expr.access)) return true;
      return !nest->reduces() && expr.access.index == nest->stores[0].access.index;
    });
  }

  // A layout that others fix must not be forced on a loop's slot, nor on a buffer that is added to many
  // times.
  bool layouts_allow(BufferId a, BufferId b) const {
    const Buffer& x = plan_[a];
    const Buffer& y = plan_[b];
    if (x.home == Buffer::Home::Input || y.home == Buffer::Home::Input || (x.external() && y.external()))
      return false;
    if (x.dense && y.dense) return x.order == y.order;
    if (x.home == Buffer::Home::State || y.home == Buffer::Home::State) return true;
    const bool busy = x.carried || y.carried || classes_[a.index()].added_to || classes_[b.index()].added_to;
    return !(x.dense || y.dense) || !busy || x.extents.size() < 2;
  }

  void unite(BufferId a, BufferId b) {
    if (a == b || !layouts_allow(a, b)) return;
    if (classes_[a.index()].steps.size() > classes_[b.index()].steps.size()) std::swap(a, b);
    Class& small = classes_[a.index()];
    Class& large = classes_[b.index()];
    if (overlap(small, large)) return;
    for (const int step : small.steps) {
      if (large.steps.contains(step) && !works_in_place(step, a, b)) return;
    }
    large.live.merge(small.live);
    large.steps.merge(small.steps);
    large.added_to |= small.added_to;
    const bool carried = plan_[a].carried || plan_[b].carried;
    if (plan_[a].external() || (plan_[a].dense && !plan_[b].external())) plan_[b] = plan_[a];
    plan_[b].carried = carried;
    leader_[a.index()] = b;
  }

  Plan& plan_;
  Lifetimes lifetimes_;
  std::vector<BufferId> leader_;
  std::vector<Class> classes_;
};

}  // namespace

void drop_copies(Plan& plan) { CopyDropper(plan).run(); }

}  // namespace rosetta::plan
