#include "tools/mrepl/terminal/keyboard.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <string_view>

#include "base/unicode.h"
#include "tools/mrepl/terminal/signals.h"

namespace rosetta::repl {
namespace {

constexpr std::string_view kPasteStart = "\x1b[200~";
constexpr std::string_view kPasteEnd = "\x1b[201~";

}  // namespace

Key Keyboard::read() {
  while (true) {
    const std::string_view rest = std::string_view(waiting_).substr(taken_);
    if (needs_more()) {
      if (!wait_for_input()) return {.kind = Key::Kind::Signal};
      std::array<char, 4096> chunk{};
      const ssize_t count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
      if (count <= 0) return {.kind = Key::Kind::End};
      waiting_.erase(0, taken_).append(chunk.data(), count);
      taken_ = 0;
    } else if (rest.starts_with(kPasteStart) || rest.starts_with(kPasteEnd)) {
      in_paste_ = rest.starts_with(kPasteStart);
      taken_ += kPasteStart.size();
    } else {
      return {.character = unicode::next(waiting_, taken_), .pasted = in_paste_};
    }
  }
}

bool Keyboard::needs_more() const {
  const std::string_view rest = std::string_view(waiting_).substr(taken_);
  if (rest.empty()) return true;
  // A paste is read whole, or the terminal would echo the rest of it while its first statement runs.
  if (rest.starts_with(kPasteStart)) return rest.find(kPasteEnd) == std::string_view::npos;
  if (rest.size() > 1 && kPasteStart.starts_with(rest)) return true;
  const int length_of_character = std::countl_one(static_cast<unsigned char>(rest.front()));
  return std::ssize(rest) < length_of_character;
}

char32_t Keyboard::peek() const {
  std::size_t at = taken_;
  return needs_more() ? 0 : unicode::next(waiting_, at);
}

bool Keyboard::is_mid_paste() const {
  return in_paste_ && !std::string_view(waiting_).substr(taken_).starts_with(kPasteEnd);
}

void Keyboard::discard() { *this = {}; }

}  // namespace rosetta::repl
