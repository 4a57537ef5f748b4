#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "faces/math/adjoint/algebra.h"

namespace rosetta::math::adjoint {

// The adjoint of a name, as one ∇ of the program gives it.
struct Derivative {
  std::string name;
  Tree<Variable*> adjoints;
  Unit* unit = nullptr;
};

// Drafts a record's statements as steps, and each ∇ as a sweep back through the steps so far.
// Its parts are in statements.cpp, loops.cpp and expressions.cpp.
class Forward {
 public:
  explicit Forward(Draft& draft);

  // What a name of the top level holds at the end. Null if it holds no array or tuple.
  [[nodiscard]] const Tree<Variable*>* held(const std::string& name) const;

  std::vector<Derivative> derivatives;
  // The adjoints of the names that a ∇ passes through, by name: for each, the last.
  std::map<std::string, Derivative> on_the_way;
  // What takes a derivative that is 0 for want of a path. Once another ∇ is written out, data may not flow
  // there.
  std::vector<Unit*> idle;

 private:
  using Terms = Tree<Term*>;
  using Variables = Tree<Variable*>;
  // A name's value or, with an axis, what it has collected in this iteration.
  using Key = std::pair<record::SymbolId, AxisId>;

  void statement(record::StatementId id);
  void file_statement(record::StatementId id);
  void add_effect(Step step);
  void assign(record::ExprId target, const Terms& value, AxisId collecting = {});
  void pass(record::ExprId parameter, const Terms& argument);
  Variables defined(const std::string& stem, const Type& type, const Terms& value);
  Variables updated(const Variables& old, const Terms& value, const AxisOrder& axes,
                    const std::vector<Term*>& indices);
  Variables& slot(record::ExprId target, std::string& access);
  void hold(const std::string& access, const Variables& variables, bool reachable = true);
  void mark_source(record::StatementId id = {});
  void loop(record::StatementId id);
  Variables carried_into(const Variables& before, bool is_a_target);
  Variables carried_back(const Variables& last, const Variables& inner);
  Variables carried_out(Block& loop, const Variables& initial, const Variables& inner, const Variables& next,
                        const Variables& last);
  Variable* collected(Block& loop, const std::string& stem, Term* value);
  Term* along_written(const Block& loop, AxisId written, Variable* collected);

  Terms evaluate(record::ExprId id);
  std::vector<Terms> evaluate_operands(const record::Expr& expr);
  Terms by_leaf(const Type& type, std::vector<Terms> operands,
                const std::function<Term*(const Type&, std::vector<Term*>)>& make);
  Term* primitive(const record::Expr& expr, const Type& type, std::vector<Term*> operands);
  Terms parts(const record::Expr& expr, const Type& type, const Terms& whole);
  Terms call(const record::Expr& expr, const std::vector<Terms>& arguments);
  Terms weave(const record::Expr& expr);
  Terms gradient(const record::Expr& expr);
  Terms jacobian(const Terms& targets, const Terms& y, const Type& type);
  Term* jacobian_rows(Variable* target, Term* y, const Type& type);
  Term* shared(Term* term);
  Terms names_of(const Variables& variables);
  Variables& lookup(record::SymbolId symbol);

  Draft& draft_;
  const record::Record& record_;
  Algebra make_;
  std::map<Key, Variables> scope_;
  std::map<AxisId, Variable*> counters_;
  std::map<record::ExprId, Terms> sliced_;  // the arguments of the open weaves
  std::vector<Holding> holdings_;
  Unit* statement_ = nullptr;  // of the source, that is being drafted
  int inlining_ = 0;           // calls, weaves and ∇s, all of whose steps are the draft's own
};

}  // namespace rosetta::math::adjoint
