// What a library knows of its own program. codegen/library/description.cpp defines it all. Every field is a
// pointer or 64 bits wide, so that there is no padding for the two sides to disagree on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/call.h"
#include "support/size_rules.h"

namespace rosetta::library {

// What the library's functions return.
enum Status { kDone, kFault, kMisused, kNoMemory, kUnfit };

template <typename Row>
struct Table {
  const Row* rows;
  std::int64_t size;

  [[nodiscard]] const Row* begin() const { return rows; }
  [[nodiscard]] const Row* end() const { return rows + size; }
  [[nodiscard]] const Row& operator[](std::int64_t row) const { return rows[row]; }
};

// A size is known by the number of its rule.
struct SizeArgument {
  const char* axis;
  std::int64_t size;
  std::int64_t most;
};

// A call is refused unless one size is at most another.
struct SizeCheck {
  std::int64_t lesser;
  std::int64_t greater;
  std::int64_t unless_passed;  // the array whose default it is for, or −1
  const char* before;          // the message, around the list of the call's sizes
  const char* after;
};

struct Argument {
  const char* name;
  std::int64_t bytes;         // of one element if it has `sizes`, and else of all
  Table<std::int64_t> sizes;  // of its dimensions, if any of them varies
  std::int64_t slot;          // among the entry's arrays
  std::int64_t given;         // the slot that says whether it was passed, or −1
  std::int64_t may_be_null;
};

struct Check {
  std::int64_t node;
  const char* format;  // for printf, with the index at fault as a double
};

// The program's code for sizes up to some bounds.
struct Version {
  Entry entry;
  ArenaSize arena;
  Table<SizeRule> rules;     // those of every version begin alike
  const std::int64_t* most;  // of each
  Table<Check> checks;
  Table<std::int64_t> preparations;  // that it needs, in order
};

// Fills one of the entry's arrays from the program's data, once.
struct Preparation {
  Entry entry;
  ArenaSize arena;
  std::int64_t slot;
  std::int64_t bytes;
  std::uint64_t key;  // see PreparedArrays

  // The bytes before the array, which say whether it is filled.
  static constexpr std::int64_t kHeader = 64;
};

// Where in the block of weights one of the entry's arrays is.
struct Weights {
  std::int64_t slot;
  std::int64_t offset;
};

// Bits that `cpuid` must set, or on AArch64 `getauxval(leaf)`. See codegen/extensions.h.
struct Need {
  std::int64_t leaf;
  std::int64_t subleaf;
  std::int64_t in;  // eax, ebx, ecx or edx
  std::uint64_t bits;
};

struct Program {
  Table<Version> versions;     // the smallest first; the last serves every size
  const Version* start;        // which gives the state's first values, if there is state
  std::int64_t fixed_threads;  // or 0
  // A call's arguments are the caller's sizes, the arrays, then the program's sizes.
  Table<SizeArgument> callers_sizes;
  Table<Argument> arguments;  // the inputs, the state, then the outputs
  std::int64_t inputs;
  std::int64_t state;
  Table<SizeArgument> programs_sizes;
  Table<SizeCheck> size_checks;
  void** slots;  // what the entry reads where the caller passes nothing
  std::int64_t slot_count;
  std::int64_t first_output;  // among those
  Table<Preparation> preparations;
  Table<Weights> weights;
  const char* weights_file;  // its name, or "" if the library holds them
  std::byte* own_weights;
  std::int64_t weights_bytes;
  Table<Need> needs;
  std::int64_t saved_state;  // the bits of XCR0 that the operating system must have set
  const char* cpu;
  const char* manifest;
};

extern "C" const Program rosetta_program;

}  // namespace rosetta::library
