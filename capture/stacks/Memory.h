#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace warpline {

using Address = std::uint64_t;

/// Some process's memory, in which any address may be wrong.
class Memory {
public:
    /// False unless all of it could be read.
    virtual bool read(Address from, void* out, std::size_t size) = 0;

    /// Zero if it cannot be read.
    template <typename Value = Address>
    Value at(Address object, int offset = 0)
    {
        Value value{};
        return read(object + static_cast<Address>(offset), &value, sizeof value) ? value : Value{};
    }

protected:
    ~Memory() = default;
};

/// Has the kernel copy from a process, which neither stops it nor faults. Returns how many bytes there were. Safe in a
/// signal handler, but for errno.
inline std::size_t copyFromProcess(int pid, Address from, void* out, std::size_t size)
{
    const iovec here{out, size};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is not followed here.
    const iovec there{reinterpret_cast<void*>(from), size};
    return static_cast<std::size_t>(std::max(::syscall(SYS_process_vm_readv, pid, &here, 1, &there, 1, 0), 0L));
}

/// Memory that is copied a page at a time.
class PagedMemory : public Memory {
public:
    static constexpr std::size_t pageSize = 4096;
    using Page = std::array<char, pageSize>;

    bool read(Address from, void* out, std::size_t size) final
    {
        for (std::size_t done = 0; done < size;) {
            const std::size_t within = (from + done) % pageSize;
            const Page* page = pageAt(from + done - within);
            if (!page)
                return false;
            const std::size_t piece = std::min(size - done, pageSize - within);
            std::memcpy(static_cast<char*>(out) + done, page->data() + within, piece);
            done += piece;
        }
        return true;
    }

protected:
    ~PagedMemory() = default;
    /// Null if it cannot be had.
    virtual const Page* pageAt(Address start) = 0;
};

} // namespace warpline
