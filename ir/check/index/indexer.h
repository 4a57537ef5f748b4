#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/check/index/mentions.h"

namespace rosetta::check {

// Notes what the checker finds each name to be, in every call.
class Indexer {
 public:
  explicit Indexer(const Context& cx) : cx_(cx) {}

  // Read or assigned. A failed Value has no type to show.
  void value(const Scope& owner, const syntax::Name& name, const Value& value);
  // Several, if the name is an axis parameter that holds a list.
  void axes(const syntax::Name& name, const AxisOrder& axes);
  // Takes back the axes that were found in a span before the call claimed one, and are to be found again.
  void forget_axes(Span span, std::size_t axes_claimed);
  void label(const syntax::Name& name, AxisId axis);
  // A call's own axis has become the caller's of the same name.
  void inherit(AxisId own, AxisId heir) { heirs_.emplace_back(own, heir); }

  // Once the program is checked, since closing a loop can change a type.
  void finish(Index& index) const;

 private:
  // Of one place in the text.
  struct Findings {
    std::size_t order = 0;  // among all places, as first checked
    std::set<Referent> owners;
    std::vector<Value> values;
    std::map<AxisOrder, std::size_t> axes;  // each with Context::axes_claimed as it was first found
    AxisId labelled;
  };

  Findings* findings_at(Span span);
  [[nodiscard]] Referent referent_of(AxisId axis) const;
  [[nodiscard]] std::vector<Referent> referents_of(const Mention& mention, const Findings* found) const;
  void describe(const Findings& found, const Referent& referent, Occurrence& occurrence) const;
  [[nodiscard]] bool declares_axis(const Findings& found, Span span) const;

  const Context& cx_;
  std::map<Span, Findings> findings_;
  std::vector<std::pair<AxisId, AxisId>> heirs_;
};

}  // namespace rosetta::check
