#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/source.h"
#include "ir/check/session.h"

namespace rosetta::repl {

// The statements that succeeded.
class Transcript {
 public:
  Transcript(const Sources& sources, const Session& session) : sources_(sources), session_(session) {}

  // Notes that a source has run up to the end of `last`.
  void add(Span last);

  // As one formatted program, whose relative paths hold in `folder`.
  [[nodiscard]] std::string program(const std::filesystem::path& folder = {}) const;

 private:
  const Sources& sources_;
  const Session& session_;
  std::vector<Span> pieces_;
};

}  // namespace rosetta::repl
