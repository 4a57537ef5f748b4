#include "generator/shrink.h"

#include <algorithm>
#include <utility>

namespace rosetta::generator {
namespace {

class Shrinker {
 public:
  Shrinker(Sketch sketch, const std::function<bool(const Sketch&)>& still_fails)
      : best_(std::move(sketch)), still_fails_(still_fails) {}

  Sketch run() {
    for (std::string before; before != best_.text(Sketch::Inputs::Declared);) {
      before = best_.text(Sketch::Inputs::Declared);
      find_first_wrong_value();
      remove_each(&Sketch::outputs);
      for (std::size_t line = best_.lines.size(); line-- > 0;) simplify_statement(line);
      remove_each(&Sketch::inputs);
      for (std::size_t input = 0; input < best_.inputs.size(); ++input) make_argument(input);
      remove_each(&Sketch::axes);
      for (std::size_t axis = 0; axis < best_.axes.size(); ++axis) shorten(axis);
    }
    return best_;
  }

 private:
  bool attempt(const std::function<void(Sketch&)>& change) {
    Sketch candidate = best_;
    change(candidate);
    if (candidate.outputs.empty() || !still_fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  void find_first_wrong_value() {
    for (const Sketch::Line& line : std::vector(best_.lines)) {
      const std::vector<std::string> alone = {line.assigns.name};
      if (best_.outputs == alone) return;
      if (!alone[0].empty() && attempt([&](Sketch& sketch) { sketch.outputs = alone; })) return;
    }
  }

  template <typename Item>
  void remove_each(std::vector<Item> Sketch::* items) {
    for (auto at = std::ssize(best_.*items); at-- > 0;) {
      attempt([&](Sketch& sketch) { (sketch.*items).erase((sketch.*items).begin() + at); });
    }
  }

  // Only lines from `first` on are changed.
  void simplify_statement(std::size_t first) {
    const Sketch::Line line = best_.lines[first];
    if (line.text.starts_with("}")) return;
    const auto remove = [&](Sketch& sketch) {
      const auto begin = sketch.lines.begin() + static_cast<std::ptrdiff_t>(first);
      const auto closes = [&](const Sketch::Line& other) {
        return other.depth == line.depth && !other.text.ends_with("{");
      };
      const auto last =
          line.text.ends_with("{") ? std::find_if(begin + 1, sketch.lines.end(), closes) : begin;
      sketch.lines.erase(begin, last + 1);
    };
    if (attempt(remove)) return;
    const auto make_input = [&](Sketch& sketch) {
      remove(sketch);
      sketch.inputs.push_back(line.assigns);
    };
    if (!line.assigns.name.empty() && attempt(make_input)) return;
    for (const std::string& text : line.simpler) {
      if (text != line.text &&
          attempt([&](Sketch& sketch) { sketch.lines[first] = {text, line.depth, line.assigns}; })) {
        return;
      }
    }
  }

  void make_argument(std::size_t at) {
    const Sketch::Declaration input = best_.inputs[at];
    if (input.stored.empty()) return;
    attempt([&](Sketch& sketch) { sketch.inputs[at] = {input.name, input.axes, input.whole}; });
  }

  void shorten(std::size_t axis) {
    if (best_.axes[axis].least > 0) attempt([&](Sketch& sketch) { sketch.axes[axis].least = 0; });
    const std::int64_t size = best_.axes[axis].size;
    if (!best_.axes[axis].declaration.empty()) return;
    for (const std::int64_t shorter : {std::int64_t{1}, std::int64_t{2}, size / 2, size - size / 4}) {
      if (shorter < std::max<std::int64_t>(1, best_.axes[axis].least) || shorter >= size) continue;
      if (attempt([&](Sketch& sketch) { sketch.axes[axis].size = shorter; })) return;
    }
  }

  Sketch best_;
  const std::function<bool(const Sketch&)>& still_fails_;
};

}  // namespace

Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& still_fails) {
  return Shrinker(std::move(sketch), still_fails).run();
}

}  // namespace rosetta::generator
