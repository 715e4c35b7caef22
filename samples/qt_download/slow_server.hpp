// An HTTP server on loopback that sends each response in chunks, with a delay after each.
#pragma once

#include <QTcpServer>
#include <QTcpSocket>
#include <QUrl>
#include <fermata/qt.hpp>

#include <chrono>
#include <memory>
#include <stdexcept>

class SlowServer : public QTcpServer {
 public:
  static constexpr qsizetype chunk_size = 1024;

  SlowServer(int chunk_count, std::chrono::milliseconds chunk_delay)
      : chunk_count_(chunk_count), chunk_delay_(chunk_delay) {
    if (!listen(QHostAddress::LocalHost)) throw std::runtime_error(errorString().toStdString());
    connect(this, &QTcpServer::newConnection, this, [this] {
      while (QTcpSocket* const socket = nextPendingConnection()) {
        scope_.launch([this, owned = std::unique_ptr<QTcpSocket>(socket)] { serve(*owned); });
      }
    });
  }

  [[nodiscard]] QUrl get_url() const { return QString("http://127.0.0.1:%1/").arg(serverPort()); }

 private:
  [[suspend]] void serve(QTcpSocket& socket) {
    if (socket.state() != QTcpSocket::ConnectedState) return;
    fermata::race([&] { fermata::await_signal(&socket, &QTcpSocket::disconnected); },
                  [&] { send_response(socket); });
  }

  [[suspend]] void send_response(QTcpSocket& socket) const {
    while (!socket.peek(socket.bytesAvailable()).contains("\r\n\r\n")) {
      fermata::await_signal(&socket, &QTcpSocket::readyRead);
    }
    socket.write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: " +
                 QByteArray::number(chunk_count_ * chunk_size) + "\r\n\r\n");
    for (int index = 0; index < chunk_count_; ++index) {
      socket.write(QByteArray(chunk_size, 'x'));
      fermata::delay(chunk_delay_);
    }
    fermata::await_cancellation();  // when the client disconnects
  }

  const int chunk_count_;
  const std::chrono::milliseconds chunk_delay_;
  fermata::QtScope scope_{this};
};
