// <fermata/qt.hpp> and the sample window. They share one file because Qt is slow to compile.
#include <gtest/gtest.h>
#include <QApplication>
#include <QNetworkProxyFactory>
#include <QTimer>
#include <fermata/adapter_test.hpp>
#include <fermata/qt.hpp>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "emitter.hpp"
#include "qt_download/download_window.hpp"
#include "qt_download/slow_server.hpp"
#include "sanitizer_options.hpp"

using namespace std::chrono_literals;

void Emitter::send_after_yield(int value) {
  fermata::yield();
  emit number_sent(value);
}

// A Q_OBJECT class with suspend members in a source file.
class Owner : public Emitter {
  Q_OBJECT

 public:
  explicit Owner(std::string& trace) : trace_(trace) {}

  int get_number() override { return fermata::yield(), 2; }

  [[suspend]] void wait_for_destruction() {
    try {
      fermata::await_signal(this, &Owner::finished);
    } catch (const fermata::Cancelled&) {
      fermata::non_cancellable([] {
        fermata::delay(1ms);
        QTimer timer;
        fermata::await_signal(&timer, &QTimer::timeout, [&timer] { timer.start(1); });
      });
      trace_ += member_;
      throw;
    }
  }

 signals:
  void finished();

 private:
  std::string& trace_;
  const std::string member_ = "cancelled while the members are alive";

 public:
  fermata::QtScope scope{this};
};

namespace {

using fermata::await_signal;
using Body = fermata::Function<void(fermata::Scope&)>;

class Qt6 : public testing::Test, public fermata::LoopFixture {
 public:
  Qt6() {
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
      if (type != QtDebugMsg && text.contains("QObject")) warnings.push_back(text.toStdString());
    });
    qputenv("QT_QPA_PLATFORM", "offscreen");
    application.emplace(argument_count_, arguments_);
    QNetworkProxyFactory::setUseSystemConfiguration(false);
  }

  ~Qt6() override {
    application.reset();
    EXPECT_EQ(std::exchange(warnings, {}), std::vector<std::string>());
  }

  std::shared_ptr<fermata::Dispatcher> create_dispatcher() override {
    return std::make_shared<fermata::QtDispatcher>(qApp);
  }
  void run_iteration() override { QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents); }
  void post_callback(std::function<void()> callback) override {
    QMetaObject::invokeMethod(qApp, std::move(callback), Qt::QueuedConnection);
  }

  // Runs `body` under exec(), and throws its failure.
  static void run_in_exec(Body body) {
    fermata::QtScope scope(qApp);
    const fermata::Deferred<void> result = scope.async(std::move(body));
    result.on_completion([](const auto&) { QCoreApplication::exit(); });
    QCoreApplication::exec();
    result.completed_result();
  }

  static inline std::vector<std::string> warnings;
  std::optional<QApplication> application;

 private:
  int argument_count_ = 1;
  char name_[8] = "qt_test";
  char* arguments_[2] = {name_, nullptr};
};

struct WorkerThread : QThread {
  WorkerThread() { start(); }
  ~WorkerThread() override { stop(); }
  void stop() { quit(), wait(); }
};

QThread* get_thread_after_delay(fermata::Dispatcher& dispatcher) {
  return fermata::run_blocking(dispatcher,
                               [] { return fermata::delay(1ms), QThread::currentThread(); });
}

TEST_F(Qt6, PassesTheAdapterSuite) {
  EXPECT_EQ(fermata::test_adapter(*this), std::vector<std::string>());
}

TEST_F(Qt6, DispatcherFollowsItsObjectToAnotherThread) {
  QObject object;
  WorkerThread thread;
  fermata::QtDispatcher dispatcher(&object);
  EXPECT_EQ(get_thread_after_delay(dispatcher), QThread::currentThread());
  object.moveToThread(&thread);
  EXPECT_EQ(get_thread_after_delay(dispatcher), &thread);
}

TEST_F(Qt6, DispatcherIsCreatedAndDestroyedOnAnotherThread) {
  QObject object;
  WorkerThread thread;
  object.moveToThread(&thread);
  for (int round = 0; round < 50; ++round) {
    fermata::QtDispatcher dispatcher(&object);
    if (round % 2 == 0) continue;
    EXPECT_EQ(get_thread_after_delay(dispatcher), &thread);
  }
}

