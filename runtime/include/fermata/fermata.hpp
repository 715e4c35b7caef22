// The base layer, structured concurrency, flows and the dispatchers.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/continuation.hpp>

#if !FERMATA_HAS_EXCEPTIONS
#error "<fermata/fermata.hpp> needs exceptions; <fermata/continuation.hpp> works without them"
#endif

#include <fermata/flow/builders.hpp>
#include <fermata/flow/shared_flow.hpp>
#include <fermata/flow/state_flow.hpp>
#include <fermata/platform/await_callback.hpp>
#include <fermata/platform/catch_cancellation.hpp>
#include <fermata/platform/delay.hpp>
#include <fermata/platform/event_loop.hpp>
#include <fermata/platform/executor_dispatcher.hpp>
#include <fermata/platform/external_loop.hpp>
#include <fermata/platform/graceful_shutdown.hpp>
#include <fermata/platform/limited_dispatcher.hpp>
#include <fermata/platform/owned_scope.hpp>
#include <fermata/platform/race.hpp>
#include <fermata/platform/run_blocking.hpp>
#include <fermata/platform/run_main.hpp>
#include <fermata/platform/run_without_waiting.hpp>
#include <fermata/platform/thread_pool.hpp>
#include <fermata/platform/timeout.hpp>
#include <fermata/structured/await_all.hpp>
#include <fermata/structured/cancellable_continuation.hpp>
#include <fermata/structured/cancellation.hpp>
#include <fermata/structured/channel.hpp>
#include <fermata/structured/clauses.hpp>
#include <fermata/structured/completable_deferred.hpp>
#include <fermata/structured/parallel.hpp>
#include <fermata/structured/produce.hpp>
#include <fermata/structured/scopes.hpp>
#include <fermata/structured/semaphore.hpp>

#include <fermata/abi/epilogue.hpp>  // must be last
