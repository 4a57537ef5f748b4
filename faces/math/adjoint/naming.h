#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "faces/math/adjoint/draft.h"

namespace rosetta::math::adjoint {

// Decides which of a draft's steps are written, and what its variables are called.
class Naming {
 public:
  explicit Naming(const Draft& draft);

  // Marks what must be written for this to be computed. All of that comes before any name is asked for.
  void need(Variable* variable);
  void need(Unit* unit);
  void finish_needs();
  // Whether one of the source's variables is also kept under a name of its own.
  [[nodiscard]] bool is_copied(const Variable* variable) const { return copied_.contains(variable); }
  // Whether a statement of a used file changes, so that the files must be written out too.
  [[nodiscard]] bool inlines_files() const { return inlines_files_; }

  // Gives the variable a name that the source has too, but only for the same value.
  void call(const Variable* variable, const std::string& name);
  [[nodiscard]] std::string name(const Variable* variable);
  // (a (b c)), to take a tuple apart.
  [[nodiscard]] std::string pattern(const Tree<Variable*>& variables);
  // `stem`, numbered if need be to be new.
  [[nodiscard]] std::string fresh(std::string stem);
  // Another name for a predefined function that the source rebinds.
  [[nodiscard]] std::string alias(const std::string& predefined);
  [[nodiscard]] const std::map<std::string, std::string>& aliases() const { return aliases_; }

 private:
  void need(const Term* term);
  void need(Step& step);
  [[nodiscard]] bool needs_a_copy(const Variable* variable) const;
  [[nodiscard]] std::string stem(const Variable* variable);

  const Draft& draft_;
  const record::Record& record_;
  std::vector<Variable*> waiting_;
  std::unordered_set<const Variable*> needed_;
  std::unordered_set<const Variable*> copied_;
  std::unordered_map<const Variable*, std::string> names_;
  std::set<std::string> taken_;
  std::set<std::string> labels_;
  std::map<std::string, int> numbered_;
  std::map<std::string, std::string> aliases_;
  bool inlines_files_ = false;
};

}  // namespace rosetta::math::adjoint
