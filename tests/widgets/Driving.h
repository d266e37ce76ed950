#pragma once

#include "tests/support/Sandbox.h"

#include <QCoreApplication>

namespace warpline::test {

/// Runs the event loop until `condition` holds.
inline bool soon(const std::function<bool()>& condition)
{
    return eventually([&] {
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        return condition();
    });
}

} // namespace warpline::test
