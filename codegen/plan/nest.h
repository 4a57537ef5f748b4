#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codegen/plan/linear.h"
#include "ir/node.h"
#include "runtime/array.h"

namespace rosetta::plan {

inline constexpr std::int64_t kCacheLine = 64;  // bytes
inline constexpr std::int64_t kPage = 4096;

enum class ValueType : std::uint8_t { Bool, Whole, F32, F64 };
[[nodiscard]] constexpr bool is_real(ValueType type) {
  return type == ValueType::F32 || type == ValueType::F64;
}
[[nodiscard]] ValueType value_type(DType dtype);

struct Access {
  BufferId buffer;
  std::vector<Linear> index;  // for each dimension, unless the access is flattened
  // The loop that walks a buffer's panels, if any. Its stride holds from one panel to the next; within a
  // panel, its elements are side by side.
  LoopId panel_loop;
  Linear flat;  // the element's number, if it is flattened

  friend auto operator<=>(const Access&, const Access&) = default;
};

// A scalar computation. Operands have the type that the operation works in: conversions are explicit.
struct Expr {
  enum class Kind : std::uint8_t {
    Constant,
    Stream,      // the caller's random stream, plus `constant`
    Index,       // `linear`
    Compare,     // 0 `op` `linear`, which fits in 32 bits
    Load,        // `access`, widened to the type
    Convert,     // (x)
    Map,         // `op` of the operands
    CheckIndex,  // (x) as a coordinate below `constant`, and below `linear` if that has terms
    Reduce,      // `op` of (x) over the nest's reduced loops
  };
  Kind kind = Kind::Constant;
  ValueType type = ValueType::Whole;
  ScalarOp op = ScalarOp::Add;
  std::vector<ExprId> operands;
  std::int64_t constant = 0;  // of a real, the bits of a double
  Linear linear;
  Access access;
  NodeId check;  // the node to blame for a bad index or an overflow; no valid id if there can be neither

  // The value of a real constant.
  [[nodiscard]] std::optional<double> real() const {
    if (kind != Kind::Constant || !is_real(type)) return {};
    return std::bit_cast<double>(constant);
  }
  [[nodiscard]] bool is_float_sum() const {
    return kind == Kind::Reduce && op == ScalarOp::Add && type == ValueType::F32;
  }

  friend auto operator<=>(const Expr&, const Expr&) = default;
};

[[nodiscard]] constexpr bool is_draw(ScalarOp op) {
  return op == ScalarOp::Mix || op == ScalarOp::Uniform || op == ScalarOp::Normal;
}

[[nodiscard]] Expr constant_expr(ValueType type, double value);
// What a reduction starts from.
[[nodiscard]] Expr identity_expr(ValueType type, ScalarOp reduction);

struct Store {
  // The value folds this tile's `piece` of a reduction into what the task's earlier tiles left there.
  struct Resumption {
    ExprId is_first_tile;
    ExprId piece;

    bool operator==(const Resumption&) const = default;
  };

  Access access;
  ExprId value;
  bool adds = false;                 // to what is there, element after element, since iterations may meet
  ScalarOp adds_by = ScalarOp::Add;  // or Max or Min
  NodeId check;
  std::optional<Resumption> resumes;

  bool operator==(const Store&) const = default;
};

struct NestLoop {
  enum class Role : std::uint8_t {
    Free,         // each iteration writes elements of its own
    Overlapping,  // iterations may add to the same element, so one thread does them in order
    Reduced,
  };
  // A variable that is a multiple of `granule`, or else the loop's extent.
  struct End {
    Var at;
    std::int64_t granule = 1;

    bool operator==(const End&) const = default;
  };

  std::int64_t extent = 1;
  Role role = Role::Free;
  std::string name;
  std::optional<Length> length;
  std::optional<End> end;  // if it may stop shorter still, at the diagonal of a mask

