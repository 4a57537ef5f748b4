#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/check/check.h"
#include "ir/check/function.h"

namespace rosetta::check {

// The program's axes by name, with their sizes and how they are related. Sizes and labels are kept in the
// graph's AxisTable.
class Ledger {
 public:
  struct Entry {
    Span declared;        // where it got its size; failing that, its first declaration; else nowhere
    AxisId root;          // `a`, for `a`, `a′` and `a′′`, which all share one size
    AxisOrder family;     // in a root: itself, then its primed copies so far
    AxisOrder congruent;  // what stood to the right of its own `≅`; `a`, for `a′`
    AxisId follows;       // towards the leader of all the axes that are ≅ to it
    int followers = 0;
    std::vector<AxisOrder> products;
    AxisOrder sum;
    AxisOrder wholes;       // the axes in whose `≅` it stands on the right
    AxisOrder awaiting;     // in a root with no size: the roots that will get the same one
    int order = 0;          // in a root: its place among declarations, from 1
    std::string size_name;  // `Mw`, after `axis kernel-y = Mw`
    SizeId size;            // if it has one
    bool sized = false;
    bool labelled = false;
    bool unnamed = false;
    bool own = false;         // it belongs to one call of a function, and the program cannot name it
    bool from_call = false;   // a call's result brought it
    bool overridden = false;  // its size is from -D
    bool counting = false;    // its loop is open, and will give it its size
    bool ended = false;       // a loop counted its size, which no longer holds
    bool per_slice = false;   // a loop in a weave counted it, so it has only a size
  };

  // Has the running program check that one size is at most another.
  using Defer = std::function<void(SizeId lesser, SizeId greater, Diagnostic fault)>;

  Ledger(AxisTable& table, std::map<std::string, std::int64_t> overrides, Defer defer)
      : table_(&table), overrides_(std::move(overrides)), defer_(std::move(defer)) {}

  // The axis of this name. One that is new has no size.
  AxisId named(const std::string& name);
  [[nodiscard]] bool has(const std::string& name) const { return by_name_.contains(name); }
  // No valid id if nothing has named it.
  [[nodiscard]] AxisId find(const std::string& name) const;
  // A new axis with no size, apart from any other of that name.
  AxisId add_own(const std::string& name);
  // Makes an own axis the program's, whose ledger must lack its name.
  void adopt(AxisId own);
  void note_from_call(AxisId axis) { entries_.at(axis).from_call = true; }
  // Ends a call's own axes. Each one's `≅`s and windows pass to its heir, or end with it if that is no valid
  // id.
  void retire(const std::map<AxisId, AxisId>& heirs, Span span);
  // Counts the axes declared so far.
  [[nodiscard]] int declarations() const { return declarations_; }
  // Whether -D has sized a call's own axis of this name.
  [[nodiscard]] bool overrode_own(const std::string& name) const { return overridden_own_.contains(name); }
  AxisId unnamed(std::int64_t length);
  AxisId primed(AxisId axis);

  [[nodiscard]] const Entry& operator[](AxisId axis) const { return entries_.at(axis); }
  [[nodiscard]] const std::string& name(AxisId axis) const { return (*table_)[axis].name; }
  [[nodiscard]] const std::vector<Window>& windows() const { return windows_; }
  // The user's axes, in the order first met.
  [[nodiscard]] AxisOrder declared_axes(bool with_own = false) const;
  [[nodiscard]] bool is_congruent(AxisId a, AxisId b) const { return leader(a) == leader(b); }
  [[nodiscard]] std::optional<std::int64_t> label(AxisId axis, const std::string& text) const;

  // Its size, which a declared window may supply now; the greatest, if it varies.
  std::optional<std::int64_t> find_size(AxisId axis);
  // The same as a formula, or an error at `use`.
  SizeId size(AxisId axis, Span use);
  // The same for a use of its coordinates, which an axis that each slice of a weave counts does not have.
  SizeId coordinates(AxisId axis, Span use);
  // Of axes that have sizes.
  [[nodiscard]] SizeId volume(const AxisOrder& axes) const;
  // False only if it has a size, and that is found at run time.
  [[nodiscard]] bool is_fixed(AxisId axis) const;
  // Whether a loop counts its size, or one that it follows from.
  [[nodiscard]] bool is_padded(AxisId axis) const;
  // The largest number of positions that fit, which may be less than 1.
  [[nodiscard]] SizeId positions_that_fit(const Window& window) const;
  // `5`, or `at most 5`.
  [[nodiscard]] std::string describe(SizeId size) const;
  // Raises the fault if the first size must be the greater, and leaves it to run time if it may be.
  void require_at_most(SizeId lesser, SizeId greater, const std::function<Diagnostic()>& fault) const;

