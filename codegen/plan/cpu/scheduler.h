#pragma once

#include <string>
#include <unordered_map>

#include "codegen/plan/cpu/schedule.h"

namespace rosetta::plan {

// Remembers choose_schedule's answer for each form of nest.
class Scheduler {
 public:
  Scheduler(const Plan& plan, const Target& processor) : target(processor), plan_(plan) {}

  [[nodiscard]] const Scheduled& operator()(const Nest& nest);

  const Target& target;

 private:
  const Plan& plan_;
  std::unordered_map<std::string, Scheduled> known_;
};

}  // namespace rosetta::plan
