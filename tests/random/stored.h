#pragma once

#include <cstdint>

#include "ir/check/files.h"

namespace rosetta::random_programs {

// Answers `load "q4_0"`, and so on for each stored type, with random data of that type. Reals are mostly
// below 1.
class RandomFiles : public Files {
 public:
  explicit RandomFiles(std::uint64_t seed) : seed_(seed) {}

  Loaded load(const LoadRequest& request) override;

 private:
  std::uint64_t seed_;
};

}  // namespace rosetta::random_programs
