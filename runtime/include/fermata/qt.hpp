// Qt 6: a dispatcher, a scope that a QObject owns, and waits for signals. It needs only Qt Core.
#pragma once

// Before the prologue, or else the epilogue would remove the macros that these define.
#include <QtCore/QAbstractEventDispatcher>
#include <QtCore/QBasicTimer>
#include <QtCore/QCoreApplication>
#include <QtCore/QEvent>
#include <QtCore/QObject>
#include <QtCore/QPointer>
#include <QtCore/QThread>

#if QT_VERSION < QT_VERSION_CHECK(6, 0, 0)
#error "<fermata/qt.hpp> needs Qt 6"
#endif

#include <fermata/abi/prologue.hpp>

#include <fermata/fermata.hpp>
#include <fermata/qt/dispatcher.hpp>
#include <fermata/qt/scope.hpp>
#include <fermata/qt/signal.hpp>

#include <fermata/abi/epilogue.hpp>  // must be last
