#pragma once

#include <vector>

#include "codegen/emit/operations.h"
#include "codegen/emit/widening.h"
#include "codegen/plan/walk.h"

namespace rosetta::emit {

// The values of a nest's expressions in its register tile. A cell of the tile is one iteration of each
// unrolled loop, and one vector of the lane loop. A value is a scalar unless it depends on the lane loop.
// Each is emitted when it is first asked for, and remembered until a loop that was open then is closed.
class RegisterTile {
 public:
  using Cell = int;

  // So many iterations of a loop.
  struct OpenLoop {
    llvm::Value* start = nullptr;
    std::int64_t count = 0;
    std::int64_t multiple = 1;     // that the start is of
    llvm::Value* lanes = nullptr;  // how many are active, if they are one vector that ends at run time
  };

  RegisterTile(FunctionContext& context, const plan::ScheduledNest& nest);

  // Runs `body` with the tile at those iterations.
  void within(plan::LoopId loop, const OpenLoop& iterations, const std::function<void()>& body);
  // Emits now what does not depend on the loops that are still to be opened.
  void hoist();

  [[nodiscard]] bool can_compute(plan::ExprId id) const { return (masks_[id.index()] & ~opened_) == 0; }

  // The cells that differ along these loops. One that is not open counts as a full tile.
  [[nodiscard]] std::vector<Cell> cells(plan::LoopMask loops) const;
  [[nodiscard]] Cell restricted(Cell cell, plan::LoopMask loops) const;
  // The place of a cell among the vectors along the lanes, and the cell so many vectors on from it.
  [[nodiscard]] int vector_of(Cell cell) const { return coordinate(cell, schedule_.lane); }
  [[nodiscard]] Cell along_lanes(Cell cell, int vectors) const {
    return cell + vectors * radix_[schedule_.lane];
  }
  [[nodiscard]] ActiveLanes lanes(Cell cell) const;

  llvm::Value* value(plan::ExprId id, Cell cell);
  // As a vector, if the nest has lanes.
  llvm::Value* vector(plan::ExprId id, Cell cell);
  // Of a load of quantised elements along the lanes.
  Unscaled unscaled(plan::ExprId id, Cell cell);
  // Whether the lanes that are not active hold 0.
  [[nodiscard]] bool is_zero_padded(plan::ExprId id) const;
  void define(plan::ExprId id, Cell cell, llvm::Value* value) { remember(slot(id, cell), value); }

  // Asks for the lines that the tile will store to once its reduction is over.
  void prefetch_results();

  // Does the stores that lie inside the reduction, or else the others. Every load comes before them.
  // Where the truth `adds` holds, they add to what is there.
  void store(bool inside, llvm::Value* adds = nullptr);

 private:
  [[nodiscard]] int coordinate(Cell cell, plan::LoopId loop) const {
    return cell / radix_[loop] % schedule_.unroll[loop];
  }
  [[nodiscard]] std::int64_t iteration(Cell cell, plan::LoopId loop) const;
  [[nodiscard]] int count(plan::LoopId loop) const;
  [[nodiscard]] bool has_lanes(plan::LoopMask loops) const { return plan::has(loops, schedule_.lane); }
  [[nodiscard]] llvm::Value*& slot(plan::ExprId id, Cell cell);
  llvm::Value* remember(llvm::Value*& slot, llvm::Value* value);

  llvm::Value* compute(plan::ExprId id, Cell cell);
  llvm::Value* compute_interleaved(plan::ExprId id, Cell cell, int vectors);
  llvm::Value* index(const plan::Linear& linear, Cell cell, llvm::IntegerType* type);
  llvm::Value* origin(const plan::Walk& walk);
  StridedBlock block(const plan::Walk& walk, Cell cell);
  llvm::Value* lane_addresses(const plan::Walk& walk, Cell cell);
  QuantisedPlace quantised_place(const plan::Walk& walk, Cell cell);
  std::vector<llvm::Value*> load_quantised(const plan::Walk& walk, Cell cell, int columns);
  std::vector<llvm::Value*> load(const plan::Walk& walk, Cell cell, int columns);
  void write(const plan::Walk& walk, Cell cell, std::vector<llvm::Value*> columns);

  FunctionContext& context_;
  Builder& builder_;
  const plan::ScheduledNest& nest_;
  const plan::Schedule& schedule_;
  std::vector<plan::LoopMask> masks_;
  std::vector<bool> hoistable_;
  std::map<const plan::Access*, plan::Walk> walks_;

  plan::PerLoop<int> radix_;
  int size_ = 1;  // cells
  plan::PerLoop<OpenLoop> open_;
  plan::LoopMask opened_ = 0;

  std::vector<llvm::Value*> values_;
  std::map<const plan::Access*, llvm::Value*> origins_;
  std::vector<llvm::Value**> remembered_;
};

}  // namespace rosetta::emit
