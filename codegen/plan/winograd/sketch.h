#pragma once

#include <functional>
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

  // Another in the same nest.
  [[nodiscard]] Term constant(double value) const {
    return {nest, nest->add(constant_expr(ValueType::F32, value))};
  }
};
using Terms = std::vector<Term>;

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator*(Term a, double factor);
Term abs(Term a);
Term sqrt(Term a);
Term max(Term a, Term b);
Term min(Term a, Term b);

// Truths.
Term less(Term a, Term b);
Term is_zero(Term a);
Term is_nonzero(Term a);  // as NaN is
Term both(Term a, Term b);
Term either(Term a, Term b);
Term where(Term truth, Term a, Term b);
Term as_number(Term truth);

class Sketch {
 public:
  void add_loops(const Dimensions& dimensions, NestLoop::Role role);

  // Where a dimension is read and written: at its loop's coordinate, or else at 0, unless it is set.
  [[nodiscard]] Linear at(Dimension dimension) const;
  void set(Dimension dimension, Linear index) { at_[dimension] = std::move(index); }
  [[nodiscard]] Access place(const Sketched& in) const;

  [[nodiscard]] bool can_be_negative(const Linear& margin) const;
  Term is_negative(const Linear& margin);
  // Leaves out the iterations in which `margin` is negative. Returns whether any others remain.
  bool only_where(const Linear& margin);
  // Leaves out those in which the truth is false, and expects this share of them to remain.
  void only_if(Term truth, double frequency = 1);

  Term constant(double value) { return Term{&nest_}.constant(value); }
  Term load(Access access);
  // All along one dimension, or else so many from `first` on.
  Terms load_each(const Sketched& source, Dimension along);
  Terms load_each(const Sketched& source, Dimension along, const Linear& first, std::int64_t count);
  Term sum(Term term);
  void set_summation(Summation summation) { nest_.summation = summation; }

  void store(Access access, Term value) {
    nest_.stores.push_back({.access = std::move(access), .value = value.id});
  }
  void store_each(const Sketched& result, Dimension along, const Linear& first, const Terms& terms);
  // The sum over the reduced loops.
  void store_product(const Sketched& result, const Sketched& a, const Sketched& b);
  // Adds another nest's work, whose indices are already in terms of this one's loops.
  void take_in(Nest other) { append(nest_, std::move(other)); }
  // The same, but returns what that would store.
  Term value_of(Nest other);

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

  Dimension dimension(std::string name, std::int64_t extent, std::optional<Length> length = {});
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
  void add(Nest nest);
  // The nests that `body` adds are live only where `truth` holds of a flag, whose dimensions they must have.
  void live_if(Term (*truth)(Term), const Sketched& flag, const std::function<void()>& body);

 private:
  Plan& plan_;
  double trips_;
  NodeId node_;
  std::vector<NestLoop> dimensions_;
  std::function<Term(Sketch&)> liveness_;
};

}  // namespace rosetta::plan
