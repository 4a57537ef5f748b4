#pragma once

#include <map>
#include <utility>
#include <vector>

#include "faces/math/math.h"

namespace rosetta::math {

// Where each axis stands among an array's subscripts. Storage order means nothing, so arrays that the program
// works out all follow one order, and only its data keep their own:
//
//   X : [n, c, y] ⋄ Y ← X + W conv X     Y_{n,c,y} = X_{n,c,y} + conv(W, X)_{n,c,y}, though that is [c, n, y]
//
// The matrix style also has batch axes, which it leaves out, and axes that number matrices, as a head does.
// They go first. The ledger styles show storage order.
class Layout {
 public:
  Layout(const record::Record& record, Style style);

  [[nodiscard]] AxisOrder ordered(AxisOrder stored) const;
  [[nodiscard]] const AxisSet& batch() const { return batch_; }
  [[nodiscard]] bool numbers_matrices(AxisId axis) const {
    return (layers_ | batch_ | slices_).contains(axis);
  }
  [[nodiscard]] bool is_looped(AxisId axis) const { return looped_.contains(axis); }

 private:
  // An order that grows a pair at a time, and ignores a pair that would contradict it.
  class Precedence {
   public:
    void add(AxisId first, AxisId second);
    [[nodiscard]] std::size_t followers(AxisId axis) const;

   private:
    std::map<AxisId, AxisSet> followers_;
  };

  void find_orders();
  [[nodiscard]] AxisSet mapped_axes() const;
  [[nodiscard]] AxisSet batch_axes(const AxisSet& mapped) const;
  [[nodiscard]] AxisSet with_stand_ins(AxisSet batch) const;
  void rank(const AxisSet& batch, const AxisSet& examples);
  void find_slices();

  const record::Record& record_;
  Style style_;
  std::vector<AxisOrder> given_;  // the storage orders of the data
  std::vector<AxisOrder> others_;
  std::vector<AxisId> kin_;  // by axis: one of those that stand where it does, as `key` stands for `token`
  Precedence of_kin_;
  Precedence of_axes_;
  AxisSet looped_;
  AxisSet collected_;
  AxisSet layers_;  // the looped axes along which arrays are stacks of matrices
  AxisSet batch_;
  AxisSet slices_;
};

// For each axis, the oldest that these pairs link it to.
[[nodiscard]] std::vector<AxisId> representatives(const AxisTable& axes,
                                                  const std::vector<std::pair<AxisId, AxisId>>& links);

// The axes that an operation works along, and does not merely map over.
[[nodiscard]] AxisSet axes_named(const record::Record& record, const record::Expr& expr);

// The product that a sum of products adds up, whether it was written `A +.× B` or `+/ A × B`. Null for
// anything else.
[[nodiscard]] const record::Expr* contracted_product(const record::Record& record, const record::Expr& expr);

}  // namespace rosetta::math