TEST_F(Qt6, DispatcherOutlivesItsObjectAndTheApplication) {
  auto object = std::make_unique<QObject>();
  fermata::QtDispatcher dispatcher(object.get());
  fermata::OwnedScope scope(dispatcher);
  const fermata::Job job = scope.launch([&object] {
    object.reset();
    fermata::delay(1ms);
  });
  while (!job.is_completed()) run_iteration();
  scope.launch(fermata::Start::undispatched, [] { fermata::delay(1h); });
  run_iteration();
  application.reset();
  EXPECT_THROW(fermata::QtDispatcher(nullptr), std::invalid_argument);
}

TEST_F(Qt6, RunBlockingServesQtsEventsWithoutExec) {
  fermata::QtDispatcher dispatcher(qApp);
  const auto wait_for_deletion = [] {
    auto* const timer = new QTimer;
    timer->start(1);
    await_signal(timer, &QTimer::timeout);
    timer->deleteLater();
    await_signal(timer, &QObject::destroyed);
    return 7;
  };
  EXPECT_EQ(fermata::run_blocking(dispatcher, wait_for_deletion), 7);
}

TEST_F(Qt6, AwaitSignalReturnsTheArguments) {
  Emitter emitter;
  run_in_exec([&](fermata::Scope& scope) {
    static_assert(std::is_void_v<decltype(await_signal(&emitter, &Emitter::triggered))>);
    await_signal(&emitter, &Emitter::triggered, [&] { emit emitter.triggered(); });

    scope.launch([&] { emitter.send_after_yield(4), emit emitter.number_sent(5); });
    EXPECT_EQ(await_signal(&emitter, &Emitter::number_sent), 4);
    EXPECT_EQ(emitter.count_receivers(), 0);

    scope.launch([&] { emit emitter.pair_sent(QString("te") + "xt", {6}); });
    const auto [text, payload] = await_signal(&emitter, &Emitter::pair_sent);
    EXPECT_TRUE(text == "text" && payload.value == 6);

    scope.launch([&] { emitter.send_private(7); });
    EXPECT_EQ(await_signal(&emitter, &Emitter::private_sent), 7);
  });
}

[[suspend]] std::string get_wait_error(Emitter* sender, const std::function<void()>& trigger) {
  try {
    await_signal(sender, &Emitter::number_sent, trigger);
    return "";
  } catch (const fermata::SenderDestroyed& error) {
    return error.what();
  }
}

TEST_F(Qt6, AwaitSignalFailsIfTheSignalCannotArrive) {
  run_in_exec([](fermata::Scope& /*scope*/) {
    const std::string expected =
        "await_signal: the Emitter was destroyed or disconnected before it emitted the signal";
    auto* sender = new Emitter;
    EXPECT_EQ(get_wait_error(sender, [&] { sender->disconnect(); }), expected);
    EXPECT_EQ(get_wait_error(sender, [&] { sender->deleteLater(); }), expected);
    sender = new Emitter;
    EXPECT_EQ(get_wait_error(sender, [&] { delete sender; }), expected);
    EXPECT_EQ(get_wait_error(nullptr, [] {}), "await_signal: the pointer to the Emitter is null");
  });
}

TEST_F(Qt6, AwaitSignalRejectsAMemberThatIsNoSignal) {
  Emitter emitter;
  EXPECT_THROW(
      run_in_exec([&](fermata::Scope&) { await_signal(&emitter, &Emitter::send_private); }),
      std::invalid_argument);
  EXPECT_EQ(std::exchange(warnings, {}).size(), 1U);
}

TEST_F(Qt6, CancellationDisconnectsAndAnEmissionWinsOverIt) {
  Emitter emitter;
  run_in_exec([&](fermata::Scope& scope) {
    const auto wait = [&emitter] { return await_signal(&emitter, &Emitter::number_sent); };
    const auto cancelled = scope.async(fermata::Start::undispatched, wait);
    EXPECT_EQ(emitter.count_receivers(), 1);
    cancelled.cancel_and_join();
    EXPECT_EQ(emitter.count_receivers(), 0);

    const auto completed = scope.async(fermata::Start::undispatched, wait);
    emit emitter.number_sent(3);
    completed.cancel();
    EXPECT_EQ(completed.await(), 3);
  });
}

