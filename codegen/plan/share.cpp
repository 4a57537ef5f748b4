#include "codegen/plan/share.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace rosetta::plan {
namespace {

// With fewer stages a plan compiles quickly anyway, and its small loops are better off without the calls.
constexpr std::size_t kFewestStages = 128;

// Moves the constants that make draws differ into a list, and reads them from there.
void extract_sites(Nest& nest, std::vector<std::int64_t>& sites) {
  for (const Expr& mix : nest.exprs) {
    if (mix.kind != Expr::Kind::Map || mix.op != ScalarOp::Mix) continue;
    Expr& site = nest.exprs[mix.operands[1].index()];
    if (site.kind != Expr::Kind::Constant) continue;
    sites.push_back(site.constant);
    site = {.kind = Expr::Kind::Index,
            .linear = Linear(Var{Var::Kind::Site, static_cast<int>(sites.size()) - 1})};
  }
}

SharedCode extract_sites(Kernel& kernel) {
  SharedCode code;
  for (Kernel::Stage& stage : kernel.stages) {
    for (Nest& variant : stage.variants) extract_sites(variant, code.sites);
  }
  return code;
}

// All that a kernel's code depends on. Its buffers are numbered as it meets them.
struct Form {
  Form(const Plan& plan, Kernel own) : kernel(std::move(own)) {
    extract_sites(kernel);
    const auto renumber = [&](BufferId& buffer) {
      const auto number = static_cast<std::size_t>(std::ranges::find(buffers, buffer) - buffers.begin());
      if (number == buffers.size()) buffers.push_back(buffer);
      buffer = BufferId(number);
    };
    kernel.locals = {};
    for (Split& split : kernel.splits) split.name.clear();
    for (Kernel::Stage& stage : kernel.stages) {
      stage.nest = {};
      for (ScheduledNest& nest : stage.variants) {
        for (NestLoop& loop : nest.loops) loop.name.clear();
        for_each_access(nest, [&](Access& access) { renumber(access.buffer); });
        for (Prefetch& region : nest.transfers.prefetches) renumber(region.buffer);
        for (const Expr& expr : nest.exprs) hash = hash * 31 + static_cast<std::size_t>(expr.op);
        for (const std::int64_t extent : nest.extents()) hash = hash * 31 + extent;
      }
    }
    if (kernel.skipping) std::ranges::for_each(kernel.skipping->guards, renumber);
    for (WrittenBehind& array : kernel.written_behind) {
      renumber(array.staging);
      renumber(array.destination);
    }
    for (const BufferId id : buffers) {
      const Buffer& buffer = plan[id];
      layouts.emplace_back(buffer.external() ? Buffer::Home::Input : buffer.home, buffer.dtype, buffer.panel,
                           buffer.strides());
    }
  }

  bool operator==(const Form& other) const { return layouts == other.layouts && kernel == other.kernel; }

  Kernel kernel;
  std::vector<std::tuple<Buffer::Home, DType, std::int64_t, std::vector<std::int64_t>>> layouts;
  std::vector<BufferId> buffers;  // what the numbers stood for
  std::size_t hash = 0;
};

Kernel alone(const Kernel& uncut, Kernel::Stage stage) {
  return {.stages = {std::move(stage)}, .locals = uncut.locals, .repeatable = uncut.repeatable};
}

bool can_take_apart(const Plan& plan, const Step& step) {
  const auto* kernel = std::get_if<Kernel>(&step);
  bool has_scratch = false;
  for_each_use(step,
               [&](BufferId buffer, bool) { has_scratch |= plan[buffer].home == Buffer::Home::Scratch; });
  return kernel && kernel->splits.empty() && !kernel->skipping && !has_scratch;
}

// The steps, with a kernel for each stage of an uncut one. Each comes with the number of its old step.
std::vector<std::pair<Step, std::size_t>> taken_apart(const Plan& plan, std::vector<Step> steps) {
  std::vector<std::pair<Step, std::size_t>> parts;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (!can_take_apart(plan, steps[at])) {
      parts.emplace_back(std::move(steps[at]), at);
      continue;
    }
    auto& kernel = std::get<Kernel>(steps[at]);
    for (Kernel::Stage& stage : kernel.stages) parts.emplace_back(alone(kernel, std::move(stage)), at);
  }
  return parts;
}

}  // namespace

void share_code(Plan& plan) {
  std::size_t stages = 0;
  for (const Kernel& kernel : plan.all<Kernel>()) stages += kernel.stages.size();
  if (stages < kFewestStages) return;

  struct Uses {
    std::size_t count = 0;
    std::optional<std::size_t> first;  // its step
  };
  const auto hash = [](const Form& form) { return form.hash; };
  std::unordered_map<Form, Uses, decltype(hash)> forms;
  auto parts = taken_apart(plan, std::exchange(plan.steps, {}));
  std::vector<std::pair<Uses*, std::vector<BufferId>>> found(parts.size());
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const auto* kernel = std::get_if<Kernel>(&parts[at].first);
    if (!kernel) continue;
    Form form(plan, *kernel);
    found[at].second = std::move(form.buffers);
    ++(found[at].first = &forms[std::move(form)])->count;
  }

  for (std::size_t at = 0; at < parts.size(); ++at) {
    auto& [uses, buffers] = found[at];
    auto* kernel = std::get_if<Kernel>(&parts[at].first);
    if (kernel && uses->count > 1) {
      uses->first = uses->first.value_or(plan.steps.size());
      kernel->shared = extract_sites(*kernel);
      kernel->shared->original = *uses->first;
      kernel->shared->buffers = std::move(buffers);
    } else if (at > 0 && parts[at - 1].second == parts[at].second && found[at - 1].first->count == 1) {
      std::get<Kernel>(plan.steps.back()).stages.push_back(std::move(kernel->stages[0]));
      continue;
    }
    plan.steps.push_back(std::move(parts[at].first));
  }
}

}  // namespace rosetta::plan
