// Shows a window that downloads from a server in the same process. One thread runs both.
#include <QApplication>
#include <QNetworkProxyFactory>

#include "download_window.hpp"
#include "slow_server.hpp"

int main(int argument_count, char** arguments) {
  const QApplication application(argument_count, arguments);
  QNetworkProxyFactory::setUseSystemConfiguration(false);
  SlowServer server(200, std::chrono::milliseconds(25));
  DownloadWindow window(server.get_url());
  window.show();
  return QApplication::exec();
}