TEST_F(Qt6, AwaitSignalResumesOnTheCallersThreadIfTheSenderIsOnAnother) {
  WorkerThread thread;
  QObject context;
  context.moveToThread(&thread);
  fermata::QtDispatcher worker(&context);
  fermata::OwnedScope worker_scope(worker);
  run_in_exec([&](fermata::Scope& /*scope*/) {
    for (int round = 0; round < 100; ++round) {
      Emitter* const sender = fermata::with_context(worker, [] { return new Emitter; });
      const bool should_emit = round % 2 == 0;
      const std::string error = get_wait_error(sender, [&] {
        worker_scope.launch([=] {
          if (should_emit) emit sender->number_sent(1);
          delete sender;
        });
      });
      EXPECT_EQ(error.empty(), should_emit);
      EXPECT_EQ(QThread::currentThread(), qApp->thread());
    }
    worker_scope.cancel_and_join();
  });
  thread.stop();
}

TEST_F(Qt6, SignalsArriveFromATimerOnAnotherThread) {
  WorkerThread thread;
  auto* const timer = new QTimer;
  timer->start(1);
  timer->moveToThread(&thread);
  run_in_exec([timer](fermata::Scope& /*scope*/) {
    for (int round = 0; round < 20; ++round) {
      await_signal(timer, &QTimer::timeout);
      EXPECT_EQ(fermata::signal_flow(timer, &QTimer::timeout).take(2).to_vector().size(), 2U);
    }
    await_signal(timer, &QObject::destroyed, [timer] { timer->deleteLater(); });
  });
}

TEST_F(Qt6, SignalFlowBuffersEveryEmissionAndEndsWithTheSender) {
  auto* const emitter = new Emitter;
  const auto numbers = fermata::signal_flow(emitter, &Emitter::number_sent);
  run_in_exec([&](fermata::Scope& scope) {
    scope.launch([emitter] { emit emitter->number_sent(9); });
    EXPECT_EQ(numbers.take(1).to_vector(), std::vector<int>{9});
    EXPECT_EQ(emitter->count_receivers(), 0);

    scope.launch([emitter] {
      for (int value = 0; value < 1000; ++value) emit emitter->number_sent(value);
      delete emitter;
    });
    const std::vector<int> values = numbers.to_vector();
    EXPECT_TRUE(values.size() == 1000 && values.back() == 999);
    EXPECT_TRUE(numbers.to_vector().empty());

    QTimer timer;
    timer.start(1);
    EXPECT_EQ(fermata::signal_flow(&timer, &QTimer::timeout).take(3).to_vector().size(), 3U);
  });
}

TEST_F(Qt6, ScopeEndsItsJobsUnderDeleteLaterAndAfterExec) {
  std::string first_trace;
  std::string second_trace;
  auto* const first = new Owner(first_trace);
  auto second = std::make_unique<Owner>(second_trace);
  for (Owner* owner : {first, second.get()}) {
    owner->scope.launch([owner] { owner->wait_for_destruction(); });
  }
  run_in_exec([first](fermata::Scope& /*scope*/) {
    EXPECT_EQ(static_cast<Emitter*>(first)->get_number(), 2);
    first->scope.launch([first] { first->deleteLater(); });
    await_signal(first, &QObject::destroyed);
  });
  EXPECT_EQ(first_trace, "cancelled while the members are alive");
  EXPECT_EQ(second_trace, "");
  second.reset();
  EXPECT_EQ(second_trace, first_trace);
}

TEST_F(Qt6, ScopeIsCancelledIfItsParentDestroysTheSenderFirst) {
  std::string trace;
  auto window = std::make_unique<QObject>();
  auto* const sender = new QTimer(window.get());
  // The destructor of this one processes events, while the panel's job is ready.
  auto* const blocking_sibling = new Owner(trace);
  auto* const panel = new Owner(trace);
  blocking_sibling->setParent(window.get());
  panel->setParent(window.get());
  blocking_sibling->scope.launch(fermata::Start::undispatched,
                                 [blocking_sibling] { blocking_sibling->wait_for_destruction(); });
  const auto job = panel->scope.async(fermata::Start::undispatched,
                                      [sender] { await_signal(sender, &QTimer::timeout); });
  window.reset();
  EXPECT_THROW(job.completed_result(), fermata::Cancelled);
}

