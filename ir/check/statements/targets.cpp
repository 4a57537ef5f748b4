#include "ir/check/statements/targets.h"

#include <algorithm>

namespace rosetta::check {

bool has_form_of_collecting(const syntax::Update& update, const std::vector<std::string>& loops) {
  return update.target.fields.empty() &&
         std::ranges::all_of(update.indices.entries, [&](const syntax::Entry& entry) {
           return !entry.value && std::ranges::count(loops, entry.axis.text) > 0;
         });
}

void Targets::add(const syntax::Pattern& pattern) {
  if (!pattern.is_tuple()) assigned.emplace(pattern.place.name.text, pattern.span);
  for (const syntax::Pattern& part : pattern.parts) add(part);
}

void Targets::add(const syntax::Block& block, std::vector<std::string> loops) {
  for (const syntax::Statement& statement : block.statements) {
    if (const auto* assignment = std::get_if<syntax::Assignment>(&statement.form)) {
      add(assignment->target);
    } else if (const auto* declaration = std::get_if<syntax::Declaration>(&statement.form)) {
      assigned.emplace(declaration->name.text, declaration->name.span);
    } else if (const auto* definition = std::get_if<syntax::Definition>(&statement.form)) {
      assigned.emplace(definition->name.text, definition->name.span);
    } else if (const auto* update = std::get_if<syntax::Update>(&statement.form)) {
      (has_form_of_collecting(*update, loops) ? collects : assigned)
          .emplace(update->target.name.text, update->target.span);
    } else if (const auto* inner = std::get_if<syntax::Loop>(&statement.form)) {
      loops.push_back(inner->axis.text);
      add(inner->body, loops);
      loops.pop_back();
    } else if (const auto* choice = std::get_if<syntax::Conditional>(&statement.form)) {
      add(choice->then, loops);
      add(choice->otherwise, loops);
    }
  }
}

}  // namespace rosetta::check
