#pragma once

#include <string>
#include <vector>

#include "faces/circuit/gates.h"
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

// A gate's function, and the labels and notes of its glyphs.
std::string words_on(const circuit::Gate& gate);
// The operations of a circuit, each as its words and then the names of its input wires. Those of a definition
// come after its name and a colon.
std::vector<std::string> operations(const record::Record& record, const flow::View& view = {});

int count_curves(const drawing::Canvas& canvas, drawing::Pen pen);

}  // namespace rosetta::figures
