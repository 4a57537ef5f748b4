#include "tools/mc/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <sstream>
#include <system_error>

#include "base/unicode.h"
#include "codegen/target.h"
#include "lexer/lexer.h"

namespace rosetta::mc {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

template <typename Number>
std::optional<Array> read_number(const std::string& text, DType dtype) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error != std::errc()) throw UsageError(fmt::format("--in: {} does not fit in 64 bits", text));
  Array array(dtype, {});
  array.elements<Number>()[0] = number;
  return array;
}

std::string ending_of(const std::string& path) {
  return unicode::fold_case(std::filesystem::path(path).extension().string());
}

// A picture's name promises its format.
void check_picture_format(const Options& options) {
  constexpr std::array kPictures = {".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".eps", ".ps", ".svg"};
  const std::string ending = ending_of(options.destination);
  const bool draws = options.emit == "svg" || options.emit == "ncd";
  if (std::ranges::count(kPictures, ending) == 0 || (draws && (ending == ".svg" || ending == ".pdf"))) return;
  throw UsageError(fmt::format("-o {}: --emit={} writes {}, not {}; convert its output with another program",
                               options.destination, options.emit, draws ? "SVG or PDF" : "text", ending));
}

void check_destination(const Options& options) {
  if (options.destination.empty()) return;
  if (!options.emit.empty()) check_picture_format(options);
  if (options.emit.empty() && !options.destination.ends_with(".so")) {
    throw UsageError(
        fmt::format("-o {} should end in .so, for a library, or come with --emit", options.destination));
  }
  for (const std::string& file : options.files) {
    std::error_code absent;
    if (std::filesystem::equivalent(file, options.destination, absent)) {
      throw UsageError(fmt::format("-o {} would overwrite the program", options.destination));
    }
  }
}

}  // namespace

std::string standard_name(const std::string& word) {
  std::string name;
  for (std::size_t begin = 0; begin < word.size();) {
    const std::size_t end = std::min(word.find_first_of(".-", begin), word.size());
    const std::string part = word.substr(begin, end - begin);
    name += read_name(part).value_or(part) + word.substr(end, 1);
    begin = end + 1;
  }
  return name;
}

std::map<std::string, std::string> read_bindings(std::string_view flag,
                                                 const std::vector<std::string>& words) {
  std::map<std::string, std::string> bindings;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos || (equals + 1 == word.size() && flag != "-D")) {
      throw UsageError(fmt::format("{} takes NAME=VALUE, not `{}`", flag, word));
    }
    const std::string name = standard_name(word.substr(0, equals));
    if (!bindings.emplace(name, word.substr(equals + 1)).second) {
      throw UsageError(fmt::format("{} names {} twice", flag, name));
    }
  }
  return bindings;
}

InputData read_input(const std::string& text) {
  std::string plain = replaced(replaced(replaced(text, "¯", "-"), "−", "-"), "∞", "inf");
  if (plain.starts_with('_')) plain[0] = '-';
  if (const auto whole = read_number<std::int64_t>(plain, DType::I64)) return *whole;
  if (const auto real = read_number<double>(plain, DType::F64)) return *real;
  return std::filesystem::path(text);
}

std::vector<std::int64_t> read_shape(const std::string& text) {
  std::vector<std::int64_t> shape;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ',');) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), shape.emplace_back());
    if (error != std::errc() || end != word.data() + word.size() || shape.back() < 1) {
      throw UsageError(fmt::format("--shape takes sizes of at least 1, as in X=2,3, not `{}`", text));
    }
  }
  return shape;
}

bool names_a_pdf(const Options& options) { return ending_of(options.destination) == ".pdf"; }

void check_combination(const Options& options) {
  if (options.face.fused && options.emit != "ncd" && options.emit != "html")
    throw UsageError("--fused needs --emit=ncd or --emit=html");
  const bool takes_several = options.check || options.format || !options.fix.empty();
  const bool runs =
      options.emit == "trace" || (options.emit.empty() && options.destination.empty() && !takes_several);
  if (options.files.size() > 1 && !takes_several && options.emit != "html") {
    throw UsageError(fmt::format("give one program, not both {} and {}", options.files[0], options.files[1]));
  }
  if (!runs && !options.output_files.empty()) throw UsageError("--out needs the program to run");
  if (!options.weights_folder.empty() && (options.destination.empty() || !options.emit.empty()))
    throw UsageError("--weights-in is for a library: give it with -o NAME.so");
  if (options.start && options.vjp)
    throw UsageError("a backward pass has no state, so give --start or --vjp");
  if (options.vjp && !options.emits_stage() && (options.destination.empty() || !options.emit.empty())) {
    throw UsageError("--vjp makes a library: give it with -o NAME.so");
  }
  if (options.emit != "stablehlo") {
    if (options.start) throw UsageError("--start needs --emit=stablehlo");
    if (!options.data_file.empty()) throw UsageError("--data needs --emit=stablehlo");
    if (options.function && options.emit != "plan" && options.emit != "cost")
      throw UsageError("--function needs --emit=stablehlo, --emit=plan or --emit=cost");
    const bool uses_xla = options.running.engine == driver::Engine::Xla;
    if (!options.running.xla.sharded.empty() && !uses_xla) throw UsageError("--shard needs --engine=xla");
    if (uses_xla && options.emit.empty() && !options.destination.empty()) {
      throw UsageError("a library does not use XLA; for a file that XLA can run, give --emit=stablehlo");
    }
  }
  if (options.running.memory &&
      (options.running.engine != driver::Engine::Jit || options.emit == "stablehlo"))
    throw UsageError("--memory is for compiled code, not for XLA or the reference interpreter");
  check_destination(options);
  if (options.running.cpu == "native" && options.running.forced.empty()) return;
  try {
    static_cast<void>(find_target(options.running.cpu, options.running.forced));
  } catch (const Error& error) {
    throw UsageError(error.what());
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

}  // namespace rosetta::mc
