#pragma once

#include <memory>
#include <vector>

#include "codegen/footprint.h"
#include "codegen/pages.h"
#include "codegen/target.h"
#include "ir/host.h"

namespace rosetta {

struct JitOptions {
  Target target;
  int threads = 1;  // see codegen/threads.h
  GuardPages guard_pages = GuardPages::None;
};

// A lowered program as machine code in this process. The code and its arena are freed with it.
class Executable {
 public:
  // The program must outlive this. Throws an Error, before generating any code, if the arena and the outputs
  // need more memory than the process may have, or if this processor cannot run code for the target.
  Executable(const Program& program, const JitOptions& options);
  // With a plan that was made for that target. It takes fewer threads if there is no room for them all.
  Executable(const Program& program, const Fitted& fitted, const JitOptions& options);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  // Runs on the data that the program's inputs hold now, and returns fresh outputs. Throws the errors of
  // ir/host.h, and whatever Host::perform throws.
  [[nodiscard]] std::vector<Array> run(Host& host);
  // The same code, on fewer threads than it was given room for.
  [[nodiscard]] std::vector<Array> run(Host& host, int most_threads);

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace rosetta
