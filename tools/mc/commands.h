#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "base/source.h"
#include "faces/cost/cost.h"
#include "tools/mc/options.h"

// What mc can do. Each command returns its exit status, or throws an Error or a UsageError.
namespace rosetta::mc {

int run_command(const Options& options, Sources& sources);  // with or without --emit=trace
int check_command(const Options& options, Sources& sources);
int format_command(const Options& options, Sources& sources);  // with or without --check
int fix_command(const Options& options, Sources& sources);     // likewise
int face_command(const Options& options, Sources& sources);
int cost_command(const Options& options, Sources& sources);
int library_command(const Options& options, Sources& sources);
int signature_command(const Options& options, Sources& sources);
int stablehlo_command(const Options& options, Sources& sources);
int stage_command(const Options& options, Sources& sources);
int lsp_command(const Options& options);
// Obeys another command, and again each time that a source which it read is saved.
int watch_command(const Options& options, const std::function<int(const Options&, Sources&)>& command);

// What the commands share.

// A fault in one file does not stop the rest. Returns the worst exit status.
[[nodiscard]] int for_each_file(const Options& options, const Sources& sources,
                                const std::function<int(const std::string&)>& work);
[[nodiscard]] FileId read_program(const std::string& file, const Options& options, Sources& sources);
[[nodiscard]] CheckOptions in_mode(const Options& options, CheckOptions::Mode mode);
// The program in this mode, or the pass of it that --vjp, --residuals and --wrt ask for.
[[nodiscard]] Checked check_pass(FileId file, const Options& options, Sources& sources,
                                 CheckOptions::Mode mode);
// Shows the errors and warnings, and gives the exit status that they call for.
[[nodiscard]] int report_checked(const Checked& checked, const Sources& sources);
// For compiled code, whose messages, and thus its bytes, must not depend on where its program was kept.
[[nodiscard]] std::function<std::string(const Diagnostic&)> render_without_folders(const Sources& sources);
void check_sharded_axes(const Options& options, const Program& program);
// To the file that -o names, or else to standard output.
void write_result(const Options& options, const std::function<void(std::ostream&)>& write);

// What --emit=cost prints, and the page and --fused show.
[[nodiscard]] cost::Report cost_of(const record::Record& record, const Program& program,
                                   const Options& options, const Sources& sources);

}  // namespace rosetta::mc
