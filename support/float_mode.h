#pragma once

#include <cstdint>

namespace rosetta {

// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, whatever its host has
// set.
class DefaultFloatMode {
 public:
  DefaultFloatMode() { write(kDefault); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { write(hosts_); }

 private:
#if defined(__x86_64__)
  using Mode = std::uint32_t;
  static constexpr Mode kDefault = 0x1F80;
  static Mode read() { return __builtin_ia32_stmxcsr(); }
  static void write(Mode mode) { __builtin_ia32_ldmxcsr(mode); }
#else
  using Mode = std::uint64_t;
  static constexpr Mode kDefault = 0;
  static Mode read() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif

  Mode hosts_ = read();
};

}  // namespace rosetta
