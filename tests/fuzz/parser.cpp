// Any text is parsed or refused with a diagnostic, and what the formatter writes it leaves alone.
#include "parser/parser.h"

#include <cstdint>
#include <string>

#include "base/render.h"
#include "parser/format.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rosetta;
  Sources sources;
  const FileId file = sources.add("fuzz.m", std::string(data, data + size));
  static_cast<void>(open_brackets(std::string(sources[file].text())));
  const Formatted once = format_source(sources, file);
  if (!once.errors.empty()) {
    ensure(!render(once.errors, sources).empty(), "an error has a message");
    return 0;
  }
  const Formatted twice = format_source(sources, sources.add("formatted.m", once.text));
  ensure(twice.errors.empty() && twice.text == once.text, "formatted text stays as it is");
  return 0;
}
