#pragma once

#include <span>
#include <vector>

#include "codegen/emit/control.h"

// Moves vectors to and from memory at any stride. No byte is touched but those of the active lanes and, by a
// load, those between them.
namespace rosetta::emit {

struct ActiveLanes {
  int width = 1;
  int active = 1;                // the first so many
  llvm::Value* count = nullptr;  // or fewer still, but at least one, as is found at run time

  [[nodiscard]] bool is_partial() const { return active < width || count; }
  // The number of an active lane: this one, or else the last.
  [[nodiscard]] llvm::Value* nearest(Builder& builder, int lane) const;
  [[nodiscard]] llvm::Value* mask(Builder& builder) const;
  // 0, step, 2 × step…
  [[nodiscard]] llvm::Constant* ramp(llvm::IntegerType* type, std::int64_t step) const;
};

// Lane n of column c is the element at start + n × stride + c.
struct StridedBlock {
  llvm::Value* start = nullptr;
  llvm::Type* element = nullptr;
  std::int64_t stride = 1;
  ActiveLanes lanes;
  bool has_quick_masks = false;  // some processors with only AVX2 take 18 cycles over a masked store
};

[[nodiscard]] std::vector<llvm::Value*> load_columns(Builder& builder, const StridedBlock& block,
                                                     int columns);
// `row` gives an active lane's elements, one for each column, as a vector of the width that it is told.
[[nodiscard]] std::vector<llvm::Value*> columns_of_rows(
    Builder& builder, ActiveLanes lanes, int columns,
    const std::function<llvm::Value*(int lane, int width)>& row);
void store_columns(Builder& builder, const StridedBlock& block, std::vector<llvm::Value*> columns);

}  // namespace rosetta::emit
