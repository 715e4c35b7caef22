// `fermata cmake STEP FILE`: the commands that fermata_transform adds to a build. Each prints its
// errors and returns whether it succeeded. Those that CMake tracks by a stamp write FILE.stamp, and
// their dependencies to FILE.d.
#pragma once

#include "cmake/step_files.h"
#include "driver/options.h"

namespace fermata::cmake {

bool is_step_name(llvm::StringRef name);
bool run_step(const Options& options);

// Combines the manifest with CMake's code model into the files that the other steps read.
bool plan_build(const Options& options);

bool lower_source(const Options& options);
// For a generator that may run the command although no input has changed.
bool lower_source_if_changed(const Options& options);
bool write_inspection_page(const Options& options);

// Sizes the target's static stacks and, if it is a program, checks all that it links.
bool check_target_stacks(const Options& options);

// Rejects each source that needs lowering and does not get it. The first runs before its target is
// built, so it leaves the sources whose headers do not exist yet to the second, which runs last.
bool check_target(const Options& options);
bool check_project(const Options& options);

// Changes to the working directory of `settings`, and returns the options that read its input.
llvm::Expected<Options> enter_compile_settings(const Options& options,
                                               const CompileSettings& settings);

}  // namespace fermata::cmake
