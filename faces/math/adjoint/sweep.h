#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "faces/math/adjoint/algebra.h"

namespace rosetta::math::adjoint {

// Whether this function of the prelude has a rule of its own. The others are inlined.
[[nodiscard]] bool has_rule(std::string_view function);

// The variables that depend on these, and these too.
[[nodiscard]] std::unordered_set<const Variable*> downstream(const std::vector<Variable*>& variables);

// One pass of backpropagation, whose steps are added to the draft. sweep.cpp goes back through the steps,
// loop_rules.cpp through a loop, and the other files of rules down through a step's terms.
class Sweep {
 public:
  struct Seed {
    Variable* result;
    Term* adjoint;
  };

  Sweep(Draft& draft, std::vector<Variable*> targets, const std::vector<Seed>& seeds);

  [[nodiscard]] Variable* adjoint(Variable* target);
  // Whether no derivative reaches it, though data may flow.
  [[nodiscard]] bool is_idle(const Variable* target) const;
  // Every adjoint that was found on the way, by its variable.
  [[nodiscard]] const auto& adjoints() const { return settled_; }

 private:
  // A contribution to an adjoint, or to one slice of it.
  struct Piece {
    Product value;
    AxisOrder axes;
    std::vector<Term*> indices;
  };
  struct BySerial {
    bool operator()(const Variable* a, const Variable* b) const { return a->serial < b->serial; }
  };
  // The top level of the sweep, or a loop that it is going back through.
  struct Frame {
    Block* forward = nullptr;
    Variable* countdown = nullptr;
    std::map<Variable*, std::vector<Piece>, BySerial> pending;
    std::map<Variable*, Variable*, BySerial> accumulators;  // for variables from outside the loop
  };

  bool sweep(Block& block);
  void assignment(Step& step);
  void loop(Block& forward);
  void aim_at_last_assignments(const std::vector<Variable*>& results);
  std::vector<Carry> start_keeping(const Block& forward);
  Variable* counting_down(AxisId axis);
  Variable* version(Variable* primal, Variable* storage, Variable::Role role);

  std::vector<Piece>& pending(Variable* variable);
  std::vector<Piece> take(Variable* variable);
  [[nodiscard]] bool has_pending(Variable* variable) const {
    return frames_.back().pending.contains(variable);
  }
  static Hazard hidden_by_all(const std::vector<Piece>& pieces);
  Variable* settled(Variable* variable);
  Variable* total(Variable* target, const std::vector<Piece>& pieces);
  Term* stacked(const Type& type, const std::vector<Piece>& slices);

  [[nodiscard]] bool is_target(const Variable* variable) const;
  bool is_active(const Term* term);
  Variable* hoist(Term* term, Variable* owner = nullptr);
  Term* read(Variable* variable);
  Term* value(Term* term);

  void back(Term* term, const Product& adjoint, const AxisSet& axes);
  void rule(Term* term, const Product& adjoint, Variable* result);
  bool textbook(Term* term, const Product& adjoint, Variable* result);
  void elementwise(Term* term, const Product& adjoint, Variable* result);
  void two_arguments(Term* term, const Product& adjoint, Variable* result);
  void prelude(Term* term, const Product& adjoint, Variable* result);
  void scatter(Term* term, const Product& adjoint, const AxisOrder& sources,
               const std::vector<Term*>& places);
  void window(Term* term, const Product& adjoint);
  void product(Term* term, const Product& adjoint);
  void running_best(Term* term, const Product& adjoint);
  void flatten(Term* term, const Product& adjoint);
  void choice(Term* term, const Product& adjoint);
  void power(Term* term, const Product& adjoint, Variable* result);
  Product chain(const Product& adjoint, const Product& local, Hazard least = Hazard::Written);
  Product chain(const Product& adjoint, Term* local) { return chain(adjoint, Product().times(local)); }
  Product only_where(const Product& adjoint, Term* mask);
  Term* or_nan(Term* wins, Term* x);
  Product unless_zero(const Product& product, Term* x);
  bool product_may_be(Product product, Outcomes some, Hazard hazard);
  Term* result_of(Term* term, Variable* result);
  Term* in_full(const Term* term, const Product& adjoint);

  Draft& draft_;
  Algebra make_;
  std::vector<Variable*> targets_;
  std::unordered_set<const Variable*> active_;
  std::unordered_map<const Term*, bool> active_terms_;
  std::unordered_map<const Variable*, Variable*> storages_;
  std::unordered_map<const Variable*, Variable*> settled_;
  // The targets that a loop left, and that it read after assigning them; and their adjoints, once known.
  std::unordered_map<const Variable*, Variable*> kept_;
  std::deque<Frame> frames_;
  Block* block_ = nullptr;  // of the step in hand
  Place place_;
};

// Whether a term is so small, and so cheap, that an adjoint may repeat it rather than name it.
[[nodiscard]] bool is_light(const Term& term);

}  // namespace rosetta::math::adjoint
