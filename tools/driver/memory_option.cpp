#include "tools/driver/memory_option.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

namespace rosetta::driver {

std::optional<std::int64_t> read_bytes(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  std::string unit(text);
  for (char& letter : unit) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));

  const std::size_t prefix = unit.empty() ? std::string::npos : std::string_view("KMGT").find(unit[0]);
  if (prefix != std::string::npos) {
    number = std::ldexp(number, 10 * (static_cast<int>(prefix) + 1));
    unit.erase(0, unit.substr(1) == "IB" ? 2 : 1);
  }
  const bool is_size = (unit.empty() || unit == "B") && number >= 1 && number < 0x1p63;
  return is_size ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

}  // namespace rosetta::driver
