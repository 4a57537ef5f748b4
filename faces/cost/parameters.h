#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "ir/record.h"

namespace rosetta::cost {

// A model's weights: the arrays that a `∇` is taken by, and those that are loaded from a file of weights.
// Each is known by the node that first holds it.
struct Parameters {
  // All of one, or a slice.
  struct Part {
    NodeId parameter;
    NodeId slice;
    double elements = 0;
  };
  struct Use {
    NodeId by;
    Part part;
  };

  std::map<NodeId, double> sizes;
  double differentiated = 0;
  std::vector<Use> uses;  // where each is made, and where it is computed with
};

// Whether a file is one of weights. NumPy's hold data sets too, so a program that trains is taken to load its
// data so.
[[nodiscard]] bool holds_weights(std::string_view path, bool trains);

// `program` is as it was checked.
[[nodiscard]] Parameters find_parameters(const record::Record& record, const Program& program);

}  // namespace rosetta::cost
