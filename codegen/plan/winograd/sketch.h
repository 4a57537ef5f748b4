#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/plan/plan.h"

// Writes by hand the nests and buffers of floats that stand in for one nest, in terms of named dimensions.
namespace rosetta::plan {

using Dimension = Id<struct DimensionTag>;
using Dimensions = std::vector<Dimension>;

[[nodiscard]] Dimensions joined(const std::vector<Dimensions>& lists);

struct Sketched {
  BufferId buffer;
  Dimensions dimensions;  // outermost first
};

// An expression whose operators add to its nest.
struct Term {
  Nest* nest;
  ExprId id;
};
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator*(Term a, double factor);

class Sketch {
 public:
  void add_loops(const Dimensions& dimensions, NestLoop::Role role);

  // Where a dimension is read and written: at its loop's coordinate, or else at 0, unless it is set.
  [[nodiscard]] Linear at(Dimension dimension) const;
  void set(Dimension dimension, Linear index) { at_[dimension] = std::move(index); }
  // Leaves out the iterations in which `margin` is negative. Returns whether any others remain.
  bool only_where(const Linear& margin);
  [[nodiscard]] Access place(const Sketched& in) const;

  Term constant(double value) { return {&nest_, nest_.add(constant_expr(ValueType::F32, value))}; }
  Term load(Access access);
  Term sum(Term term);
  void store(Access access, Term value) {
    nest_.stores.push_back({.access = std::move(access), .value = value.id});
  }
  void add_to(Access access, Term value) {
    nest_.stores.push_back({.access = std::move(access), .value = value.id, .adds = true});
  }
  // Adds another nest's work, whose indices are already in terms of this one's loops.
  void take_in(Nest other) { append(nest_, std::move(other)); }
  // Makes the nest a remedy, which runs only where the value is not 0.
  void only_if_not_zero(Term value);

 private:
  friend class Sketcher;
  explicit Sketch(const std::vector<NestLoop>& dimensions) : dimensions_(dimensions) {}

  const std::vector<NestLoop>& dimensions_;
  Nest nest_;
  std::map<Dimension, Linear> at_;
};

class Sketcher {
 public:
  Sketcher(Plan& plan, const Nest& replaced)
      : plan_(plan), trips_(replaced.trips), node_(plan[replaced.stores[0].access.buffer].node) {}

  Dimension dimension(std::string name, std::int64_t extent);
  // One of the same name.
  Dimension like(Dimension other, std::int64_t extent) {
    return dimension(dimensions_[other.index()].name, extent);
  }
  [[nodiscard]] std::int64_t extent(Dimension dimension) const {
    return dimensions_[dimension.index()].extent;
  }

  // A buffer that keeps its dimensions in this order.
  Sketched buffer(const Dimensions& dimensions);
  // A loop for each dimension, over all of it unless `shortened` says otherwise.
  [[nodiscard]] Sketch nest(const Dimensions& dimensions,
                            const std::map<Dimension, std::int64_t>& shortened = {}) const;
  // Puts the nest at the end of the plan.
  void add(Sketch sketch);

 private:
  Plan& plan_;
  double trips_;
  NodeId node_;
  std::vector<NestLoop> dimensions_;
};

}  // namespace rosetta::plan
