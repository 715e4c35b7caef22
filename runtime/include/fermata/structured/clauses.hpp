// The clauses of `select` for channels and jobs.
#pragma once

#include <fermata/structured/channel.hpp>
#include <fermata/structured/deferred.hpp>
#include <fermata/structured/select.hpp>

namespace fermata {

namespace detail {

// `Entry` waits in `Queue`, a member of the channel.
template <class T, class Entry, WaitQueue ChannelBase::* Queue, class Base>
class ChannelClause : public Base {
 public:
  template <class Handler>
  ChannelClause(const Channel<T>& channel, Handler&& handler)
      : Base(std::forward<Handler>(handler)), channel_(channel) {}

  SpinLock* channel_lock() noexcept override { return &state().lock; }

  void register_wait(Coroutine& coroutine, Wait& wait,
                     DeferredWakeList& /*wake_list*/) noexcept override {
    entry_.issue(coroutine, wait);
    state().enqueue(state().*Queue, entry_);
  }

  bool withdraw() noexcept override {
    state().withdraw(state().*Queue, entry_);
    return entry_.has_won();
  }

 protected:
  ChannelState<T>& state() noexcept { return channel_.state(); }

  Entry entry_;

 private:
  Channel<T> channel_;
};

template <class T, class Handler>
class ReceiveClause final : public ChannelClause<T, Receiver<T>, &ChannelBase::receivers,
                                                 ClauseWithHandler<Handler, std::optional<T>&&>> {
 public:
  using ReceiveClause::ChannelClause::ChannelClause;

  void prepare(Coroutine& /*coroutine*/) override {
    element_.reset();
    this->entry_.destination = &element_;
  }
  bool try_complete(DeferredWakeList& wake_list) override {
    return this->state().try_receive_or_end(element_, wake_list);
  }

  template <class R>
  abi::Step<R> run(abi::Call call) {
    return this->template call_handler<R>(call, std::move(element_));
  }

 private:
  std::optional<T> element_;
};

// For an element whose move may throw. If the move into the handler's parameter does, the element
// returns to the channel.
template <class T, class Handler>
class BoxedReceiveClause final
    : public ChannelClause<T, Receiver<T>, &ChannelBase::receivers,
                           ClauseWithHandler<Handler, std::optional<T>&&>> {
 public:
  using BoxedReceiveClause::ChannelClause::ChannelClause;

  void prepare(Coroutine& /*coroutine*/) override {
    box_ = std::make_unique<std::optional<T>>();
    this->entry_.destination = box_.get();
  }
  bool try_complete(DeferredWakeList& wake_list) override {
    return this->state().try_receive_or_end(*box_, wake_list);
  }

  template <class R>
  abi::Step<R> run(abi::Call call) {
    if constexpr (can_call_directly<Handler, std::optional<T>>()) {
      return this->template call_handler_directly<R>(call, *this);
    } else {
      return this->template call_handler<R>(call, std::move(*box_));
    }
  }

  std::optional<T> take() {
    try {
      return std::move(*box_);
    } catch (...) {
      this->state().put_back(box_);
      throw;
    }
  }

 private:
  typename ChannelState<T>::Box box_;
};

template <class T, class Handler>
using ReceiveClauseFor =
    std::conditional_t<ChannelState<T>::is_boxed, BoxedReceiveClause<T, Handler>,
                       ReceiveClause<T, Handler>>;

template <class T, class Handler>
class SendClause final
    : public ChannelClause<T, Sender<T>, &ChannelBase::senders, ClauseWithHandler<Handler>> {
 public:
  template <class Element>
  SendClause(const Channel<T>& channel, Element&& element, Handler&& handler)
      : SendClause::ChannelClause(channel, std::move(handler)) {
    this->entry_.element = OfferedElement<T>::refer_to(std::forward<Element>(element));
  }
  SendClause(SendClause&&) = delete;

  bool try_complete(DeferredWakeList& wake_list) override {
    return this->state().try_send(this->entry_.element, replaced_, wake_list);
  }

  template <class R>
  abi::Step<R> run(abi::Call call) {
    return this->template call_handler<R>(call);
  }

 private:
  typename ChannelState<T>::Replaced replaced_;
};

// `Handle` is a Job, or a Deferred whose result the handler takes.
template <class Handle, class Handler, class... Value>
class JobClause final : public ClauseWithHandler<Handler, Value...>, CompletionListener {
 public:
  JobClause(Handle job, Handler&& handler)
      : JobClause::ClauseWithHandler(std::move(handler)), job_(std::move(job)) {}

