#include "faces/markup.h"

#include "base/unicode.h"

namespace rosetta {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char32_t character : unicode::decode(text)) {
    const bool is_control = character < U' ' && character != U'\t' && character != U'\n';
    switch (character) {
      case U'&': escaped += "&amp;"; break;
      case U'<': escaped += "&lt;"; break;
      case U'>': escaped += "&gt;"; break;
      case U'"': escaped += "&quot;"; break;
      // XML has no way to write these, or control characters.
      case 0xFFFE:
      case 0xFFFF: escaped += ' '; break;
      default: escaped += unicode::encode(is_control ? U' ' : character);
    }
  }
  return escaped;
}

}  // namespace rosetta
