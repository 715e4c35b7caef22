// A test suite for the dispatcher of a foreign event loop. It needs no test framework.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>
#include <fermata/testing/adapter_checks.hpp>

#include <chrono>
#include <string>
#include <vector>

namespace fermata {

struct AdapterTestOptions {
  // How long one check may take. One that then cannot be interrupted is a fatal error.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);

  // Whether run_iteration() may be called from one of the loop's callbacks.
  bool is_reentrant = true;

  // The name of the only check to run, or empty for all.
  std::string check_name;
};

// Runs each check on the calling thread with a new dispatcher. Returns one "check_name: cause" for
// each that fails. Only a sanitizer detects callbacks that outlive their dispatcher.
inline std::vector<std::string> test_adapter(LoopFixture& fixture,
                                             const AdapterTestOptions& options = {}) {
  std::vector<std::string> failures;
  bool has_run_check = false;
  for (const detail::AdapterCheck& check : detail::adapter_checks) {
    if (!options.check_name.empty() && options.check_name != check.name) continue;
    if (check.needs_reentrant_loop && !options.is_reentrant) continue;
    has_run_check = true;
    try {
      detail::AdapterRun run(fixture, check.name, options.timeout);
      check.function(run);
    } catch (const std::exception& failure) {
      failures.push_back(std::string(check.name) + ": " + failure.what());
    }
  }
  if (!has_run_check) {
    throw std::invalid_argument("test_adapter: check_name \"" + options.check_name +
                                "\" selects no check");
  }
  return failures;
}

}  // namespace fermata

#include <fermata/abi/epilogue.hpp>  // must be last