  void prepare(Coroutine& /*coroutine*/) override { job_.start(); }
  bool try_complete(DeferredWakeList& /*wake_list*/) override { return job_.is_completed(); }

  void register_wait(Coroutine& coroutine, Wait& wait,
                     DeferredWakeList& wake_list) noexcept override {
    wake_token_.issue(coroutine, wait);
    job_.state()->notify_at_completion(*this, wake_list);
  }

  bool withdraw() noexcept override {
    job_.state()->remove_listener(*this);
    return wake_token_.has_won();
  }

  template <class R>
  abi::Step<R> run(abi::Call call) {
    if constexpr (sizeof...(Value) == 0) {
      if constexpr (!std::is_same_v<Handle, Job>) take();
      return this->template call_handler<R>(call);
    } else if constexpr (can_call_directly<Handler, Value...>()) {
      return this->template call_handler_directly<R>(call, *this);
    } else {
      return this->template call_handler<R>(call, take());
    }
  }

  decltype(auto) take() { return job_.completed_result(); }

 private:
  void job_completed(JobState& /*job*/, DeferredWakeList& wake_list) noexcept override {
    wake_token_.claim(wake_list);
  }

  Handle job_;
  WakeToken wake_token_;
};

}  // namespace detail

// Calls `handler(std::optional<T>)` with what `channel.receive()` would give.
template <class T, class Handler>
detail::ReceiveClauseFor<T, Handler> on_receive(const Channel<T>& channel, Handler handler) {
  static_assert(detail::is_callable<Handler&, std::optional<T>>,
                "on_receive expects a handler that takes a std::optional<T>");
  return {channel, std::move(handler)};
}

// Sends `element`, then calls `handler()`. If another clause wins, the element is left alone.
template <class T, class Handler>
detail::SendClause<T, Handler> on_send(const Channel<T>& channel,
                                       typename abi::Identity<T>::type&& element, Handler handler) {
  static_assert(detail::is_callable<Handler&>, "on_send expects a handler that takes nothing");
  return {channel, std::move(element), std::move(handler)};
}
template <class T, class Handler>
detail::SendClause<T, Handler> on_send(const Channel<T>& channel,
                                       const typename abi::Identity<T>::type& element,
                                       Handler handler) {
  static_assert(detail::is_callable<Handler&>, "on_send expects a handler that takes nothing");
  detail::require_copyable_element<T>();
  if constexpr (std::is_copy_constructible_v<T>)
    return {channel, element, std::move(handler)};
  else
    return abi::never<detail::SendClause<T, Handler>>();
}

// Calls `handler()` once the job has completed.
template <class Handler>
detail::JobClause<Job, Handler> on_join(Job job, Handler handler) {
  static_assert(detail::is_callable<Handler&>, "on_join expects a handler that takes nothing");
  return {std::move(job), std::move(handler)};
}

// Calls `handler` with what `deferred.await()` would give, or throws what that would.
template <class T, class Handler>
auto on_await(Deferred<T> deferred, Handler handler) {
  if constexpr (std::is_void_v<T>) {
    static_assert(detail::is_callable<Handler&>,
                  "on_await of a Deferred<void> expects a handler that takes nothing");
    return detail::JobClause<Deferred<T>, Handler>(std::move(deferred), std::move(handler));
  } else {
    static_assert(detail::is_callable<Handler&, T>,
                  "on_await expects a handler that takes the value of the Deferred");
    return detail::JobClause<Deferred<T>, Handler, T>(std::move(deferred), std::move(handler));
  }
}

}  // namespace fermata
