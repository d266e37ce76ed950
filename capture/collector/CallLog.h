#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace warpline {

struct LoggedCall {
    std::uint64_t start = 0;
    std::uint64_t end = 0;   ///< 0 while it has not returned.
    std::uint64_t event = 0; ///< The handle of a CUDA event among its parameters.
    std::uint32_t correlation = 0;
    std::uint32_t result = 0;
    std::uint32_t context = 0;
    std::uint32_t stream = 0;
    std::uint32_t stackBytes = 0;
    std::uint16_t id = 0;        ///< A CallId.
    std::uint8_t depth = 0;      ///< How many calls it lies within.
    bool hasNativeStack = false; ///< Its stack is return addresses, and not text.
};

/// Carries calls from the program's threads to the one that writes them down. Each thread fills chunks of its own,
/// and takes a lock only to get the next, once in some hundred calls.
class CallLog {
    struct Chunk {
        std::vector<char> bytes;
        std::atomic<std::size_t> used = 0;
    };

public:
    /// One thread's part of the log. Only that thread may use it.
    class Lane {
    public:
        Lane(CallLog& log, std::uint32_t thread) : m_log(log), m_thread(thread) {}

        /// Whether the call that the thread is in has that correlation.
        bool isWithin(std::uint32_t correlation) const
        {
            return m_depth > 0 && m_entered[m_depth - 1].correlation == correlation;
        }
        /// Notes that the thread is in a call. Nothing is logged yet.
        LoggedCall& enter(const LoggedCall& call)
        {
            m_depth = m_depth == deepest ? 0 : m_depth; // Only calls that were left by a long jump pile up.
            LoggedCall& entered = m_entered[m_depth] = call;
            entered.depth = static_cast<std::uint8_t>(m_depth++);
            return entered;
        }
        /// What enter() noted, or null if it has not seen that call. Valid until the next enter().
        LoggedCall* leave(std::uint16_t id, std::uint32_t correlation)
        {
            for (std::size_t depth = m_depth; depth-- > 0;) {
                if (m_entered[depth].id == id && m_entered[depth].correlation == correlation) {
                    m_depth = depth;
                    return &m_entered[depth];
                }
            }
            return nullptr;
        }
        [[gnu::always_inline]] void log(LoggedCall call, std::string_view stack = {})
        {
            const std::size_t bytes = sizeof call + stack.size();
            const bool fits =
                m_filling && m_filling->used.load(std::memory_order_relaxed) + bytes <= m_filling->bytes.size();
            if (!fits && !takeChunk(bytes, call.end != 0)) [[unlikely]]
                return;
            const std::size_t used = m_filling->used.load(std::memory_order_relaxed);
            char* const room = m_filling->bytes.data() + used;
            call.stackBytes = static_cast<std::uint32_t>(stack.size());
            std::memcpy(room, &call, sizeof call);
            stack.copy(room + sizeof call, stack.size());
            m_filling->used.store(used + bytes, std::memory_order_release);
            // The reader's core had this memory last, and the driver's next lock would wait for a store to it.
            constexpr std::size_t ahead = 256;
            __builtin_prefetch(room + std::min(ahead, m_filling->bytes.size() - used), 1);
        }

    private:
        friend CallLog;

        static constexpr std::size_t deepest = 8;

        /// If there is none, a call that has returned counts as dropped.
        bool takeChunk(std::size_t bytes, bool hasReturned);

        CallLog& m_log;
        std::uint32_t m_thread;
        std::array<LoggedCall, deepest> m_entered;
        std::size_t m_depth = 0;
        std::uint32_t m_restarts = 0; ///< The log's, when m_entered was filled.
        Chunk* m_filling = nullptr;
        // These two are under the log's lock.
        std::list<Chunk> m_chunks;
        bool m_hasEnded = false;
        // These two are the reader's.
        std::size_t m_read = 0;
        std::vector<std::pair<LoggedCall, std::string>> m_open;
    };

    using Visit = std::function<void(std::uint32_t thread, const LoggedCall& call, std::string_view stack)>;

    /// Calls are dropped while `mostBytes` wait to be read.
    explicit CallLog(std::size_t mostBytes = std::size_t{128} << 20);
    CallLog(const CallLog&) = delete;
    CallLog& operator=(const CallLog&) = delete;
    ~CallLog();

    /// The calling thread's.
    Lane& lane()
    {
        auto* own = static_cast<Lane*>(::pthread_getspecific(m_key));
        return own && own->m_restarts == m_restarts.load(std::memory_order_relaxed) ? *own : renewLane();
    }
    /// The id of the call that this thread is in, or 0. Safe in a signal handler.
    std::uint16_t currentCall() const;

    // One thread at a time may use these four.

    /// Visits the calls that have returned since the last time, each with the stack that was logged at either end.
    void read(const Visit& visit);
    /// Visits those that had not returned at the last read().
    void forEachOpen(const Visit& visit);
    /// Forgets all calls, also those that threads are in: their returns may not have been seen.
    void restart();
    std::uint64_t takeDropped() { return m_dropped.exchange(0); }

private:
    Lane& renewLane();
    Chunk* nextChunk(Lane& lane, std::size_t bytes);
    std::vector<Lane*> lanes();
    void readLane(Lane& lane, const Visit& visit);
    static void readChunk(Lane& lane, const Chunk& chunk, const Visit& visit);

    pthread_key_t m_key = 0;
    std::size_t m_mostBytes;
    std::atomic<std::uint64_t> m_dropped = 0;
    std::atomic<std::uint32_t> m_restarts = 0;
    std::mutex m_mutex;
    std::list<Lane> m_lanes;
    std::list<Chunk> m_ready;
    std::size_t m_bytesInUse = 0;
};

} // namespace warpline
