#pragma once

#include <optional>

#include "ir/check/primitives/application.h"

// The built-in functions: each checks its arguments' types, adds its nodes, and fills in the record's
// expression.
namespace rosetta::check {

// Checks the number of arguments, and goes to one of the functions below.
[[nodiscard]] Value apply_builtin(Application& call, const Builtin& builtin);
[[nodiscard]] Value apply_private(Application& call, Private builtin);

// element_wise.cpp

[[nodiscard]] Value apply_one(Application& call, record::Fn fn);
[[nodiscard]] Value apply_two(Application& call, Primitive primitive, bool is_outer);
[[nodiscard]] Value choose(Application& call);
[[nodiscard]] Value sigma(Application& call);

// reductions.cpp

[[nodiscard]] Value reduce(Application& call, Primitive f);
[[nodiscard]] Value scan(Application& call, Primitive f);
[[nodiscard]] Value best_coordinate(Application& call, ScalarOp best);
[[nodiscard]] Value total(Application& call);
[[nodiscard]] Value inner_product(Application& call, Primitive f, Primitive g);
// `+/[axes] left × right`, if every axis is real in both.
[[nodiscard]] std::optional<Value> sum_of_product(Application& sum);

// sorting.cpp

[[nodiscard]] Value grade(Application& call, Primitive primitive);
[[nodiscard]] Value reduce_in_groups(Application& call, Primitive f);

// matrices.cpp

[[nodiscard]] Value solve(Application& call);
[[nodiscard]] Value cholesky(Application& call);
[[nodiscard]] Value determinant(Application& call, bool is_logarithm);
[[nodiscard]] Value eigen(Application& call);

// rearranging.cpp

[[nodiscard]] Value transpose(Application& call);
[[nodiscard]] Value reverse(Application& call);
[[nodiscard]] Value rename(Application& call);

// joining.cpp

[[nodiscard]] Value join(Application& call);
[[nodiscard]] Value split(Application& call);
[[nodiscard]] Value stack(Application& call);
[[nodiscard]] Value unstack(Application& call);

// windows.cpp

[[nodiscard]] Value slide(Application& call);

// generators.cpp

[[nodiscard]] Value coordinates(Application& call);
[[nodiscard]] Value size_of(Application& call);
[[nodiscard]] Value draw(Application& call, ScalarOp distribution);
[[nodiscard]] Value shuffle(Application& call);

// custom.cpp

[[nodiscard]] Value custom(Application& call);

// derivatives.cpp

[[nodiscard]] Value differentiate(Application& call, const Differentiation& derivative);

}  // namespace rosetta::check
