#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "faces/math/adjoint/m_text.h"

namespace rosetta::math::adjoint {

// The source with the draft's steps among its statements, as far as they are needed.
class Listing {
 public:
  explicit Listing(Draft& draft);

  // Marks what must be written for this to be computed. All of that comes before any name is asked for.
  void need(Variable* variable);
  void need(Unit* unit);

  // Gives the variable a name that the source has too, but only for the same value.
  void call(const Variable* variable, const std::string& name);
  [[nodiscard]] std::string name(const Variable* variable);
  // `stem`, numbered if need be to be new.
  [[nodiscard]] std::string fresh(std::string stem);
  [[nodiscard]] std::string expression(const Tree<Term*>& value) const { return text_.for_source(value); }

  [[nodiscard]] std::string write();

 private:
  void need(const Term* term);
  void need(Step& step);
  void finish_needs();

  [[nodiscard]] bool needs_a_copy(const Variable* variable) const;
  [[nodiscard]] std::string alias(const std::string& predefined);
  [[nodiscard]] std::string stem(const Variable* variable);
  [[nodiscard]] std::string pattern(const Tree<Variable*>& variables);

  void write(const Block& block, int depth);
  void write_assignment(const Step& step, int depth);
  void write_loop(const Step& step, int depth);
  void write_file_statement(const Step& step, int depth);
  void write_source(const Step& step, int depth);
  void write_copy(const Holding& holding, int depth);
  void declare_axes(const Term* term, int depth);
  void declare_axes(const AxisSet& axes, int depth);
  void copy_comments(FileId file, std::uint32_t end, int depth);
  [[nodiscard]] std::string rewritten(const Step& step, int depth);
  void line(int depth, const std::string& text);

  Draft& draft_;
  const record::Record& record_;
  MText text_;
  std::vector<Variable*> waiting_;
  std::unordered_set<const Variable*> needed_;
  std::unordered_set<const Variable*> copied_;  // the source's variables that need a name of their own
  std::unordered_map<const Variable*, std::string> names_;
  std::unordered_set<const Variable*> declared_;
  std::set<std::string> taken_;
  std::set<std::string> labels_;
  std::map<std::string, int> numbered_;
  std::map<std::string, std::string> aliases_;  // of the predefined functions that the source rebinds
  AxisSet sized_;
  bool inlines_files_ = false;
  std::map<FileId, std::uint32_t> copied_to_;
  std::string out_;
};

}  // namespace rosetta::math::adjoint
