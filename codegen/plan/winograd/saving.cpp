#include "codegen/plan/winograd/saving.h"

#include <algorithm>
#include <cmath>

namespace rosetta::plan {
namespace {

using Part = Convolution::Part;
using Side = Convolution::Side;

constexpr std::int64_t kFewestTaps = 3;
constexpr double kLeastProducts = 2e6;  // a smaller convolution is not worth the longer compilation
constexpr double kFewestLanes = 8;
constexpr double kLeastFillOfLanes = 0.75;
constexpr double kOtherLanes = 1.15;  // the plain nest's time with vectors along a side, which it can fill
constexpr double kSampleForKernel = 0.1;  // of the plain nest's time
constexpr double kFailures = 0.2;         // the share of the patches, with as many taps as channels
constexpr double kLeastGain = 1.07;
// A kernel's gradient sums over all the blocks, so it cannot take a row at a time.
constexpr double kLeastGainForKernel = 1.25;
// Its fallback also keeps both factors whole, which takes so many saved products of vectors for each
// position.
constexpr double kLeastSavedForKernel = 15;

void set_scheme(Side& side, Part stored, bool transforms) {
  const std::int64_t block =
      transforms && side.taps >= kFewestTaps ? Scheme::largest_block(side.taps, side.stride) : 1;
  side.scheme = stored == Part::Image ? Scheme::of_image(side.taps, side.stride, block, side.first)
                                      : Scheme::of_result(side.taps, side.stride, block);
}

// It saves too little to be worth the points of a second transform, whose guard would often fail too.
bool has_short_phase(const Side& side) {
  return std::ranges::any_of(side.scheme.phases,
                             [](const Scheme::Phase& phase) { return phase.taps < kFewestTaps; });
}

double share_saved(const Side& side) {
  return 1 - static_cast<double>(side.scheme.products()) / static_cast<double>(side.scheme.block * side.taps);
}

// In multiply-adds of a vector.
class Costs {
 public:
  Costs(const Convolution& found, const Nest& nest, const Target& target)
      : target_(target),
        lanes_(std::max(kFewestLanes, target.vector_bytes / 4.0)),
        images_(nest.volume(found.images & ~found.groups)),
        groups_(nest.volume(found.groups)),
        summed_(nest.volume(found.channels)),
        kept_(nest.volume(found.filters)),
        sums_adjoints_(found.stored == Part::Image) {
    if (sums_adjoints_) std::swap(summed_, kept_);
  }

  // The transforms take a vector for every few channels and filters, however few of its lanes those fill.
  [[nodiscard]] bool fills_lanes() const { return std::min(summed_, kept_) >= kLeastFillOfLanes * lanes_; }

  [[nodiscard]] double saved_for_a_position(const Side& y, const Side& x) const {
    const double left = (1 - share_saved(y)) * (1 - share_saved(x));
    return static_cast<double>(y.taps * x.taps) * (1 - left) * (summed_ / lanes_) * (kept_ / lanes_);
  }

  // The share of the patches that the guard can be expected to refuse. Its lower bound is weaker with more
  // taps, and more erratic with fewer channels. About half of a network's adjoints are 0.
  [[nodiscard]] double failures(const Side& y, const Side& x) const {
    const double taps = static_cast<double>(y.scheme.windows[0].taps * x.scheme.windows[0].taps);
    return kFailures * std::pow(taps / (sums_adjoints_ ? summed_ / 2 : summed_), 2);
  }

  [[nodiscard]] double plain(const Side& y, const Side& x) const {
    return groups_ * images_ * static_cast<double>(y.positions * y.taps) *
           static_cast<double>(x.positions * x.taps) * summed_ *
           std::min(vectors(kept_), kOtherLanes * kept_ / lanes_);
  }

  [[nodiscard]] double quick(const Side& y, const Side& x) const {
    const auto down = static_cast<double>(y.scheme.products());
    const auto across = static_cast<double>(x.scheme.products());
    double row = 0;  // vectors, for each block
    if (!y.scheme.is_direct())
      row += down * (static_cast<double>(x.scheme.step) * vectors(summed_) +
                     static_cast<double>(x.scheme.results()) * vectors(kept_));
    if (!x.scheme.is_direct()) row += down * across * (vectors(summed_) + vectors(kept_));
    const double weights = down * across * summed_ * vectors(kept_);
    const double row_bytes = 4 * lanes_ * row * static_cast<double>(x.blocks());
    const double weight_bytes = 4 * lanes_ * weights;
    const double spill =
        std::min(1.0, (row_bytes + weight_bytes) / (2 * static_cast<double>(target_.l2_bytes)));
    const double point_byte =
        target_.machine.point_byte + spill * target_.machine.spilled_point_byte +
        (row_bytes > static_cast<double>(target_.l3_bytes) ? target_.machine.distant_point_byte : 0);
    const double each_row = weights * static_cast<double>(x.blocks()) + row_bytes * point_byte;
    return groups_ * (images_ * static_cast<double>(y.blocks()) * each_row +
                      target_.machine.weight_byte * weight_bytes) +
           target_.machine.transforms_start;
  }

 private:
  [[nodiscard]] double vectors(double count) const { return std::ceil(count / lanes_); }

  const Target& target_;
  double lanes_, images_, groups_, summed_, kept_;
  bool sums_adjoints_;
};

}  // namespace

bool choose_schemes(Convolution& found, const Nest& nest, const Target& target) {
  const Costs costs(found, nest, target);
  const std::optional<std::int64_t> sides = target.forced.winograd;
  if (!costs.fills_lanes() || nest.volume(nest.all_loops()) < kLeastProducts || sides == 0) return false;
  const bool is_sequence = !found.y.position.valid();
  set_scheme(found.y, found.stored, /*transforms=*/true);
  set_scheme(found.x, found.stored, /*transforms=*/true);
  if ((is_sequence ? found.x : found.y).scheme.is_direct()) return false;
  const auto gain = [&](const Side& x) {
    const double share = costs.quick(found.y, x) / costs.plain(found.y, x);
    if (found.stored != Part::Kernel) {
      const double ratio = 1 / (target.machine.guarded * share);
      return 1 / ratio + costs.failures(found.y, x) <= 1 / kLeastGain ? ratio : 0;
    }
    const double ratio = 1 / (target.machine.guarded_for_kernel * share + kSampleForKernel);
    return ratio >= kLeastGainForKernel && costs.saved_for_a_position(found.y, x) >= kLeastSavedForKernel
               ? ratio
               : 0;
  };
  if (!is_sequence) {
    Side direct = found.x;
    set_scheme(direct, found.stored, /*transforms=*/false);
    if (has_short_phase(found.y) || has_short_phase(found.x) ||
        (sides ? *sides == 1 : gain(direct) > gain(found.x)))
      found.x = direct;
  }
  found.gain = std::max(gain(found.x), sides ? kLeastGain : 0);
  return found.gain > 0;
}

}  // namespace rosetta::plan