TEST_F(Qt6, DeleteLaterWaitsForAJobThatRunsANestedLoop) {
  for (const bool deletes_parent : {false, true}) {
    std::string trace;
    const QPointer<QObject> window = new QObject;
    auto* const owner = new Owner(trace);
    owner->setParent(window);
    QObject* const deleted = deletes_parent ? window.data() : owner;
    run_in_exec([&trace, owner, deleted](fermata::Scope& /*scope*/) {
      owner->scope.launch([&trace, owner, deleted] {
        QEventLoop dialog;
        QTimer::singleShot(0, [&dialog, deleted] {
          deleted->deleteLater();
          QTimer::singleShot(5, &dialog, &QEventLoop::quit);
        });
        dialog.exec();
        trace = "dialog closed, ";
        owner->wait_for_destruction();
      });
      await_signal(owner, &QObject::destroyed);
    });
    EXPECT_EQ(trace, "dialog closed, cancelled while the members are alive");
    EXPECT_EQ(window.isNull(), deletes_parent);
    delete window;
  }
}

TEST_F(Qt6, ScopeSurvivesAFailureAndEndsWithAnOwnerThatItOutlives) {
  auto owner = std::make_unique<QObject>();
  bool has_failed = false;
  fermata::QtScope scope(owner.get(),
                         fermata::ExceptionHandler([&](auto&&...) { has_failed = true; }));
  const fermata::Job job = scope.launch([] { fermata::await_cancellation(); });
  scope.launch([] { throw std::runtime_error("failure"); });
  while (!has_failed) run_iteration();
  EXPECT_TRUE(job.is_active());
  run_in_exec([&owner](fermata::Scope& /*scope*/) {
    fermata::QtScope inner(owner.get());
    const fermata::Job child = inner.launch([] { fermata::await_cancellation(); });
    inner.cancel_and_join();
    EXPECT_TRUE(child.is_completed());
  });
  owner.reset();
  EXPECT_TRUE(job.is_completed());
  EXPECT_TRUE(scope.launch([] {}).is_cancelled());
}

TEST_F(Qt6, ScopeIsDestroyedAfterItsThreadHasFinished) {
  QObject owner;
  WorkerThread thread;
  std::optional<fermata::QtScope> scope(std::in_place, &owner);
  owner.moveToThread(&thread);
  const fermata::Job job = scope->launch([] { fermata::delay(1h); });
  fermata::run_blocking([other = scope->launch([] {})] { other.join(); });
  thread.stop();
  scope.reset();
  EXPECT_TRUE(job.is_completed());
}

// Operates the sample's window.
struct WindowDriver {
  explicit WindowDriver(const QUrl& url) : window(url) { window.show(); }

  void click(const char* text) const {
    for (QPushButton* button : window.findChildren<QPushButton*>()) {
      if (button->text() == text) button->click();
    }
  }

  [[nodiscard]] int get_progress() const { return window.findChild<QProgressBar*>()->value(); }

  [[nodiscard]] std::string get_status() const {
    return window.findChild<QLabel*>()->text().toStdString();
  }

  [[suspend]] void wait_for_progress() const {
    while (get_status() != "Downloading" || get_progress() <= 0) fermata::delay(1ms);
  }

  [[suspend]] std::string wait_for_result() const {
    while (get_status().empty() || get_status() == "Downloading") fermata::delay(1ms);
    return get_status();
  }

  DownloadWindow window;
};

TEST_F(Qt6, SampleWindowDownloadsAndReportsAnError) {
  SlowServer server(20, 1ms);
  const WindowDriver driver(server.get_url());
  run_in_exec([&](fermata::Scope& /*scope*/) {
    driver.click("Download");
    EXPECT_EQ(driver.wait_for_result(), "Received 20480 bytes");
    EXPECT_EQ(driver.get_progress(), 1000);

    const WindowDriver failing_driver(QUrl("unknown:scheme"));
    failing_driver.click("Download");
    EXPECT_EQ(failing_driver.wait_for_result(), "Failed: Protocol \"unknown\" is unknown");
  });
}

TEST_F(Qt6, SampleWindowCancelsAndIsDestroyedDuringADownload) {
  SlowServer server(100'000, 1ms);
  const WindowDriver driver(server.get_url());
  run_in_exec([&](fermata::Scope& /*scope*/) {
    driver.click("Download");
    driver.wait_for_progress();
    driver.click("Cancel");
    EXPECT_EQ(driver.wait_for_result(), "Cancelled");
    EXPECT_LT(driver.get_progress(), 1000);
    while (server.findChild<QTcpSocket*>() != nullptr) fermata::delay(1ms);
    driver.click("Download");
    driver.wait_for_progress();
  });
}

}  // namespace

#ifndef __clang_analyzer__  // clang-tidy would check the generated code
#include "qt_test.moc"
#endif
