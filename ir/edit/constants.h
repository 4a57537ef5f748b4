#pragma once

#include <optional>
#include <vector>

#include "ir/program.h"

namespace rosetta::edit {

// Finds the nodes whose elements are all one known number, without changing the graph, which may grow
// meanwhile. A Variable is never constant, and nor is an exponential, whose formula may yet be stabilised.
class Constants {
 public:
  explicit Constants(const Program& program) : program_(program) {}

  // The number, as a real of the program's precision.
  [[nodiscard]] std::optional<double> of(NodeId node);
  [[nodiscard]] Precision precision() const { return program_.precision; }

 private:
  [[nodiscard]] std::optional<Scalar> work_out(const Node& node) const;

  const Program& program_;
  std::vector<std::optional<Scalar>> known_;
};

}  // namespace rosetta::edit
