// Stopping a service in two steps: it accepts no more work, and later its jobs are cancelled.
#pragma once

#include <fermata/platform/delay.hpp>
#include <fermata/structured/clauses.hpp>
#include <fermata/structured/completable_deferred.hpp>
#include <fermata/structured/scopes.hpp>

namespace fermata {

// Runs `serve(Scope& jobs)`, which launches its work in `jobs`, until it or the body
// `wait_for_shutdown` returns. The other of the two is then cancelled, and the jobs have
// `grace_period` to end before they are cancelled too. Returns false if they had to be.
//
// `serve` may also take a Deferred<void> that completes when the shutdown begins. A failure, or the
// cancellation of the caller, cancels everything at once and is thrown, also during shutdown.
template <class Rep, class Period, class WaitForShutdown, class Serve>
FERMATA_SUSPEND bool with_graceful_shutdown(std::chrono::duration<Rep, Period> grace_period,
                                            WaitForShutdown&& wait_for_shutdown, Serve&& serve) {
  constexpr bool takes_deferred = detail::is_callable<Serve&, Scope&, const Deferred<void>&>;
  static_assert(takes_deferred || detail::is_callable<Serve&, Scope&>,
                "with_graceful_shutdown expects `serve` to take a Scope&, and optionally a "
                "Deferred<void>");
  const CompletableDeferred<void> shutdown;
  detail::Atomic<bool> has_expired{false};
  Job deadline;
  const auto run_service = [&](Scope& outer, Scope& jobs) {
    const Job waiter = jobs.launch([&] { fermata::coroutine_scope(wait_for_shutdown); });
    const Job server = jobs.launch([&] {
      if constexpr (takes_deferred) {
        serve(jobs, static_cast<const Deferred<void>&>(shutdown));
      } else {
        serve(jobs);
      }
    });
    fermata::select(fermata::on_join(waiter, [] {}), fermata::on_join(server, [] {}));
    shutdown.complete();
    waiter.cancel();
    server.cancel();
    deadline = outer.launch([&has_expired, grace_period, service = jobs.job()] {
      fermata::delay(grace_period);
      has_expired.store(service.is_active());
      service.cancel();
    });
  };
  fermata::coroutine_scope([&](Scope& outer) {
    try {
      fermata::coroutine_scope([&](Scope& jobs) { run_service(outer, jobs); });
    } catch (const Cancelled&) {
      if (!has_expired.load()) throw;
    }
    deadline.cancel();
  });
  return !has_expired.load();
}

}  // namespace fermata
