// Suspend functions that run a body as a job, and return once it and all its children have ended.
//
// A body takes a Scope& or nothing. Its value is returned even if the caller has been cancelled
// meanwhile, unless that cut a child short. Otherwise the call throws the first failure, or
// Cancelled.
#pragma once

#include <fermata/structured/scope_coroutine.hpp>

namespace fermata {

// A failure of the body or of a child cancels the rest.
template <class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE T coroutine_scope(Body&& /*body*/) {
  return detail::never_run<T, Body>();
}
template <class Body, class T = detail::BodyResult<Body>>
abi::Step<T> coroutine_scope_fermata(abi::Call call, Body&& body) {
  return detail::call_scope(call, {}, detail::ordinary_job, body);
}

// A child's failure affects no other job. It goes to `await`, or else to the ExceptionHandler.
template <class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE T supervisor_scope(Body&& /*body*/) {
  return detail::never_run<T, Body>();
}
template <class Body, class T = detail::BodyResult<Body>>
abi::Step<T> supervisor_scope_fermata(abi::Call call, Body&& body) {
  return detail::call_scope(call, {}, detail::supervisor_job, body);
}

// As coroutine_scope, with `added` on top of the caller's context. The caller resumes on its own
// dispatcher.
template <class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE T
with_context(Context /*added*/, Body&& /*body*/) {  // NOLINT(performance-unnecessary-value-param)
  return detail::never_run<T, Body>();
}
template <class Body, class T = detail::BodyResult<Body>>
abi::Step<T> with_context_fermata(abi::Call call, Context added, Body&& body) {
  return detail::call_scope(call, std::move(added).environment(), detail::ordinary_job, body);
}

// As coroutine_scope, but out of the reach of the caller's cancellation: for clean-up that waits.
template <class Body, class T = detail::BodyResult<Body>>
FERMATA_SUSPEND_TEMPLATE T non_cancellable(Body&& /*body*/) {
  return detail::never_run<T, Body>();
}
template <class Body, class T = detail::BodyResult<Body>>
abi::Step<T> non_cancellable_fermata(abi::Call call, Body&& body) {
  return detail::call_scope(call, {}, detail::shielded_job, body);
}

}  // namespace fermata
