#pragma once

#include <functional>
#include <string>
#include <vector>

#include "faces/cost/cost.h"
#include "faces/flow/flow.h"
#include "faces/math/math.h"
#include "ir/program.h"
#include "ir/tap.h"

// The page: every face of each program on a stone that turns, in one file that needs nothing else.
namespace rosetta::page {

struct StoneOptions {
  std::string name;  // its title, if the program's comments give none
  flow::Selection selection = flow::Selection::Program;
  std::size_t stones = 1;            // on the page, which share its room for numbers
  std::vector<std::string> weights;  // see flow::View
  bool fused = false;                // whether its circuit shows the kernels at first
  // Plans the program, so it must be called before `observe`. Throws an Error if there is no plan.
  std::function<cost::Report()> cost;
};

// Runs the program.
using Observe = std::function<Sightings(const std::vector<Tap>&)>;

struct Stone {
  std::string title;
  std::string html;
};

// `program` is the record's, not yet lowered, and is not read once `observe` is called. If an input has no
// data, it is never called, and the stone shows no numbers.
[[nodiscard]] Stone make_stone(const record::Record& record, const Program& program,
                               const StoneOptions& options, const Observe& observe);

// The page opens with its mathematics in this style.
[[nodiscard]] std::string document(const std::vector<Stone>& stones, math::Style style);

}  // namespace rosetta::page
