// Runs every example in the table of primitives, which :help and the manual show.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

#include "evaluate.h"
#include "lexer/primitives.h"
#include "runtime/print.h"

namespace rosetta {
namespace {

class PrintedElements : public Host {
 public:
  void perform(const Effect& effect, std::span<const Array> values) override {
    if (effect.kind != Effect::Kind::Print) return;
    for (std::int64_t at = 0; at < values[0].count(); ++at) elements.push_back(format_element(values[0], at));
  }

  std::vector<std::string> elements;
};

void expect_example_holds(const PrimitiveUse& use) {
  if (use.example.empty()) return;
  SCOPED_TRACE(use.example);
  Program program = support::checked(std::string(use.example));
  PrintedElements host;
  static_cast<void>(driver::run(program, {}, host));
  EXPECT_FALSE(host.elements.empty());
  if (use.yields.empty()) return;
  EXPECT_EQ(fmt::to_string(fmt::join(host.elements, " ")), use.yields);
}

TEST(Primitives, EveryExampleYieldsWhatItSays) {
  for (const PrimitiveRow& row : primitives()) {
    expect_example_holds(row.one);
    expect_example_holds(row.two);
  }
  for (const Keyword& keyword : keywords()) expect_example_holds(keyword.use);
}

}  // namespace
}  // namespace rosetta
