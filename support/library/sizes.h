// The sizes of one call, and the arrays whose layout they change.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/library/program.h"

namespace rosetta::library {

// The room that a call's sizes need, in whole numbers.
[[nodiscard]] std::int64_t count_sizes();

// Replaces each 0 among the caller's sizes by what the others give. `sizes` is only room to work in.
[[nodiscard]] Status complete_sizes(void* const* arguments, std::int64_t* sizes);

// Works out and checks all the sizes from the caller's, and finds the smallest version that serves them.
[[nodiscard]] Status take_sizes(void* const* arguments, std::int64_t* sizes, const Version*& version);

// Writes the program's sizes where the caller asks.
void tell_sizes(void* const* arguments, const std::int64_t* sizes);

// Of an argument with these sizes.
[[nodiscard]] std::int64_t bytes_of(const Argument& argument, const std::int64_t* sizes);

// Compiled code lays an array out for its version's greatest sizes. One that the caller has otherwise goes
// through a copy.
class Staging {
 public:
  Staging(const Version& version, const std::int64_t* sizes) : version_(version), sizes_(sizes) {}

  // The most that any call of the version needs.
  [[nodiscard]] static std::int64_t bytes(const Version& version);

  // Copies such inputs into `room`, and points their slots and those of such outputs there.
  void enter(void** slots, std::byte* room) const;
  void leave(void* const* slots, void* const* arrays) const;

 private:
  void copy(const Argument& argument, const void* from, void* to, bool is_leaving) const;

  const Version& version_;
  const std::int64_t* sizes_;
};

}  // namespace rosetta::library
