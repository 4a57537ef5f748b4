#include "parser/walk.h"

namespace rosetta::syntax {
namespace {

// One call operator per part of the tree.
class Walker {
 public:
  explicit Walker(const VisitPhrase& visit) : visit_(visit) {}

  void operator()(const Phrase& phrase) const {
    visit_(phrase);
    for (const Item& item : phrase.items) {
      std::visit(*this, item.atom);
      for (const Suffix& suffix : item.suffixes) (*this)(suffix.brackets.entries);
    }
  }
  void operator()(const Group& group) const { (*this)(group.phrase); }
  void operator()(const Tuple& tuple) const { (*this)(tuple.parts); }
  void operator()(const Brackets& brackets) const { (*this)(brackets.entries); }
  void operator()(const Entry& entry) const { each(entry.value, entry.window); }
  void operator()(const Window& window) const { (*this)(window.offset); }

  void operator()(const Axes& axes) const { (*this)(axes.clauses); }
  void operator()(const AxisClause& clause) const { (*this)(clause.size); }
  void operator()(const Windows& windows) const { (*this)(windows.windows); }
  void operator()(const Declaration& declaration) const { each(declaration.axes, declaration.value); }
  void operator()(const Assignment& assignment) const { (*this)(assignment.value); }
  void operator()(const Update& update) const { each(update.indices, update.value); }
  void operator()(const Loop& loop) const { (*this)(loop.size); }
  void operator()(const Assertion& assertion) const { (*this)(assertion.condition); }
  void operator()(const Expression& expression) const { (*this)(expression.value); }
  void operator()(const Seed& seed) const { (*this)(seed.value); }

  template <typename Part>
  void operator()(const std::optional<Part>& part) const {
    if (part) (*this)(*part);
  }
  template <typename Part>
  void operator()(const std::vector<Part>& parts) const {
    for (const Part& part : parts) (*this)(part);
  }
  void operator()(const auto& /*holds no phrase*/) const {}

 private:
  void each(const auto&... parts) const { ((*this)(parts), ...); }

  const VisitPhrase& visit_;
};

}  // namespace

void for_each_phrase(const Phrase& phrase, const VisitPhrase& visit) { Walker{visit}(phrase); }

void for_each_phrase(const Statement& statement, const VisitPhrase& visit) {
  std::visit(Walker(visit), statement.form);
}

}  // namespace rosetta::syntax
