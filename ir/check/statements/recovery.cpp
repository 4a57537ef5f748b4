#include "ir/check/expressions/expressions.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

// One call operator per kind of statement that can define something.
class Recoverer {
 public:
  Recoverer(Context& cx, Scope& scope) : cx_(cx), scope_(scope) {}

  void operator()(const syntax::Axes& axes) const {
    for (const syntax::AxisClause& clause : axes.clauses) {
      cx_.ledger.excuse(clause.axis.text);
      if (clause.size) {
        excuse(*clause.size);
        continue;
      }
      cx_.ledger.doubt_relations();
      for (const syntax::Name& name : clause.names) {
        cx_.ledger.excuse(name.text);
        if (clause.kind == syntax::AxisClause::Kind::Labels) cx_.recovery.unknown_names.insert(name.text);
      }
    }
  }

  void operator()(const syntax::Windows& windows) const {
    cx_.ledger.doubt_relations();
    for (const syntax::Window& window : windows.windows) cx_.ledger.excuse(window.position.text);
  }

  void operator()(const syntax::Declaration& declaration) const {
    fail(declaration.name);
    if (declaration.axes) excuse(*declaration.axes);
    if (declaration.value) excuse(*declaration.value);
  }

  void operator()(const syntax::Assignment& assignment) const {
    fail(assignment.target);
    excuse(assignment.value);
  }

  void operator()(const syntax::Update& update) const {
    fail(update.target.name);
    excuse(update.value);
  }

  void operator()(const syntax::Definition& definition) const { fail(definition.name); }

  void operator()(const syntax::Loop& loop) const {
    cx_.ledger.excuse(loop.axis.text);
    for (const syntax::Statement& statement : loop.body.statements) std::visit(*this, statement.form);
  }

  void operator()(const syntax::Conditional& conditional) const {
    for (const syntax::Block* block : {&conditional.then, &conditional.otherwise}) {
      for (const syntax::Statement& statement : block->statements) std::visit(*this, statement.form);
    }
  }

  void operator()(const syntax::Expression& expression) const { excuse(expression.value); }

  void operator()(const syntax::Use&) const {
    cx_.recovery.any_name_may_exist = true;
    cx_.ledger.excuse_all();
  }

  void operator()(const syntax::Broken& broken) const {
    cx_.ledger.doubt_relations();
    for (const syntax::Name& name : broken.names) {
      fail(name);
      cx_.ledger.excuse(name.text);
    }
  }

  void operator()(const auto&) const {}

 private:
  void fail(const syntax::Name& name) const {
    Binding& binding = scope_.bindings[name.text];
    if (!binding.coordinate_of.valid()) binding = {.span = name.span, .serial = cx_.new_serial()};
  }

  void fail(const syntax::Pattern& pattern) const {
    if (!pattern.is_tuple()) fail(pattern.place.name);
    for (const syntax::Pattern& part : pattern.parts) fail(part);
  }

  void excuse(const syntax::Brackets& brackets) const {
    for (const syntax::Entry& entry : brackets.entries) {
      cx_.ledger.excuse(entry.window ? entry.window->position.text : entry.axis.text);
    }
  }

  void excuse(const syntax::Phrase& phrase) const {
    for_each_item(phrase, [&](const syntax::Item& item) {
      for (const syntax::Suffix& suffix : item.suffixes) excuse(suffix.brackets);
    });
  }

  Context& cx_;
  Scope& scope_;
};

}  // namespace

void recover(Context& cx, Scope& scope, const syntax::Statement& failed) {
  std::visit(Recoverer(cx, scope), failed.form);
}

}  // namespace rosetta::check
