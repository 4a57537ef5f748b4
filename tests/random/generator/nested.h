#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generator/builder.h"

namespace rosetta::generator {

// Until it ends, statements are written one level further in, with a share of the room.
class Nested {
 public:
  Nested(Builder& builder, std::int64_t iterations, bool is_block);
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested();

  // Writes a few statements, and returns all that is left unread here.
  std::vector<Value> body();

  Wording closing = {"}"};

 private:
  Builder& builder_;
  Context outer_;
  std::size_t first_;
  bool is_block_;
};

[[nodiscard]] bool can_nest(const Builder& builder);

// The statement that gives a name from outside the block its next value. It forgets old errors rather than
// growing them. `position` is a whole scalar, and `turns` is about how often the statement runs.
void write_step(Builder& builder, const Value& name, const std::vector<Value>& read,
                const std::string& position, const std::string& turns);

}  // namespace rosetta::generator
