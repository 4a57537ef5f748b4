#pragma once

#include <span>

#include "generator/builder.h"

namespace rosetta::generator {

// One way to go on with a program. It writes nothing if the values that it picked do not suit it.
struct Move {
  int weight;
  void (*write)(Builder&);
  bool Features::* needs = nullptr;
};

[[nodiscard]] std::span<const Move> arithmetic_moves();
[[nodiscard]] std::span<const Move> rearranging_moves();
[[nodiscard]] std::span<const Move> region_moves();
[[nodiscard]] std::span<const Move> loop_moves();
[[nodiscard]] std::span<const Move> control_moves();
[[nodiscard]] std::span<const Move> routine_moves();
[[nodiscard]] std::span<const Move> layer_moves();

// Along an axis.
void loop(Builder& builder);

// Makes that many moves.
void grow(Builder& builder, std::int64_t moves);

// A scalar index: a number, the coordinate of a loop, or one that is known only at run time.
[[nodiscard]] std::string scalar_index(Builder& builder, const Axis& axis);

// Gives a state its next value.
void write_change(Builder& builder, const Value& state, const std::vector<Value>& read);

// Declares the position axis of a window, and returns it with the text that goes in ⧉'s brackets.
struct Window {
  Axis position;
  std::string text;
};
struct WindowShape {
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding = 0;
};
[[nodiscard]] Window declare_window(Builder& builder, const Axis& source, const Axis& kernel,
                                    const WindowShape& shape);

}  // namespace rosetta::generator
