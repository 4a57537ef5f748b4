#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codegen/library/signature.h"
#include "results.h"
#include "setup.h"

namespace rosetta::random_programs {

// A program as `mc -o` writes it, loaded into this process for good.
class Library {
 public:
  Library(const Program& program, const JitOptions& options);

  // Starts the state, and makes that many calls with the data of another program's inputs. Each array has a
  // guard page. Returns the last call's outputs.
  [[nodiscard]] Results run(const Program& bound, int calls, std::uint64_t stream) const;

 private:
  template <typename Function>
  [[nodiscard]] Function* function(const std::string& suffix) const;
  void require_done(int status) const;

  Signature signature_;
  GuardPages guard_pages_;
  void* handle_ = nullptr;
};

}  // namespace rosetta::random_programs
