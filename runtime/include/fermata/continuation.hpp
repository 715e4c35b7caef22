// The base layer: continuations, contexts, the way in from plain code, and what firmware needs.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/base/context.hpp>
#include <fermata/base/continuation.hpp>
#include <fermata/base/dispatcher.hpp>
#include <fermata/base/errors.hpp>
#include <fermata/base/function.hpp>
#include <fermata/base/function_pointer.hpp>
#include <fermata/base/loop_event.hpp>
#include <fermata/base/loop_queue.hpp>
#include <fermata/base/manual_loop.hpp>
#include <fermata/base/result.hpp>
#include <fermata/base/sequence.hpp>
#include <fermata/base/start.hpp>
#include <fermata/base/static_stack.hpp>
#include <fermata/base/step.hpp>
#include <fermata/base/suspend.hpp>

#include <fermata/abi/epilogue.hpp>  // must be last