  // A new axis with no size in place of this one, for a loop to count.
  AxisId renew(AxisId axis);
  void note_counting(AxisId axis, bool is_open) { entries_.at(axis).counting = is_open; }
  void note_per_slice(AxisId axis) { entries_.at(axis).per_slice = true; }
  // Ends each axis whose size follows from this counted one, and frees its name.
  void end(SizeId count);
  // Ends an axis and frees its name, so that a session can give that another size. Of each `≅` that it is in,
  // the axis that was declared last ends too, as do the positions of its windows. Gives them all.
  AxisOrder give_up(AxisId axis);
  [[nodiscard]] bool has_ended_axes() const { return has_ended_axes_; }

  // Notes a declaration that gives no size.
  void mention(AxisId axis, Span span);
  // Notes that its size was written as the name of a value.
  void name_size(AxisId axis, const std::string& name) { entries_.at(axis).size_name = name; }
  // Fails if it has another size already.
  void set_size(AxisId axis, SizeId size, Span span);
  void set_size(AxisId axis, std::int64_t size, Span span) {
    set_size(axis, table_->sizes.constant(size), span);
  }
  void set_labels(AxisId axis, const std::vector<std::string>& labels, Span span);
  // whole ≅ parts. Each solves for an axis that has no size; an alias may wait for one.
  void add_alias(AxisId whole, AxisId other, Span span);
  void add_product(AxisId whole, const AxisOrder& factors, Span span);
  void add_sum(AxisId whole, const AxisOrder& parts, Span span);
  void add_window(const Window& window, Span span);

  // After a failed statement that may have been meant to size an axis, say nothing about its lack of one.
  void excuse(const std::string& name) { excused_.insert(name); }
  // Likewise after a failed `use`, for every axis.
  void excuse_all() { all_excused_ = doubted_ = true; }
  // After a failed `axis` or `window` statement, say nothing about relations that the ledger lacks.
  void doubt_relations() { doubted_ = true; }
  [[nodiscard]] bool is_doubted() const { return doubted_; }
  [[nodiscard]] bool is_excused(AxisId axis) const;

  // Goes back to an earlier copy of itself.
  void restore(const Ledger& earlier);

  // `G × R`
  [[nodiscard]] std::string joined(const AxisOrder& axes, const std::string& separator) const;
  // `row → 2y + k − 1`
  [[nodiscard]] std::string describe(const Window& window) const;
  [[nodiscard]] Listing listed(AxisId axis) const;
  [[nodiscard]] std::vector<Listing> listing() const;
  // "; did you mean `time`?", for an axis that was never declared; else nothing.
  [[nodiscard]] std::string suggestion(AxisId axis) const;
  // Once errors go unshown, the search for a suggestion is wasted.
  void stop_suggesting() { suggests_ = false; }

 private:
  AxisId add(const std::string& name, AxisId copy_of);
  [[nodiscard]] AxisId leader(AxisId axis) const;
  // Raises that error if the axis's loop is still counting.
  void refuse_if_counting(AxisId axis, const char* error, Span use) const;
  void apply_override(AxisId axis);
  void note_declared(AxisId axis, Span span);
  void link(AxisId a, AxisId b);
  void unite(AxisId a, AxisId b);
  // The axis, and all that are ≅ to it and share its lack of a size.
  [[nodiscard]] AxisOrder sized_together(AxisId axis) const;
  // Its size, or the one that a declared window would give it.
  [[nodiscard]] SizeId implied_size(AxisId axis) const;
  // The one axis of a ≅ that has no size, if any.
  AxisId unknown_of(AxisId whole, const AxisOrder& parts, Span span);
  [[nodiscard]] Diagnostic unequal_sides(AxisId whole, const AxisOrder& parts, const std::string& sign,
                                         AxisId unknown, Span span) const;
  void require_equal(SizeId a, SizeId b, const std::function<Diagnostic()>& fault) const;

  AxisTable* table_;
  std::map<std::string, std::int64_t> overrides_;
  Defer defer_;
  std::unordered_map<std::string, AxisId> by_name_;
  std::map<std::int64_t, AxisId> unnamed_;
  std::map<AxisId, Entry> entries_;
  std::vector<Window> windows_;
  std::set<std::string> overridden_own_;
  int declarations_ = 0;
  std::set<std::string> excused_;
  bool all_excused_ = false;
  bool doubted_ = false;
  bool suggests_ = true;
  bool has_ended_axes_ = false;
};

}  // namespace rosetta::check
