#pragma once

#include <string>
#include <vector>

#include "faces/drawing/canvas.h"
#include "ir/check/check.h"

namespace rosetta::figures {

// With its record. Throws the diagnostics, as text, if the program has a fault.
Checked checked(const std::string& source);
Checked checked_file(const std::string& path_in_project);

struct Sample {
  std::string name;
  Checked checked;
};
// The stones, the LSTM, the language tests that are sound, and some random programs.
std::vector<Sample> samples();

// Describes the first piece of lettering that touches another, or a curve; empty if none does.
std::string find_collision(const drawing::Canvas& canvas);

int count_curves(const drawing::Canvas& canvas, drawing::Pen pen);

}  // namespace rosetta::figures
