#pragma once

#include <string>

namespace rosetta::repl {

struct Key {
  enum class Kind { Character, Signal, End };
  Kind kind = Kind::Character;
  char32_t character = 0;
  bool pasted = false;
};

// Standard input as characters, whatever the locale, with a terminal's marks around pasted text understood.
class Keyboard {
 public:
  // Blocks. After Kind::Signal, see take_signal.
  [[nodiscard]] Key read();
  // The next character, if it has arrived already; else 0.
  [[nodiscard]] char32_t peek() const;
  // Whether the next character is more of a paste that has begun.
  [[nodiscard]] bool is_mid_paste() const;
  // Forgets what was typed or pasted ahead.
  void discard();

 private:
  [[nodiscard]] bool needs_more() const;

  std::string waiting_;
  std::size_t taken_ = 0;
  bool in_paste_ = false;
};

}  // namespace rosetta::repl