  bool operator==(const NestLoop&) const = default;
};

// How accurate a nest's sums of floats must be, from least to most. summation.cpp has the lengths.
enum class Summation : std::uint8_t {
  LongBlocks,  // so long that they cost no time; their total is in double precision
  Blocked,     // the same, with short blocks
  Cascaded,    // very short blocks, and short blocks of those, where later work magnifies the error
  InDouble,    // throughout, for a running sum, which cannot be blocked
};

// A perfect nest of loops around some stores. A store whose place depends on a reduced loop happens inside
// the reduction, and the others after it.
struct Nest {
  PerLoop<NestLoop> loops;
  std::vector<Expr> exprs;  // operands come before their users
  std::vector<Store> stores;
  // If valid, a truth that depends on free loops alone. Where it is false, the nest does nothing.
  ExprId condition;
  double frequency = 1;  // the share of its iterations in which the condition is expected to hold
  // If valid, another such truth. Where it is false, nothing uses the results, so the nest may run or not.
  ExprId live;
  bool running = false;  // a scan: the reduction's value so far is stored at each step
  bool is_pack = false;  // only copies an operand into the layout that the next nest wants
  double trips = 1;      // how often the program's loops run it
  Summation summation = Summation::Blocked;
  LoopId layout_lane;  // the loop that its buffers were laid out for vectors to run along, if any

  [[nodiscard]] const Expr& operator[](ExprId id) const { return exprs[id.index()]; }
  [[nodiscard]] int rank() const { return static_cast<int>(loops.size()); }
  [[nodiscard]] LoopMask loops_that_are(NestLoop::Role role) const;
  [[nodiscard]] LoopMask reduced() const { return loops_that_are(NestLoop::Role::Reduced); }
  [[nodiscard]] LoopMask all_loops() const { return loops.ids().bits; }
  [[nodiscard]] LoopMask varying() const;  // the loops that have a length
  [[nodiscard]] double volume(LoopMask over) const;
  [[nodiscard]] Extents extents() const;
  [[nodiscard]] bool reduces() const;
  // The Reduce that it stores, if it does nothing else with it and stores nothing else; or null.
  [[nodiscard]] const Expr* sole_reduction() const;
  // Whether a Reduce may fuse each multiplication with its addition.
  [[nodiscard]] bool sums_products(const Expr& reduce) const;

  // A new loop's coordinate; just 0 if it would have one iteration.
  Linear add_loop(NestLoop loop);
  ExprId add(Expr expr);
  ExprId load(ValueType type, Access access);
  ExprId map(ScalarOp op, ValueType type, std::vector<ExprId> operands, NodeId check = {});
  ExprId reduce(ScalarOp op, ExprId term, NodeId check = {});
  ExprId compare(ScalarOp op, Linear linear);
  ExprId converted(ExprId value, ValueType type);
  // Adds a truth to the condition.
  void require(ExprId truth);

  bool operator==(const Nest&) const = default;
};

// A load or a store.
struct Reference {
  const Access* access;
  bool writes = false;
  bool adds = false;
};
[[nodiscard]] std::vector<Reference> references(const Nest& nest);
[[nodiscard]] bool reads(const Nest& nest, BufferId buffer);
[[nodiscard]] bool writes(const Nest& nest, BufferId buffer);
void for_each_access(Nest& nest, const std::function<void(Access&)>& change);
void for_each_linear(Nest& nest, const std::function<void(Linear&)>& change);

// The expressions that one reads, those in its indices included.
[[nodiscard]] std::vector<ExprId> inputs_of(const Expr& expr);
[[nodiscard]] std::vector<ExprId> inputs_of(const Access& access);

// The loops that each expression depends on.
[[nodiscard]] std::vector<LoopMask> dependence(const Nest& nest);
[[nodiscard]] LoopMask dependence(const Access& access, const std::vector<LoopMask>& of_exprs);
// Whether each expression is needed inside the reduction.
[[nodiscard]] std::vector<bool> needed_inside(const Nest& nest, const std::vector<LoopMask>& of_exprs);

// Replaces each expression by the earlier one that `forward` names, if any; then shares equal expressions,
// and drops those that no store needs.
void tidy(Nest& nest, const std::function<ExprId(ExprId)>& forward = {});
// A nest with just another's `live`, if that is the same in every iteration; else an empty one.
[[nodiscard]] Nest uniform_liveness(const Nest& nest);
// Adds another nest's expressions and stores, whose loops must be numbered as this one's.
void append(Nest& nest, Nest other);
// Drops the loops of one iteration, and makes one loop of two wherever every index allows it.
void coalesce_loops(Nest& nest);
// Renumbers the loops. One that goes to no valid id is dropped, and reads as 0.
void renumber_loops(Nest& nest, const PerLoop<LoopId>& to);
// Drops all other loops. Returns the new id of each.
PerLoop<LoopId> keep_loops(Nest& nest, LoopMask kept);

}  // namespace rosetta::plan
