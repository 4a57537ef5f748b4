#include "codegen/library/header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>
#include <system_error>
#include <vector>

#include "base/error.h"

namespace rosetta {
namespace embedded {
std::string_view library_header();
}

namespace {

// How header.h.in begins. Headers of earlier releases are known by it, so it must not change.
constexpr std::string_view kFirstWords = "/* Written by mc, for the processor ";

// The keywords of C and C++, and the short or lower-case macros of their standard headers.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return"
    " co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default"
    " delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if"
    " imaginary inline int linux long mutable namespace new noexcept noreturn not not_eq nullptr operator or"
    " or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof"
    " static static_assert static_cast stderr stdin stdout struct switch template this thread_local throw "
    "true"
    " try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile while"
    " xor xor_eq char8_t char16_t char32_t wchar_t int64_t I B0 ";

bool may_be_taken(const std::string& name) {
  const bool like_a_macro =
      name.size() > 2 && std::ranges::none_of(name, [](char c) { return std::islower(c); });
  return like_a_macro || kReserved.find(" " + name + " ") != std::string_view::npos;
}

// An input and an output may share a name in M, and a name there need not be one in C.
class ParameterNames {
 public:
  std::string add(std::string_view wanted, bool is_output) {
    std::string name = c_name(wanted);
    if (name.empty() || !std::isalpha(name.front())) name = fmt::format("arg{}", used_.size());
    if (used_.contains(name) && is_output) name += "_out";
    if (may_be_taken(name)) name += "_";
    while (used_.contains(name)) name += std::to_string(used_.size());
    return *used_.insert(name).first;
  }

 private:
  std::set<std::string> used_;
};

// Nothing in the text may end the comment or its line, open another, be a trigraph or reorder the display.
std::string commented(std::string_view text) {
  icu::UnicodeString safe;
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  char16_t last = 0;
  for (int i = 0; i < units.length(); ++i) {
    const char16_t unit = units[i];
    if ((last == '*' && unit == '/') || (last == '/' && unit == '*') || (last == '?' && unit == '?'))
      safe += u' ';
    last = u_iscntrl(unit) ? u' ' : unit;
    safe += last;
  }
  std::string bytes;
  return safe.toUTF8String(bytes);
}

std::string documentation(const Argument& argument, const std::string& parameter) {
  std::vector<std::string> axes;
  for (std::size_t i = 0; i < argument.axes.size(); ++i) {
    axes.push_back(
        fmt::format("{}{}{}", argument.axes[i], argument.varies[i] ? "<=" : "=", argument.shape[i]));
  }
  std::string line = fmt::format("{} {}",
                                 argument.role == Argument::Role::Input   ? "in "
                                 : argument.role == Argument::Role::State ? "state"
                                                                          : "out",
                                 parameter);
  if (parameter != argument.name) line += fmt::format(" ({})", argument.name);
  line += fmt::format(" [{}]", fmt::join(axes, ", "));
  if (argument.has_default) line += ", or null for its default";
  if (!argument.doc.empty()) line += ": " + argument.doc;
  return fmt::format(" *   {}\n", commented(line));
}

const char* c_type(DType dtype) {
  return dtype == DType::F32 ? "float" : dtype == DType::F64 ? "double" : "int64_t";
}

}  // namespace

std::string c_name(std::string_view text) {
  std::string name;
  for (const unsigned char byte : text) {
    if (!U8_IS_TRAIL(byte)) name += byte < 0x80 && std::isalnum(byte) ? static_cast<char>(byte) : '_';
  }
  return name;
}

std::string c_header(std::string_view prefix, const Signature& signature, std::string_view cpu) {
  ParameterNames names;
  std::string arguments;
  std::vector<std::string> parameters;
  std::vector<std::string> state;
  for (const SizeArgument& size : signature.callers_sizes) {
    const std::string name = names.add(size.axis, false);
    arguments += fmt::format(" *   in  {}: the size of axis {}, from 1 to {}\n", name, commented(size.axis),
                             size.most);
    parameters.push_back("int64_t " + name);
  }
  for (const Argument& argument : signature.arrays) {
    const std::string name = names.add(argument.name, argument.role == Argument::Role::Output);
    arguments += documentation(argument, name);
    parameters.push_back(fmt::format("{}{} *{}", argument.role == Argument::Role::Input ? "const " : "",
                                     c_type(argument.dtype), name));
    if (argument.role == Argument::Role::State) state.push_back(parameters.back());
  }
  for (const SizeArgument& size : signature.programs_sizes) {
    const std::string name = names.add(size.axis, true);
    arguments += fmt::format(" *   out {}: the size of axis {}; the outputs need room for {}\n", name,
                             commented(size.axis), size.most);
    parameters.push_back("int64_t *" + name);
  }
  const std::string start =
      state.empty() ? ""
                    : fmt::format(
                          "\n/* Gives the state its first values. The second form takes it in an array. */\n"
                          "int {0}_start({1});\nint {0}_start_call(void *const *state);\n",
                          prefix, fmt::join(state, ", "));
  if (parameters.empty()) parameters.emplace_back("void");
  return fmt::format(fmt::runtime(embedded::library_header()), fmt::arg("prefix", prefix),
                     fmt::arg("cpu", cpu), fmt::arg("start", start), fmt::arg("arguments", arguments),
                     fmt::arg("parameters", fmt::to_string(fmt::join(parameters, ", "))));
}

void check_header_is_generated(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return;
  std::string start(kFirstWords.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == kFirstWords) return;
  throw Error("file-write", fmt::format("the library's header would replace {}, which mc did not write; move "
                                        "that file, or give the library another name",
                                        path.string()));
}

}  // namespace rosetta
