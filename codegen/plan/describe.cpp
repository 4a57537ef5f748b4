#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "codegen/plan/lifetime.h"
#include "codegen/plan/planner.h"
#include "ir/routines.h"
#include "runtime/memory.h"

namespace rosetta::plan {
namespace {

constexpr double kSeldom = 0.1;

std::string in_units(std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

class Describer {
 public:
  explicit Describer(const Plan& plan) : plan_(plan) {}

  std::string run() {
    for (const Step& step : plan_.steps) std::visit([&](const auto& kind) { describe(kind); }, step);
    line("");
    for (const BufferId buffer : Lifetimes(plan_).used()) describe(buffer);
    return fmt::format("kernels: {}; shared: {}; scratch per thread: {}\n\n{}", kernels_,
                       in_units(plan_.arena->shared), in_units(plan_.arena->per_thread), text_);
  }

 private:
  void line(const std::string& text) {
    text_ += std::string(text.empty() ? 0 : 2 * depth_, ' ') + text + "\n";
  }

  std::string name(BufferId id) const {
    const Buffer& buffer = plan_[id];
    if (!buffer.name.empty()) return buffer.name;
    return fmt::format("{}{}", buffer.home == Buffer::Home::Scratch ? "tile" : "array", id.value);
  }

  void describe(BufferId id) {
    constexpr const char* kHomes[] = {"input", "output", "state", "shared", "scratch"};
    const Buffer& buffer = plan_[id];
    std::vector<std::int64_t> shape;
    for (const int dimension : buffer.order) shape.push_back(buffer.extents[dimension]);
    line(fmt::format("{}: {} {}[{}]{}, {}", name(id), kHomes[static_cast<int>(buffer.home)],
                     name_of(buffer.dtype), fmt::join(shape, ", "),
                     buffer.panel ? fmt::format(" in panels of {}", buffer.panel) : "",
                     in_units(buffer.bytes())));
  }

  void describe(const LoopBegin& loop) {
    line(fmt::format("for {} {} {}{}", loop.name, loop.length || loop.counter.valid() ? "≤" : "=", loop.count,
                     loop.reversed ? ", backwards" : ""));
    ++depth_;
  }
  void describe(const LoopEnd&) { --depth_; }
  void describe(const SetSize& set) { line(fmt::format("size {} ← {}", set.size.value, name(set.value))); }
  void describe(const Call& call) {
    std::vector<std::string> read;
    for (const Call::Array& operand : call.operands) read.push_back(name(operand.buffer));
    line(fmt::format("{} ← {} ({})", name(call.result.buffer), name_of(call.kind), fmt::join(read, ", ")));
  }
  void describe(const Perform& perform) {
    if (!perform.effect.valid()) return line("state may change from here on");
    std::vector<std::string> names;
    for (const BufferId value : perform.values) names.push_back(name(value));
    line(fmt::format("hand to the host: {}", fmt::join(names, ", ")));
  }

  void describe(const Kernel& kernel) {
    std::string heading = fmt::format("kernel {}, ", ++kernels_);
    heading += kernel.parallel ? fmt::format("{} tasks", kernel.tasks()) : "one thread";
    for (const Split& split : kernel.splits) {
      heading += fmt::format("; {} {} {} in tiles of {}", split.name, split.length ? "≤" : "=", split.extent,
                             split.tile);
      if (split.run > 1) heading += fmt::format(", {} to a task", split.run);
    }
    if (kernel.shared) {
      const int first = first_users_.try_emplace(kernel.shared->original, kernels_).first->second;
      if (first != kernels_) heading += fmt::format("; the code of kernel {}", first);
    }
    line(heading);
    ++depth_;
    for (const Kernel::Stage& stage : kernel.stages) describe(stage.variants[0]);
    for (const WrittenBehind& array : kernel.written_behind)
      line(fmt::format("{} ← {}, past the caches, during the next tile", name(array.destination),
                       name(array.staging)));
    --depth_;
  }

  void describe(const Nest&) { throw InternalError("a finished plan has no bare nests"); }

  void describe(const ScheduledNest& nest) {
    std::set<std::string> read;
    std::set<std::string> written;
    for (const Reference& reference : references(nest))
      (reference.writes ? written : read).insert(name(reference.access->buffer));
    std::vector<std::string> operations;
    for (const Expr& expr : nest.exprs) {
      if (expr.kind != Expr::Kind::Map && expr.kind != Expr::Kind::Reduce) continue;
      const std::string operation =
          std::string(info(expr.op).name) + (expr.kind == Expr::Kind::Reduce ? "/" : "");
      if (std::ranges::count(operations, operation) == 0) operations.push_back(operation);
    }
    if (operations.empty()) operations.emplace_back(read.empty() ? "fill" : "copy");
    line(fmt::format("{} {} {} ({})", fmt::join(written, ", "), nest.stores[0].adds ? "+←" : "←",
                     fmt::join(operations, " "), fmt::join(read, ", ")));

    const Schedule& schedule = nest.schedule;
    std::vector<std::string> loops;
    for (const LoopId loop : schedule.order) {
      loops.push_back(fmt::format("{}{} {} {}", has(nest.reduced(), loop) ? "/" : "", nest.loops[loop].name,
                                  nest.loops[loop].length ? "≤" : "=", nest.loops[loop].extent));
      if (nest.loops[loop].end) loops.back() += " up to the diagonal";
      if (schedule.slab != 0 && has(nest.reduced(), loop))
        loops.back() += fmt::format(" in slabs of {}", schedule.slab);
      if (loop == schedule.lane) {
        loops.back() += fmt::format(" by {}×{} lanes", schedule.unroll[loop], schedule.width);
      } else if (schedule.unroll[loop] > 1) {
        loops.back() += fmt::format(" by {}", schedule.unroll[loop]);
      }
    }
    if (nest.condition.valid()) loops.emplace_back(nest.frequency < kSeldom ? "seldom" : "where needed");
    for (const Prefetch& region : nest.transfers.prefetches)
      loops.push_back("fetching ahead in " + name(region.buffer));
    if (!loops.empty()) line(fmt::format("    over {}", fmt::join(loops, ", ")));
  }

  const Plan& plan_;
  std::string text_;
  std::size_t depth_ = 0;
  int kernels_ = 0;
  std::map<std::size_t, int> first_users_;  // of shared code, by its step
};

}  // namespace

}  // namespace rosetta::plan

std::string rosetta::describe(const Planned& planned) { return plan::Describer(*planned.plan).run(); }
