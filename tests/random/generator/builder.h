#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "generator/dice.h"
#include "generator/sketch.h"

namespace rosetta::generator {

struct Axis {
  std::string name;
  std::int64_t size = 1;  // the greatest, if it varies
  std::int64_t least = size;
  bool varies = false;   // its size is not known at compile time
  bool counted = false;  // it follows from a loop's count, so no input has it
  int depth = 0;         // of the block that it ends with
  bool operator==(const Axis& other) const { return name == other.name; }
};

// In no particular order. Virtual axes are not followed: values with different axes meet through `∘.`.
using Axes = std::vector<Axis>;

[[nodiscard]] bool has(const Axes& axes, const Axis& axis);
[[nodiscard]] Axes operator|(Axes left, const Axes& right);
[[nodiscard]] Axes operator-(Axes left, const Axes& right);
[[nodiscard]] Axes operator&(const Axes& left, const Axes& right);
[[nodiscard]] bool same(const Axes& left, const Axes& right);
[[nodiscard]] bool varies(const Axes& axes);
[[nodiscard]] std::int64_t volume(const Axes& axes);
[[nodiscard]] std::string list(const Axes& axes);  // "a,b"

struct Value {
  std::string name;
  Axes axes;
  bool whole = false;
};

// whole ≅ first × second, or whole ≅ first + second
struct Composite {
  Axis whole;
  Axis first;
  Axis second;
};

// A piece of a program, and what stands for it in the plain form if that differs: see sketch.h.
struct Wording {
  std::string text;
  std::optional<std::string> plain;
};

// Each program has only some of these, so that it has enough of each for them to meet.
struct Features {
  bool control = false;  // `until`, `if`, `assert` and collecting along two loops
  bool sizes = false;    // axes whose sizes the caller chooses
  bool narrow = false;   // loaded data
  bool state = false;
  bool caches = false;  // masks that end at run time, and updates with array indices
};

// What the statements being written may do.
struct Context {
  std::int64_t room = 0;  // elements for one array, which loops and weaves share among their iterations
  int depth = 0;          // of blocks
  int nesting = 0;        // of blocks and derivatives
  bool in_function = false;
  bool in_weave = false;
  bool repeatable = false;  // it draws nothing, and detaches nothing
  Axes loops;
  std::string guard;  // the plain form runs every block, but a statement counts only where this is true
};

// A program being written, and what its next statement can use.
class Builder {
 public:
  static constexpr std::int64_t kWorkPerElement = 32;  // how far a contraction's terms may exceed the room

  explicit Builder(std::uint64_t seed) : dice(seed) {}

  Dice dice;
  Sketch sketch;
  Features features;
  Context context;
  std::vector<Value> visible;
  std::vector<Value> states;
  std::vector<Composite> products;
  std::vector<Composite> sums;
  std::vector<std::string> twins;
  bool detaches = false;

  [[nodiscard]] bool fits(const Axes& axes, std::int64_t slack = 1) const;
  // How large an axis can be beside these.
  [[nodiscard]] std::int64_t room_beside(const Axes& axes) const;

  // A size up to `most` and 130, often next to a multiple of the vector width.
  std::int64_t size(std::int64_t most);
  Axis new_axis(std::int64_t size);
  // One that may instead vary up to that size.
  Axis free_axis(std::int64_t size, std::int64_t least = 1);
  // One whose size follows from the parts'. The statement that declares it has {0} for its name.
  Axis related_axis(const Axes& parts, std::int64_t size, std::int64_t least, const std::string& statement);
  // A varying whole and a fixed part, from which the other part is solved, with at most that size.
  Composite solved(bool is_product, const Axis& part, std::int64_t rest);
  [[nodiscard]] bool may_bound() const;
  Axis twin_of(const Axis& axis);
  Composite product_of(const Axis& major, const Axis& minor);
  Composite sum_of(const Axis& first, const Axis& second);
  // Lets later statements use an axis.
  Axis offer(const Axis& axis) { return axes_.emplace_back(axis); }
  // Those that outlast the present block.
  [[nodiscard]] Axes lasting(Axes axes) const;
  void end_axes();
  // A new axis or an old one, of at most that size, and none of those to avoid.
  Axis any_axis(std::int64_t most, const Axes& avoid);
  Axes any_shape();

  std::string new_name(const char* prefix);
  // New data. Its name may be an indexed one.
  Value input(const Axes& axes, bool whole = false);
  Value loaded(const Axes& order, const std::string& type);
  // Most often the newest, so that statements form chains.
  Value pick(bool whole = false);
  Value pick_any() { return pick(dice.percent(15)); }
  // Another value with exactly these axes.
  Value partner(const Axes& axes, bool whole = false);

  // Writes a statement. It reads the values that it mentions.
  void write(std::string text, const Value& assigns = {});
  void write_both(const Wording& statement);
  Value define(const Axes& axes, const std::string& expression, bool whole = false);
  // It declares the value's storage order, in which the two forms might differ.
  Value define_both(const Axes& axes, const Wording& expression, bool whole = false);
  // To a name from outside the block, or to a slice of one.
  void assign(const std::string& target, const std::string& expression);
  void add_guard(const std::string& condition);
  // Makes visible a name that a statement has just assigned.
  Value introduce(Value value);
  // The visible values from that position on that nothing has read.
  [[nodiscard]] std::vector<Value> unread(std::size_t first) const;

  // A real expression with exactly these axes that reads all the values.
  std::string blend(const std::vector<Value>& values, const Axes& axes);

 private:
  Axis bounded_axis(std::int64_t size, std::int64_t least, std::int64_t step);
  Value along_counted(const Axes& axes, const Axis& counted, bool whole);

  Axes axes_;
  std::vector<Value> inputs_;
  std::set<std::string> read_;
  int names_ = 0;
  int bounded_ = 0;
};

// One of the patterns, with the arguments in place of {0}, {1} and so on.
template <typename... Arguments>
std::string fill(Dice& dice, std::initializer_list<const char*> patterns, const Arguments&... arguments) {
  return fmt::format(fmt::runtime(dice.one_of(patterns)), arguments...);
}

}  // namespace rosetta::generator
