#pragma once

#include <cstddef>
#include <cstdio>
#include <span>
#include <string>

#include "base/error.h"
#include "base/source.h"

namespace rosetta {

inline constexpr std::size_t kMaxErrorsShown = 20;

// Whether `stream` is a terminal that shows colour, and NO_COLOR does not forbid it.
[[nodiscard]] bool wants_colour(std::FILE* stream);

// The lines that a user sees, each with its line end:
//
//   lstm.m:14:13: error[axis-mismatch]: `+` has axis R on the left and D on the right
//    14 │ h ← tanh (z + U +.× x)
//       │           ┬   ───┬───
//       │        [B, R]  [B, D]
//    R and D both have 768 entries, but size is not identity.
//
// The labels are underlined, or the diagnostic's own span if it has none.
[[nodiscard]] std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour = false);

// Up to kMaxErrorsShown errors and as many warnings, in order, then a count of the rest.
[[nodiscard]] std::string render(std::span<const Diagnostic> diagnostics, const Sources& sources,
                                 bool colour = false);

}  // namespace rosetta
