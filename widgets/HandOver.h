#pragma once

#include <mutex>

namespace warpline {

// Qt's queues and thread pools lock in a way that ThreadSanitizer cannot see. So whoever gives Qt a function for
// another thread holds this lock meanwhile, and the function passes through it before all else.

inline std::unique_lock<std::mutex> lockHandOver()
{
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

inline void takeOver()
{
    const auto lock = lockHandOver();
}

} // namespace warpline
