#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "codegen/plan/fuse/group.h"

namespace rosetta::plan {

// Makes units and chooses tilings, searching once for each form that the plan has.
class Tiler {
 public:
  Tiler(const Plan& plan, const Users& users, const Target& target)
      : plan_(plan), users_(users), target_(target) {}

  // A tiled group of one nest.
  [[nodiscard]] Group alone(Nest nest, int position);
  // As choose_tiling does. Its units are from `alone`.
  void tile(Group& group);

 private:
  const Plan& plan_;
  const Users& users_;
  const Target& target_;
  std::unordered_map<std::string, std::shared_ptr<const Unit::Speeds>> speeds_;
  std::unordered_map<std::string, Group> tilings_;  // without their units
};

}  // namespace rosetta::plan
