#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace rosetta::repl {

// libedit counts one character per place on the screen, so it loses the accent of M̂ on a redraw; and its
// search tells keys apart by their low byte, so it takes ∇ for Ctrl-G. It is therefore shown a stand-in for
// each letter and its accents: a private-use character whose low byte is an ASCII letter.
class Cells {
 public:
  [[nodiscard]] std::wstring from_text(std::string_view text);
  [[nodiscard]] std::string to_text(std::wstring_view cells) const;

 private:
  wchar_t stand_in(const std::string& cluster);

  std::unordered_map<std::string, wchar_t> stand_ins_;
  std::unordered_map<wchar_t, std::string> clusters_;
};

// Whether it shares the place of the character before it.
[[nodiscard]] bool is_accent(char32_t character);

}  // namespace rosetta::repl
