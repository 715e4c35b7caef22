// Standalone Asio, or Boost's if FERMATA_BOOST_ASIO is defined.
#pragma once

#ifdef FERMATA_BOOST_ASIO

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/multiple_exceptions.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/system/system_error.hpp>

namespace fermata::detail {
namespace net = ::boost::asio;
using AsioError = ::boost::system::error_code;
using AsioSystemError = ::boost::system::system_error;
}  // namespace fermata::detail

#else

#include <asio/any_io_executor.hpp>
#include <asio/cancellation_signal.hpp>
#include <asio/dispatch.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/multiple_exceptions.hpp>
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <asio/system_error.hpp>
#include <asio/thread_pool.hpp>

namespace fermata::detail {
namespace net = ::asio;
using AsioError = ::asio::error_code;
using AsioSystemError = ::asio::system_error;
}  // namespace fermata::detail

#endif
