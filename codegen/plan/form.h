#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// All that the cost model can see of some nests, as a key. Repeated blocks have equal forms, so a search is
// made once for them all. Buffers are numbered as they are met.
class CostForm {
 public:
  explicit CostForm(const Plan& plan) : plan_(plan) {}
  CostForm(const Plan& plan, const Nest& nest);

  void add(std::int64_t number);
  // Whether it is new.
  bool add_identity(BufferId buffer);
  void add(const std::string& name);

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  void add(const Access& access);
  void add(const Buffer& buffer);
  void add(const NestLoop& loop);
  void add(const Expr& expr);
  void add(const Store& store);
  void add(const Linear& linear);
  void add_terms(const Linear& linear);
  void add_all(const auto&... numbers) { (add(static_cast<std::int64_t>(numbers)), ...); }

  const Plan& plan_;
  std::vector<BufferId> buffers_;
  std::string key_;
};

}  // namespace rosetta::plan
