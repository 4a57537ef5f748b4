#pragma once

#include "codegen/plan/winograd/convolution.h"
#include "codegen/plan/winograd/stand_in.h"

namespace rosetta::plan {

// The stages of Winograd's method for one convolution. Each adds its nests to the plan. Their arrays have the
// channels or the filters innermost, and a dimension for the rows of blocks, so a kernel can take one row at
// a time.
class Blocks : public StandIn {
 public:
  // A side, with its dimensions.
  struct Way : Convolution::Side {
    Dimension at_position, at_tap;  // the plain nest's
    Dimension at_block, at_point;
  };

  Blocks(Plan& plan, Nest replaced, const Convolution& convolution);

  // As [taps…, groups…, summed…, kept…].
  Sketched copy_kernel();
  // The results or the image's gradient, as [row in its block, images…, row of blocks, column, kept…].
  Sketched convolve(const Sketched& kernel);
  // Takes those to where the plain nest would, or through its reader.
  void copy_out(const Sketched& blocks);
  // As [taps…, groups…, channels…, filters…].
  Sketched kernel_gradient();

  // What `convolve` stands in for the store of, and the loops that it takes from the kernel alone.
  [[nodiscard]] const Access& destination() const { return stores_image() ? parts.image : parts.result; }
  [[nodiscard]] LoopMask kept() const { return stores_image() ? parts.channels : parts.filters; }
  // Moves to a place in the destination, counted from the first block.
  void go_to(Sketch& sketch, const Way& way, const Linear& place) const;

  const Convolution parts;
  const Way y, x;

 private:
  using Transform = Terms (Scheme::*)(const Terms&) const;
  // The part of an array that blocks read along one side.
  struct Stretch {
    Dimension along;  // a loop that moves through the array step for step
    Range inside;     // elsewhere, blocks read 0
    std::int64_t first = 0;
    std::int64_t step = 1;  // from block to block
    std::int64_t span = 1;  // of a block
  };
  static Stretch image_of(const Way& way);
  static Stretch results_of(const Way& way);
  static Stretch adjoints_of(const Way& way);

  [[nodiscard]] bool stores_image() const { return parts.stored == Convolution::Part::Image; }
  [[nodiscard]] LoopMask summed() const { return stores_image() ? parts.filters : parts.channels; }
  [[nodiscard]] Dimension column_of(const Sketched& strips, LoopMask inner) const;
  Way way_of(const Convolution::Side& side, const char* points);

  Sketched copy_strips(const Access& source, LoopMask inner, const Stretch& down, const Stretch& across);
  Sketched transform_blocks(const Access& source, LoopMask inner, Stretch (*stretch_of)(const Way&),
                            Transform transform);
  Sketched transformed(const Sketched& source, const Way& way, Dimension from, Transform transform,
                       Dimension into);
  void multiply(Sketch sum, const Sketched& a, const Sketched& b, const Sketched& product);
};

}  // namespace rosetta::plan
