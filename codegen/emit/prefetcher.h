#pragma once

#include <vector>

#include "codegen/emit/frame.h"

namespace rosetta::emit {

// Spreads a nest's prefetches evenly over the turns of one of its loop bodies.
class Prefetcher {
 public:
  // The builder is just before the nest.
  Prefetcher(Surroundings& around, const std::vector<plan::Prefetch>& regions, double turns);

  void emit_turn();

  [[nodiscard]] static double lines(const std::vector<plan::Prefetch>& regions);

 private:
  Builder& builder_;
  const std::vector<plan::Prefetch>& regions_;
  double turns_;
  std::vector<llvm::Value*> starts_;
  llvm::Value* turn_ = nullptr;  // where the count of turns is kept
};

}  // namespace rosetta::emit
