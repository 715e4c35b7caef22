// A Q_OBJECT class with suspend members in a header, which AUTOMOC compiles in a file of its own.
#pragma once

#include <QObject>
#include <QString>
#include <fermata/continuation.hpp>

// It is not registered as a metatype.
struct Payload {
  int value;
};

class Emitter : public QObject {
  Q_OBJECT

 public:
  [[suspend]] void send_after_yield(int value);
  [[suspend]] virtual int get_number() { return 1; }

  [[nodiscard]] int count_receivers() const { return receivers(SIGNAL(number_sent(int))); }
  void send_private(int value) { emit private_sent(value, QPrivateSignal()); }

 signals:
  void triggered();
  void number_sent(int value);
  void pair_sent(const QString& text, Payload payload);
  void private_sent(int value, QPrivateSignal);
};
