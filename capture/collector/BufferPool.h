#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace warpline {

/// The zeroed buffers that CUPTI fills with records. Safe to use from several threads.
class BufferPool {
public:
    /// About 1,700 launches. CUPTI holds a buffer back until all its work has finished, so a larger one delays more.
    static constexpr std::size_t bufferSize = std::size_t{512} << 10;

    BufferPool();

    std::uint8_t* take();
    /// Zeroes the buffer on the caller's thread, which spares the launching threads that work.
    void giveBack(std::uint8_t* buffer);

    /// How many buffers have ever been taken.
    std::uint64_t taken() const;
    /// Whether the first `count` that were taken have all come back.
    bool hasBack(std::uint64_t count) const;

private:
    using Buffer = std::vector<std::uint8_t>;

    mutable std::mutex m_mutex;
    std::vector<Buffer> m_ready;
    std::map<std::uint64_t, Buffer> m_lent; ///< By the order in which they were taken.
    std::uint64_t m_taken = 0;
};

} // namespace warpline
