#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codegen/forcing.h"

namespace rosetta {

// The processor that code is planned and emitted for. Nothing here depends on the number of threads.
struct Target {
  std::string cpu;       // as LLVM names it
  std::string features;  // "+avx2,+fma,…"
  int vector_bytes = 16;
  int vector_registers = 16;
  bool has_fma = false;
  bool has_avx2 = false;  // and the rest of x86-64-v3
  bool has_avx512 = false;
  std::int64_t l1_bytes = 32 << 10;
  std::int64_t l2_bytes = 512 << 10;
  std::int64_t l3_bytes = 24 << 20;  // that one program can count on; others share it, so it is not measured
  Machine machine;
  Forced forced;
};

// "native", or a name such as "x86-64-v3". Throws an Error for one that LLVM does not know.
// For the settings, see force().
[[nodiscard]] Target find_target(const std::string& cpu, const std::vector<std::string>& forced = {});

[[nodiscard]] std::string llvm_version();

}  // namespace rosetta
