// Has Clang read the generated code, and takes the sizes of frames from there.
#pragma once

#include "frontend/parse.h"
#include "inspect/call_graph.h"
#include "ir/report.h"

namespace fermata {

// Takes the marks out of `generated`, and completes the report. False if Clang rejects the code.
bool measure(ParseRequest request, std::string& generated, Report& report);

// The generated code is the request's replacement. False if Clang rejects it.
bool read_call_graph(const ParseRequest& request, CallGraph& graph);

// The value of FERMATA_MAX_FRAME, if the file or its flags define it.
std::optional<std::uint64_t> frame_limit(const ParsedUnit& unit);
void check_frame_sizes(const ParsedUnit& unit, const Report& report, std::uint64_t limit);

}  // namespace fermata
