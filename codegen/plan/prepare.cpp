#include "codegen/plan/prepare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "codegen/plan/lifetime.h"

namespace rosetta::plan {
namespace {

constexpr double kMostGrowth = 8;         // over its sources' bytes; Winograd's kernels take up to 7.1
constexpr double kFreeBytes = 256 << 10;  // whatever its sources are

// What is known of a buffer that is the same in every call.
struct Constant {
  std::map<int, std::int64_t> loops;  // of the program, that it moves with: each one's count, by its depth
  std::set<BufferId> sources;         // the inputs that it is made from
};

bool is_pure(const Nest& nest) {
  const auto is_plain = [](const Expr& expr) {
    return expr.kind != Expr::Kind::Stream && !expr.check.valid();
  };
  const auto stays_put = [&](const Store& store) {
    return store.access.buffer == nest.stores[0].access.buffer && !store.check.valid() &&
           std::ranges::none_of(store.access.index,
                                [](const Linear& index) { return index.has(Var::Kind::Position); });
  };
  return nest.varying() == 0 && !nest.condition.valid() && !nest.live.valid() &&
         std::ranges::all_of(nest.exprs, is_plain) && std::ranges::all_of(nest.stores, stays_put);
}

class Extractor {
 public:
  explicit Extractor(Plan& plan) : plan_(plan), lifetimes_(plan), made_once_(lifetimes_.used()) {
    std::ranges::stable_sort(made_once_, {}, [&](BufferId buffer) {
      return writers(buffer).empty() ? -1 : writers(buffer).back();
    });
    for (const BufferId buffer : made_once_) learn(buffer);
    std::erase_if(made_once_, [&](BufferId buffer) { return !is_made_once(buffer); });
  }

  void mark() {
    for (const BufferId buffer : made_once_) plan_[buffer].is_constant = true;
  }

  void extract() {
    for (const BufferId buffer : made_once_) {
      if (is_wanted_by_calls(buffer)) kept_.insert(buffer);
    }
    for (const BufferId buffer : made_once_) add_dimensions(plan_[buffer], constants_.at(buffer));
    for (Nest& nest : plan_.all<Nest>())
      for_each_access(nest, [&](Access& access) { add_positions(access); });
    for (const BufferId buffer : made_once_) {
      if (kept_.contains(buffer)) plan_.preparations.push_back(preparation_of(buffer));
    }
    std::erase_if(plan_.steps, [&](const Step& step) { return is_extracted(step); });
    for (const BufferId buffer : kept_) {
      plan_[buffer].home = Buffer::Home::Input;
      plan_[buffer].name = fmt::format("prepared{}", buffer.value);
    }
  }

 private:
  [[nodiscard]] std::vector<int> writers(BufferId buffer) const {
    std::vector<int> steps;
    for (const Use& use : lifetimes_.uses(buffer)) {
      if (use.writes) steps.push_back(use.step);
    }
    return steps;
  }

  [[nodiscard]] bool is_made_once(BufferId buffer) const {
    return constants_.contains(buffer) && !plan_[buffer].external();
  }
  [[nodiscard]] bool is_extracted(const Step& step) const {
    const auto* nest = std::get_if<Nest>(&step);
    return nest && is_made_once(nest->stores[0].access.buffer);
  }
  [[nodiscard]] bool is_wanted_by_calls(BufferId buffer) const {
    return std::ranges::any_of(lifetimes_.uses(buffer),
                               [&](const Use& use) { return !is_extracted(plan_.steps[use.step]); });
  }

  // The counts of the loops around a step, outermost first.
  [[nodiscard]] std::vector<std::int64_t> counts_around(int step) const {
    std::vector<std::int64_t> counts;
    for (int loop = lifetimes_.loop_around(step); loop >= 0; loop = lifetimes_.loop_around(loop))
      counts.insert(counts.begin(), std::get<LoopBegin>(plan_.steps[loop]).count);
    return counts;
  }

  bool follow(int step, BufferId written, Constant& constant) {
    Nest& nest = std::get<Nest>(plan_.steps[step]);
    bool holds = is_pure(nest);
    for_each_linear(nest, [&](Linear& linear) {
      holds = holds && !linear.has(Var::Kind::Size);
      const Linear positions = linear.only(Var::Kind::Position);
      for (const Linear::Term& term : positions.terms())
        constant.loops[term.var.index] = counts_around(step)[term.var.index];
    });
    for (const Reference& reference : references(nest)) {
      if (reference.access->buffer == written) continue;
      const auto read = constants_.find(reference.access->buffer);
      if (read == constants_.end()) return false;
      constant.loops.insert(read->second.loops.begin(), read->second.loops.end());
      constant.sources.insert(read->second.sources.begin(), read->second.sources.end());
    }
    return holds;
  }

  void learn(BufferId id) {
    const Buffer& buffer = plan_[id];
    if (buffer.is_constant && buffer.external()) constants_[id] = {.sources = {id}};
    if (buffer.external() || buffer.dense || buffer.carried) return;
    const std::vector<int> steps = writers(id);
    const auto sees_it_unfinished = [&](const Use& use) {
      return use.step < steps.back() && !std::ranges::binary_search(steps, use.step);
    };
    const auto is_beside_first = [&](int step) {
      return lifetimes_.loop_around(step) == lifetimes_.loop_around(steps[0]);
    };
    Constant constant;
    if (steps.empty() || std::ranges::any_of(lifetimes_.uses(id), sees_it_unfinished) ||
        !std::ranges::all_of(steps,
                             [&](int step) { return is_beside_first(step) && follow(step, id, constant); }))
      return;

    auto bytes = static_cast<double>(buffer.bytes());
    for (const std::int64_t count : std::views::values(constant.loops)) bytes *= static_cast<double>(count);
    double allowed = kFreeBytes;
    for (const BufferId source : constant.sources) {
      const bool widens = byte_width(plan_[source].dtype) < byte_width(buffer.dtype);
      allowed += (widens ? 1 : kMostGrowth) * static_cast<double>(plan_[source].bytes());
    }
    if (!constant.sources.empty() && bytes <= allowed) constants_[id] = std::move(constant);
  }

