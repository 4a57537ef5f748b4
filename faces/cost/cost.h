#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/source.h"
#include "ir/program.h"
#include "ir/record.h"

// What each statement and function costs, as a table:
//
//   line  statement        parameters  operations  stored
//      3  Y ← W +.× X              12          24    24 B
//
// Counts are reals, since they may be too large for 64 bits.
namespace rosetta::cost {

// What a plan keeps in memory, in bytes.
struct Storage {
  struct Array {
    NodeId node;  // of the lowered graph
    double bytes = 0;
  };

  std::vector<Array> arrays;  // those that are stored whole
  double inputs = 0;
  double outputs = 0;
  double working = 0;  // the most at any one time, with each thread's tiles
  int threads = 1;
  bool has_checkpoints = false;
};

// Lowers the program, and plans it.
using Planner = std::function<Storage(Program&)>;

// `program` is as it was checked, with this record.
[[nodiscard]] std::string report(const record::Record& record, Program program, const Sources& sources,
                                 const Planner& plan);

}  // namespace rosetta::cost
