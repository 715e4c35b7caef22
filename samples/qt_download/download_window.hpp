// A window that downloads a URL, with a progress bar and a Cancel button.
#pragma once

#include <QLabel>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QProgressBar>
#include <QPushButton>
#include <QVBoxLayout>
#include <fermata/qt.hpp>

#include <memory>
#include <utility>

class DownloadWindow : public QWidget {
 public:
  explicit DownloadWindow(QUrl url) : url_(std::move(url)) {
    auto* const layout = new QVBoxLayout(this);
    layout->addWidget(progress_bar_);
    layout->addWidget(status_label_);
    layout->addWidget(download_button_);
    layout->addWidget(cancel_button_);
    progress_bar_->setMaximum(progress_step_count);
    scope_.launch(fermata::Start::undispatched, [this] { handle_clicks(); });
  }

 private:
  static constexpr int progress_step_count = 1000;

  [[suspend]] void handle_clicks() {
    while (true) {
      set_busy(false);
      fermata::await_signal(download_button_, &QPushButton::clicked);
      set_busy(true);
      progress_bar_->setValue(0);
      status_label_->setText("Downloading");
      const auto wait_for_cancel = [this] {
        fermata::await_signal(cancel_button_, &QPushButton::clicked);
        return QString("Cancelled");
      };
      status_label_->setText(fermata::race([this] { return download(); }, wait_for_cancel));
    }
  }

  // Returns the status to show. Cancellation destroys the reply, which aborts the transfer.
  [[suspend]] QString download() {
    const std::unique_ptr<QNetworkReply> reply(network_.get(QNetworkRequest(url_)));
    fermata::race([&] { fermata::await_signal(reply.get(), &QNetworkReply::finished); },
                  [&] { show_progress(reply.get()); });
    if (reply->error() != QNetworkReply::NoError) return "Failed: " + reply->errorString();
    progress_bar_->setValue(progress_step_count);
    return QString("Received %1 bytes").arg(reply->readAll().size());
  }

  [[suspend]] void show_progress(QNetworkReply* reply) {
    fermata::signal_flow(reply, &QNetworkReply::downloadProgress).collect([this](auto progress) {
      const auto [received_size, total_size] = progress;
      if (total_size <= 0) return;
      progress_bar_->setValue(static_cast<int>(received_size * progress_step_count / total_size));
    });
  }

  void set_busy(bool is_busy) {
    download_button_->setEnabled(!is_busy);
    cancel_button_->setEnabled(is_busy);
  }

  const QUrl url_;
  QNetworkAccessManager network_;
  QProgressBar* const progress_bar_ = new QProgressBar;
  QLabel* const status_label_ = new QLabel;
  QPushButton* const download_button_ = new QPushButton("Download");
  QPushButton* const cancel_button_ = new QPushButton("Cancel");
  fermata::QtScope scope_{this};  // last, so that its jobs end first
};