  static void add_dimensions(Buffer& buffer, const Constant& constant) {
    for (int added = 0; const std::int64_t count : std::views::values(constant.loops)) {
      buffer.order.insert(buffer.order.begin() + added++, static_cast<int>(buffer.extents.size()));
      buffer.extents.push_back(count);
      ++buffer.panel_depth;
    }
  }

  void add_positions(Access& access) const {
    if (!is_made_once(access.buffer)) return;
    for (const int depth : std::views::keys(constants_.at(access.buffer).loops))
      access.index.emplace_back(Var{Var::Kind::Position, depth});
  }

  // The nest with a loop of its own for each of the program's that its result moves with.
  [[nodiscard]] Nest out_of_loops(Nest nest) const {
    std::map<int, Linear> positions;
    for (const auto& [depth, count] : constants_.at(nest.stores[0].access.buffer).loops)
      positions[depth] = nest.add_loop({.extent = count, .name = "position"});
    for_each_linear(nest, [&](Linear& linear) {
      linear = linear.substituted(
          [&](Var var) { return var.kind == Var::Kind::Position ? positions.at(var.index) : Linear(var); });
    });
    nest.trips = 1;
    return nest;
  }

  [[nodiscard]] Preparation preparation_of(BufferId array) const {
    Preparation made{array, std::make_shared<Plan>(), {array}};
    std::set<int> steps;
    for (std::size_t next = 0; next < made.origins.size(); ++next) {
      const BufferId origin = made.origins[next];
      Buffer& copy = (*made.plan)[made.plan->add(plan_[origin])];
      if (kept_.contains(origin)) copy.home = origin == array ? Buffer::Home::Output : Buffer::Home::Input;
      for (const int step : copy.home == Buffer::Home::Input ? std::vector<int>() : writers(origin)) {
        steps.insert(step);
        for (const Reference& reference : references(std::get<Nest>(plan_.steps[step]))) {
          if (std::ranges::count(made.origins, reference.access->buffer) == 0)
            made.origins.push_back(reference.access->buffer);
        }
      }
    }
    for (const int step : steps) {
      Nest nest = out_of_loops(std::get<Nest>(plan_.steps[step]));
      for_each_access(nest, [&](Access& access) {
        access.buffer = BufferId(std::ranges::find(made.origins, access.buffer) - made.origins.begin());
      });
      made.plan->steps.emplace_back(std::move(nest));
    }
    return made;
  }

  Plan& plan_;
  Lifetimes lifetimes_;
  std::vector<BufferId> made_once_;  // in the order of their last writes
  std::map<BufferId, Constant> constants_;
  std::set<BufferId> kept_;  // those that a call reads
};

std::string text_of(const Linear& linear) {
  std::string text = std::to_string(linear.offset());
  for (const auto& [var, stride] : linear.terms())
    text += fmt::format("+{}v{}.{}", stride, static_cast<int>(var.kind), var.index);
  return text;
}

std::string text_of(const Access& access) {
  std::string text = fmt::format("b{}p{}", access.buffer.value, access.panel_loop.value);
  for (const Linear& index : access.index) text += "," + text_of(index);
  return text;
}

}  // namespace

void extract_preparations(Plan& plan) {
  if (std::ranges::any_of(plan.buffers, &Buffer::is_constant)) Extractor(plan).extract();
}

void mark_constants(Plan& plan) {
  if (std::ranges::any_of(plan.buffers, &Buffer::is_constant)) Extractor(plan).mark();
}

std::string recipe_of(const Plan& plan, const std::function<std::string(const Buffer&)>& name_of_input) {
  std::string text;
  for (const Buffer& buffer : plan.buffers) {
    text +=
        fmt::format("{} {} {} {} {} {} {};", buffer.home == Buffer::Home::Input ? name_of_input(buffer) : "",
                    name_of(buffer.dtype), buffer.extents, buffer.order, buffer.strides(), buffer.panel,
                    buffer.panel_depth);
  }
  for (const Step& step : plan.steps) {
    const Nest& nest = std::get<Nest>(step);
    text += fmt::format("\n{} {} {}:", nest.extents(), nest.reduced(), nest.running);
    for (const Expr& expr : nest.exprs) {
      text +=
          fmt::format(" {} {} {} {} {} {}", static_cast<int>(expr.kind), static_cast<int>(expr.type),
                      static_cast<int>(expr.op), expr.constant, text_of(expr.linear), text_of(expr.access));
      for (const ExprId operand : expr.operands) text += fmt::format(" e{}", operand.value);
    }
    for (const Store& store : nest.stores)
      text += fmt::format(" {} {} {} {}", text_of(store.access), store.value.value, store.adds,
                          static_cast<int>(store.adds_by));
  }
  return text;
}

}  // namespace rosetta::plan
