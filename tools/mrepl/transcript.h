#pragma once

#include <filesystem>
#include <map>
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
  // Comes before add(), for statements that resized axes. `first` starts them.
  void note_resizing(Span first, Session::Resizing resizing);

  // As one formatted program, whose relative paths hold in `folder`.
  [[nodiscard]] std::string program(const std::filesystem::path& folder = {}) const;

 private:
  const Sources& sources_;
  const Session& session_;
  std::vector<Span> pieces_;
  std::map<std::size_t, Session::Resizing> resizings_;  // by the piece that each comes before
};

}  // namespace rosetta::repl
