#include "codegen/emit/math/functions.h"

namespace rosetta::math {

// Each 32-bit word is the low half of a 64-bit lane. The high half is left as it falls, since the widening
// multiply ignores it.
std::array<Lanes, 2> philox(const Lanes& key, const Lanes& counter, random::Purpose purpose) {
  const Lanes low_half = key.integer(0xFFFFFFFF);
  std::array words = {counter, counter >> 32, key.integer(static_cast<std::uint32_t>(purpose)),
                      key.integer(0)};
  std::array keys = {key, key >> 32};
  for (int round = 0; round < random::kPhiloxRounds; ++round) {
    const Lanes first = (words[0] & low_half) * random::kPhiloxMultipliers[0];
    const Lanes second = (words[2] & low_half) * random::kPhiloxMultipliers[1];
    words = {(second >> 32) ^ words[1] ^ keys[0], second, (first >> 32) ^ words[3] ^ keys[1], first};
    keys = {keys[0] + random::kPhiloxKeySteps[0], keys[1] + random::kPhiloxKeySteps[1]};
  }
  return {(words[0] & low_half) | (words[1] << 32), (words[2] & low_half) | (words[3] << 32)};
}

}  // namespace rosetta::math
