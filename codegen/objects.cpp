#include "codegen/objects.h"

#include <algorithm>
#include <bit>
#include <future>
#include <memory>

#include "codegen/plan/plan.h"
#include "support/default_threads.h"

namespace rosetta {
namespace {

// In a module, since LLVM takes a few milliseconds to begin each.
constexpr double kLeastInstructions = 1500;
constexpr double kMostModules = 8;

// Roughly.
double instructions_of(const plan::Kernel& kernel) {
  constexpr double kAroundANest = 40;
  double count = 0;
  for (const plan::Kernel::Stage& stage : kernel.stages) {
    for (const plan::ScheduledNest& nest : stage.variants) {
      auto tile = static_cast<double>(nest.stores.size());
      for (const plan::Expr& expr : nest.exprs)
        tile += expr.kind == plan::Expr::Kind::Map ? info(expr.op).cost : 1;
      for (const int copies : nest.schedule.unroll) tile *= copies;
      count += (kAroundANest + tile) * (1 << std::popcount(nest.varying()));
    }
  }
  return count;
}

struct KernelAt {
  double instructions = 0;
  const Planned* planned = nullptr;
  std::size_t step = 0;
};

struct Partition {
  double instructions = 0;
  std::vector<KernelAt> kernels;
};

// The largest first. The last is for the entry too.
std::vector<Partition> divide(std::span<const Planned* const> plans) {
  std::vector<KernelAt> kernels;
  double total = 0;
  for (const Planned* planned : plans) {
    for (std::size_t step = 0; step < planned->plan->steps.size(); ++step) {
      const auto* kernel = std::get_if<plan::Kernel>(&planned->plan->steps[step]);
      if (kernel && code_of(*planned->plan, step) == step)
        total += kernels.emplace_back(KernelAt{instructions_of(*kernel), planned, step}).instructions;
    }
  }
  std::ranges::stable_sort(kernels, std::greater<>(), &KernelAt::instructions);
  const double enough = std::max(kLeastInstructions, total / kMostModules);
  std::vector<Partition> partitions(1);
  for (const KernelAt& kernel : kernels) {
    partitions.back().instructions += kernel.instructions;
    partitions.back().kernels.push_back(kernel);
    if (partitions.back().instructions >= enough) partitions.emplace_back();
  }
  std::ranges::stable_sort(partitions, std::greater<>(), &Partition::instructions);
  return partitions;
}

}  // namespace

std::vector<std::string> compile_objects(std::span<const Planned* const> plans, const Target& target,
                                         const std::function<void(llvm::Module&)>& add_to_entry) {
  const std::vector<Partition> partitions = divide(plans);
  // Where both are allowed, a thread that the system refuses is no error.
  const std::launch side_by_side =
      default_threads() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::vector<std::future<std::string>> compiling;
  for (const Partition& partition : partitions) {
    auto compilation = std::make_unique<Compilation>(target);
    for (const KernelAt& kernel : partition.kernels) compilation->add_kernel(*kernel.planned, kernel.step);
    const bool is_last = &partition == &partitions.back();
    for (const Planned* planned : is_last ? plans : plans.first(0)) compilation->add_entry(*planned);
    if (is_last && add_to_entry) add_to_entry(compilation->module());
    compiling.push_back(std::async(is_last ? std::launch::deferred : side_by_side,
                                   [own = std::move(compilation)] { return own->object(); }));
  }
  std::vector<std::string> objects(compiling.size());
  for (std::size_t at = objects.size(); at-- > 0;) objects[at] = compiling[at].get();
  return objects;
}

}  // namespace rosetta
