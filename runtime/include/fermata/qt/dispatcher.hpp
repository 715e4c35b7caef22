// A dispatcher on the event loop of a QObject's thread. Include <fermata/qt.hpp>.
#pragma once

#include <fermata/platform/external_loop.hpp>
#include <fermata/qt/synchronization.hpp>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace fermata {

namespace detail {

// What a QtDispatcher shares with the QObject that polls it. Either may be destroyed first, and on
// a different thread.
struct QtLoopState {
  // Any thread may call it.
  void post_poll_event() {
    static const auto type = static_cast<QEvent::Type>(QEvent::registerEventType());
    const std::lock_guard lock(receiver_mutex);
    if (receiver != nullptr) QCoreApplication::postEvent(receiver, new QEvent(type));
  }

  std::recursive_mutex loop_mutex;  // held during a poll, which a nested event loop may re-enter
  ExternalLoop* loop = nullptr;

  std::mutex receiver_mutex;
  QObject* receiver = nullptr;
};

// While it exists, postpones the deleteLater() of `object` and its ancestors. Qt would carry that
// out in a nested event loop, such as a modal dialog's, under the coroutine that runs the loop.
class QtDeletionGuard final : public QObject {
 public:
  // A filter on the application would see the events of all objects.
  explicit QtDeletionGuard(QObject* object) {
    for (; object != nullptr && object != QCoreApplication::instance(); object = object->parent()) {
      object->installEventFilter(this);
    }
  }

  ~QtDeletionGuard() override {
    is_active_ = false;
    // Qt ignores a second deleteLater(), so the event is sent directly.
    for (const QPointer<QObject>& object : postponed_objects_) {
      QEvent event(QEvent::DeferredDelete);
      if (object) QCoreApplication::sendEvent(object, &event);
    }
  }

 private:
  bool eventFilter(QObject* object, QEvent* event) override {
    if (!is_active_ || event->type() != QEvent::DeferredDelete) return false;
    postponed_objects_.emplace_back(object);
    return true;
  }

  bool is_active_ = true;
  std::vector<QPointer<QObject>> postponed_objects_;
};

// Polls the loop. It is a child of the user's object, so that it follows moveToThread().
class QtPollReceiver final : public QObject {
 public:
  // `object` may belong to another thread, and may be null.
  QtPollReceiver(std::shared_ptr<QtLoopState> state, QObject* object)
      : state_(std::move(state)), pending_parent_(object) {
    try_attach_to_parent();
    synchronization_.synchronize();
  }

  // If the parent is destroyed before the dispatcher, a receiver with no parent takes over.
  ~QtPollReceiver() override {
    synchronization_.synchronize();
    {
      const std::lock_guard lock(state_->receiver_mutex);
      if (state_->receiver != this) return;
      // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the dispatcher cannot work without it
      state_->receiver = new QtPollReceiver(state_, nullptr);
    }
    state_->post_poll_event();
  }

 private:
  void customEvent(QEvent* /*event*/) override { poll_loop(); }
  void timerEvent(QTimerEvent* /*event*/) override { poll_loop(); }

  void poll_loop() {
    synchronization_.synchronize();
    // A coroutine may destroy this receiver with its parent.
    const std::shared_ptr<QtLoopState> state = state_;
    const QPointer<QtPollReceiver> self(this);
    const std::lock_guard lock(state->loop_mutex);
    timer_.stop();
    if (state->loop == nullptr) return;
    if (!try_attach_to_parent()) return state->post_poll_event();
    QtDeletionGuard deletion_guard(parent());
    const std::optional<std::chrono::milliseconds> timeout = state->loop->poll();
    if (!self) return;
    // A coroutine may also have moved it, and only its own thread may start its timer.
    if (thread() != QThread::currentThread()) return state->post_poll_event();
    if (timeout) start_timer(*timeout);
  }

  // False if this has moved to the parent's thread, where it must try again.
  bool try_attach_to_parent() {
    if (!pending_parent_) return true;
    if (pending_parent_->thread() != thread()) {
      moveToThread(pending_parent_->thread());
      return false;
    }
    setParent(std::exchange(pending_parent_, nullptr));
    return true;
  }

  // The timer stops when the thread finishes, since no other thread may stop it afterwards.
  void start_timer(std::chrono::milliseconds timeout) {
    timer_.start(static_cast<int>(timeout.count()), Qt::PreciseTimer, this);
    if (timer_thread_ == thread()) return;
    timer_thread_ = thread();
    disconnect(thread_connection_);
    const auto stop_timer = [this] {
      timer_.stop();
      state_->post_poll_event();  // in case the thread is started again
    };
    thread_connection_ = connect(thread(), &QThread::finished, this, stop_timer);
  }

  const std::shared_ptr<QtLoopState> state_;
  QPointer<QObject> pending_parent_;
  QBasicTimer timer_;
  QPointer<QThread> timer_thread_;
  QMetaObject::Connection thread_connection_;
  SynchronizationPoint synchronization_;
};

}  // namespace detail

// Runs coroutines and their timers on the thread of `object`, also after moveToThread(). If the
// object is destroyed, it stays on that thread. Any thread may construct and destroy it.
class QtDispatcher final : public ExternalLoop {
 public:
  explicit QtDispatcher(QObject* object) : ExternalLoop([this] { state_->post_poll_event(); }) {
    if (object == nullptr) throw std::invalid_argument("QtDispatcher: `object` is null");
    state_->loop = this;
    auto* const receiver = new detail::QtPollReceiver(state_, object);
    {
      const std::lock_guard lock(state_->receiver_mutex);
      state_->receiver = receiver;
    }
    if (object->thread() != QThread::currentThread()) state_->post_poll_event();
  }

  ~QtDispatcher() override {
    {
      const std::lock_guard wait_for_poll(state_->loop_mutex);
      state_->loop = nullptr;
    }
    close();
    destroy_receiver();
  }

  // A thread that is not running may have ended or not have started, which the runtime infers.
  ThreadAccess get_thread_access() noexcept override {
    const std::lock_guard lock(state_->receiver_mutex);
    const QThread* const thread = state_->receiver->thread();
    if (thread == QThread::currentThread()) return ThreadAccess::exclusive;
    return thread != nullptr && thread->isRunning() ? ThreadAccess::none : ThreadAccess::unknown;
  }

 private:
  bool process_events() noexcept override {
    QAbstractEventDispatcher* const events = QAbstractEventDispatcher::instance();
    if (events == nullptr || get_thread_access() != ThreadAccess::exclusive) return false;
    // A window that is being destroyed must not handle a click.
    return events->processEvents(is_destroying_scope() ? QEventLoop::ExcludeUserInputEvents
                                                       : QEventLoop::AllEvents);
  }

  void destroy_receiver() noexcept {
    std::unique_lock lock(state_->receiver_mutex);
    QObject* const receiver = std::exchange(state_->receiver, nullptr);
    QThread* const thread = receiver->thread();
    const bool is_on_other_thread = thread != nullptr && thread != QThread::currentThread();
    if (is_on_other_thread && (thread->isRunning() || receiver->parent() != nullptr)) {
      return receiver->deleteLater();
    }
    lock.unlock();
    if (is_on_other_thread) thread->wait();  // it may still be emitting `finished`
    delete receiver;
  }

  const std::shared_ptr<detail::QtLoopState> state_ = std::make_shared<detail::QtLoopState>();
};

}  // namespace fermata
