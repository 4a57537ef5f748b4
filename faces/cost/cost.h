#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/source.h"
#include "faces/cost/fusion.h"
#include "ir/program.h"
#include "ir/record.h"

// What each statement and function costs, as a table:
//
//   line  statement        parameters  operations  stored
//      3  Y ← W +.× X              12          24    24 B
namespace rosetta::cost {

struct Report {
  struct Row {
    Span span;
    int depth = 0;     // in loops, blocks and functions
    std::string line;  // "7", "model.m:7" or "prelude"
    std::string text;  // its first line, cut to fit
    // "-" for none.
    std::string parameters;
    std::string operations;
    std::string stored;
    double share = 0;  // of the program's operations
  };
  struct Total {
    std::string name;
    std::string text;
  };

  std::vector<Row> statements;
  std::vector<Row> functions;
  std::vector<Total> totals;
  Fusion fusion;
};

// Lowers the program, and plans it.
using Planner = std::function<PlanSummary(Program&)>;

// `program` is as it was checked, with this record. `weights` names further parameters.
[[nodiscard]] Report report(const record::Record& record, const Program& program, const Sources& sources,
                            const Planner& plan, const std::vector<std::string>& weights = {});

// In columns, for a terminal.
[[nodiscard]] std::string text(const Report& report);

}  // namespace rosetta::cost
