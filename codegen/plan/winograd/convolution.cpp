#include "codegen/plan/winograd/convolution.h"

#include <algorithm>

#include "codegen/plan/winograd/transforms.h"

namespace rosetta::plan {
namespace {

constexpr double kLeastChannels = 24;  // and as many filters; with fewer, the transforms cost what they save
constexpr double kLeastBlocks = 32;    // over which the kernel's transform pays off
constexpr double kLeastFill = 0.6;     // the share of the blocks' results that are wanted

// Each position loop and kernel loop that move the image together, and only so.
std::vector<std::pair<int, int>> windows_of(const Nest& nest, const Access& image, LoopMask of_kernel,
                                            LoopMask of_result) {
  std::vector<std::pair<int, int>> windows;
  for (const Linear& index : image.index) {
    const std::vector<Linear::Term> terms = index.only(Var::Kind::Local).terms();
    if (terms.size() != 2 || terms[0].stride != 1 || terms[1].stride != 1) continue;
    std::pair window(terms[0].var.index, terms[1].var.index);
    if (has(of_kernel, window.first)) std::swap(window.first, window.second);
    const bool slides =
        has(of_result & ~of_kernel, window.first) && has(of_kernel & ~of_result, window.second);
    const bool elsewhere = std::ranges::any_of(image.index, [&](const Linear& other) {
      return &other != &index &&
             (other.stride(local(window.first)) != 0 || other.stride(local(window.second)) != 0);
    });
    if (slides && !elsewhere && nest.loops[window.second].extent == kKernel) windows.push_back(window);
  }
  return windows;
}

// Fills in the loops, if the accesses have the parts that it gives them.
bool complete(Convolution& found, const Nest& nest) {
  const LoopMask of_image = dependence(found.image, {});
  const LoopMask of_kernel = dependence(found.kernel, {});
  const LoopMask of_result = dependence(found.result, {});
  const std::vector<std::pair<int, int>> windows = windows_of(nest, found.image, of_kernel, of_result);
  if (windows.size() != 2) return false;
  std::tie(found.y, found.ky) = windows[0];
  std::tie(found.x, found.kx) = windows[1];
  const LoopMask others = ~(bit(found.y) | bit(found.ky) | bit(found.x) | bit(found.kx));
  found.images = of_image & of_result & others;
  found.groups = found.images & of_kernel;
  found.channels = of_image & of_kernel & ~of_result & others;
  found.filters = of_result & of_kernel & ~of_image;
  if ((found.images | found.channels | found.filters | ~others) != nest.all_loops()) return false;

  const auto blocks = static_cast<double>(divide_up(nest.loops[found.y].extent, kBlock) *
                                          divide_up(nest.loops[found.x].extent, kBlock));
  return std::min(nest.volume(found.channels), nest.volume(found.filters)) >= kLeastChannels &&
         blocks * nest.volume(found.images & ~found.groups) >= kLeastBlocks &&
         nest.volume(bit(found.y) | bit(found.x)) >= kLeastFill * blocks * kBlock * kBlock;
}

}  // namespace

std::optional<Convolution> find_convolution(const Nest& nest) {
  const Store& store = nest.stores[0];
  const Expr& sum = nest[store.value];
  if (nest.exprs.size() != 4 || store.adds || sum.kind != Expr::Kind::Reduce || sum.type != ValueType::F32 ||
      !nest.sums_products(sum))
    return {};
  const std::vector<ExprId>& factors = nest[sum.operands[0]].operands;
  if (!std::ranges::all_of(factors, [&](ExprId factor) {
        return nest[factor].kind == Expr::Kind::Load && inputs_of(nest[factor]).empty();
      }))
    return {};
  for (const int first : {0, 1}) {
    const Access& a = nest[factors[first]].access;
    const Access& b = nest[factors[1 - first]].access;
    for (Convolution trial :
         {Convolution{false, a, b, store.access}, Convolution{true, a, store.access, b}}) {
      if (complete(trial, nest)) return trial;
    }
  }
  return {};
}

}  // namespace rosetta::plan
