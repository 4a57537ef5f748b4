#pragma once

#include <vector>

#include "codegen/emit/register_tile.h"

namespace rosetta::emit {

// The registers in which one tile's reductions build up.
class Accumulators {
 public:
  // Each sum of floats has a total beside it for each level of blocks.
  Accumulators(FunctionContext& context, const plan::ScheduledNest& nest, RegisterTile& tile);

  // Takes in the terms at the tile's present place.
  void add_terms();
  // Moves the sums of one level's block into their totals.
  void end_block(std::size_t block);
  // Gives the tile the results.
  void finish();

  std::vector<llvm::Value*> registers;  // for loops to carry

 private:
  struct Reduction {
    plan::ExprId id;
    std::size_t first = 0;  // of its registers: one for each of `cells_`, then as many for each total
    std::size_t totals = 0;
  };

  // The cell whose register takes this one's terms.
  [[nodiscard]] RegisterTile::Cell owner(RegisterTile::Cell cell) const;
  [[nodiscard]] llvm::Value* start(plan::ValueType type, ScalarOp op) const;

  [[nodiscard]] llvm::Value* with_term(const plan::Expr& reduce, llvm::Value* so_far,
                                       RegisterTile::Cell cell);
  // Takes in all the terms that share the cell's scale. The sum is then short by Unscaled::kFractions.
  [[nodiscard]] llvm::Value* with_scaled_terms(const plan::Expr& reduce, llvm::Value* so_far,
                                               RegisterTile::Cell first);
  [[nodiscard]] llvm::Value* combined(const plan::Expr& reduce, llvm::Value* a, llvm::Value* b);
  [[nodiscard]] llvm::Value* across_lanes(const plan::Expr& reduce, llvm::Value* vector);

  FunctionContext& context_;
  Builder& builder_;
  const plan::ScheduledNest& nest_;
  RegisterTile& tile_;
  plan::LoopMask apart_;  // the loops along which cells have registers of their own
  std::vector<RegisterTile::Cell> cells_;
  std::vector<Reduction> reductions_;
};

}  // namespace rosetta::emit
