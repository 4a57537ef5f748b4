#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "ir/record.h"

namespace rosetta::cost {

// A model's weights: the arrays that a `∇` is taken by, those that are loaded from a file of weights, and
// those that `--weights` names. Each is known by the node that first holds it.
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

// Throws an Error unless each name is that of a value, or of one's field.
void check_weights(const record::Record& record, const std::vector<std::string>& weights);

// Whether a leaf, such as `Θ.blocks.w`, is or lies within one of the names.
[[nodiscard]] bool is_among(const std::vector<std::string>& weights, const std::string& leaf);

// `program` is as it was checked.
[[nodiscard]] Parameters find_parameters(const record::Record& record, const Program& program,
                                         const std::vector<std::string>& weights);

}  // namespace rosetta::cost
