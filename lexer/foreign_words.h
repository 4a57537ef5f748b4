#pragma once

#include <string_view>

namespace rosetta {

// What M has for a word of PyTorch, NumPy or Python, as a clause for a message: for `exp`, "the exponential
// is `*X`". Empty if the word is none of these.
[[nodiscard]] std::string_view counterpart(std::string_view word);

}  // namespace rosetta
