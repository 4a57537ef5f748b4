#include "tools/lsp/transport.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace rosetta::lsp {
namespace {

constexpr std::size_t kLongestMessage = std::size_t{1} << 28;

// The header may come after the end of a body whose length was given too short.
std::optional<std::size_t> declared_length(std::string line) {
  constexpr std::string_view kName = "content-length:";
  std::ranges::transform(line, line.begin(), [](unsigned char byte) { return std::tolower(byte); });
  const std::size_t name = line.rfind(kName);
  if (name == std::string::npos) return std::nullopt;
  const std::size_t digits = std::min(line.find_first_not_of(" \t", name + kName.size()), line.size());
  std::size_t length = 0;
  const bool is_number =
      std::from_chars(line.data() + digits, line.data() + line.size(), length).ec == std::errc();
  return is_number && length <= kLongestMessage ? std::optional(length) : std::nullopt;
}

}  // namespace

std::optional<std::string> read_message(std::istream& in) {
  std::optional<std::size_t> length;
  for (std::string line; std::getline(in, line);) {
    if (const auto declared = declared_length(line)) length = declared;
    if (!length || !(line.empty() || line == "\r")) continue;
    std::string body(*length, '\0');
    if (!in.read(body.data(), static_cast<std::streamsize>(body.size()))) break;
    return body;
  }
  return std::nullopt;
}

void write_message(std::ostream& out, std::string_view body) {
  out << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

}  // namespace rosetta::lsp
